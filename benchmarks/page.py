"""The tables of docs/performance.md, which the benchmarks rewrite row by row."""

import re
from collections.abc import Sequence
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def seconds(value: float) -> str:
    if value >= 100:
        return f"{value:,.0f} s"
    return f"{value:.3g} s" if value >= 0.9995 else f"{1000 * value:.3g} ms"


def row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


def _table(name: str) -> re.Pattern[str]:
    return re.compile(f"(<!-- {name} -->\n\n)(.*?)(\n\n)", re.DOTALL)


def has_row(table: str, first_cell: str) -> bool:
    match = _table(table).search(PAGE.read_text("utf-8"))
    return bool(match and row([first_cell]) in match[2])


def record(table: str, cells: Sequence[object], page: Path = PAGE) -> None:
    """Replace the row with the same first cell, or add it, in the table of this name."""

    def rewrite(match: re.Match[str]) -> str:
        lines = {line.split(" | ")[0]: line for line in [*match[2].splitlines(), row(cells)]}
        return match[1] + "\n".join(lines.values()) + match[3]

    page.write_text(_table(table).sub(rewrite, page.read_text("utf-8")), "utf-8")
