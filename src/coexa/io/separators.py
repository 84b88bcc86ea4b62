"""Find what separates the cells of a text, and replace it and the quotes by plain tabs."""

import csv
import re
from collections import Counter
from contextlib import suppress

from coexa.io.numbers import is_gap, is_numeral

COMMENTS = ("#", "!", "```")
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_NAME = re.compile(r'"([\w.:-]+)"(?=[\t,; ])')


def find_separator(lines: list[str]) -> str:
    """Tabs if they are common; else whichever of ";" and "," gives most rows of one width."""
    rows = [
        line for line in lines[:: len(lines) // 999 | 1] if line and not line.startswith(COMMENTS)
    ]
    rows = [_QUOTED.sub("", line) for line in rows[:: max(1, len(rows) // 40)]]
    common = [mark for mark in "\t;," if 2 * sum(mark in row for row in rows) >= len(rows)]
    spaced = 2 * sum(map(_is_spaced, rows)) > len(rows)
    if not common or (common == [","] and spaced):
        return " "

    def regularity(mark: str) -> int:
        return max(Counter(row.count(mark) for row in rows if mark in row).values())

    return "\t" if "\t" in common else max(common, key=regularity)


def _is_spaced(row: str) -> bool:
    """Whether it is a name and then numbers between spaces, so that any commas are in those."""
    name, *cells = row.split()[:5] or [""]
    numbers = all((is_numeral(cell) or is_gap(cell)) and cell[-1] != "," for cell in cells)
    return len(cells) > 1 and "," not in name and numbers


def separate_by_tabs(lines: list[str], separator: str, has_quotes: bool) -> None:
    """Rewrite the lines in place. Those that a quoted line break joins to an earlier one empty."""
    for row, line in enumerate(lines) if has_quotes or separator != "\t" else ():
        if has_quotes and (name := _QUOTED_NAME.match(line)):  # the rest of R's rows is plain
            lines[row] = line = name[1] + line[name.end() :]
        if '"' in line and (cells := _quoted_cells(lines, row, separator)):
            joined = "\0".join(cells)
            breaks = joined.count("\n")
            joined = joined.replace("\t", " ").replace("\n", " ").replace("\0", "\t")
            lines[row : row + breaks + 1] = [joined] + [""] * breaks
        elif separator == " ":
            lines[row] = "\t".join(line.split())
        elif separator != "\t":
            lines[row] = line.replace("\t", " ").replace(separator, "\t")


def _quoted_cells(lines: list[str], row: int, separator: str) -> list[str] | None:
    """The cells of the record that starts in this row; None if its quotes are part of the text."""
    for escape in (None, "\\"):  # R's write.table escapes a quote instead of doubling it
        rest = (lines[later].strip(" ") + "\n" for later in range(row, len(lines)))
        reader = csv.reader(
            rest, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=True
        )
        with suppress(csv.Error):
            cells = next(reader)
            # Two stray quotes would make one cell of all the whole rows between them.
            ends = lines[row], lines[row + reader.line_num - 1]
            stray = (
                reader.line_num > 1 and min(e.count(separator) for e in ends) >= len(cells) - 1 > 0
            )
            return None if stray else cells
    return None
