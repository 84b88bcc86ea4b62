"""Find what separates the cells of a text, and replace it and the quotes by plain tabs."""

import csv
import re
from collections import Counter

COMMENTS = ("#", "!", "```")
_QUOTED = re.compile(r'"[^"]*"')


def find_separator(lines: list[str]) -> str:
    """Tabs if they are common; else whichever of ";" and "," gives most rows of one width."""
    rows = [line for line in lines if line and not line.startswith(COMMENTS)]
    rows = [_QUOTED.sub("", line) for line in rows[:: max(1, len(rows) // 40)]]
    common = [mark for mark in "\t;," if 2 * sum(mark in row for row in rows) >= len(rows)]
    if not common:
        return " "

    def regularity(mark: str) -> int:
        return max(Counter(row.count(mark) for row in rows if mark in row).values())

    return "\t" if "\t" in common else max(common, key=regularity)


def separate_by_tabs(lines: list[str], separator: str) -> None:
    """Rewrite the lines in place. Those that a quoted line break joins to an earlier one empty."""
    for row, line in enumerate(lines):
        if '"' in line:
            rest = (lines[later].strip(" ") + "\n" for later in range(row, len(lines)))
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                pass  # a quote that does not enclose a cell is part of the text
            else:
                joined = "\0".join(cells).replace("\t", " ").replace("\n", " ").replace("\0", "\t")
                lines[row : row + reader.line_num] = [joined] + [""] * (reader.line_num - 1)
                continue
        if separator == " ":
            lines[row] = "\t".join(line.split())
        elif separator != "\t":
            lines[row] = line.replace("\t", " ").replace(separator, "\t")
