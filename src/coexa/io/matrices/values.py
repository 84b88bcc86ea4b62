"""The numbers of a table, by NumPy's parser wherever a block of rows is plain enough for it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from coexa._arrays import Array, blocks
from coexa.io.numbers import Notation, is_gap, is_numeral
from coexa.io.table import EXAMPLE_CELLS, Table

_BLOCK_CELLS = 50_000
_REMEDIES = {
    True: "Or give the decimal mark with --decimal.",
    False: "If the column is no sample, list the others in --samples.",
}


def notation_of(data: Table, columns: Sequence[int], decimal: str | None) -> Notation:
    """The notation with this decimal mark, or else the one that these columns show."""
    if decimal:
        return Notation(decimal, grouped=True)
    examples = data.spread(max(5, EXAMPLE_CELLS // len(columns))).columns(columns)
    return Notation.of(examples, data.separator)


def read_values(
    data: Table, header: Sequence[str] | None, columns: Sequence[int], notation: Notation
) -> Array:
    """These columns as floats. A cell that is no number is refused; without a header it is NaN."""
    values = np.empty((len(data), len(columns)))
    examples = data.spread(max(5, EXAMPLE_CELLS // len(columns))).columns(columns)
    spellings = set().union(*examples)
    gaps, whole = _gaps_among(spellings), all(map(str.isdecimal, spellings))
    for block in blocks(len(data), max(1, _BLOCK_CELLS // (columns[-1] + 1))):
        rows = data[block]
        if whole:  # whole numbers parse twice as fast
            with suppress(ValueError):
                values[block] = _load(rows.lines, columns, np.int64)
                continue
        try:
            values[block] = _plain_values(rows.lines, columns, notation, gaps)
        except ValueError:
            cells = rows.columns(columns)
            values[block] = _any_values(
                rows, header and [header[c] for c in columns], cells, notation
            )
            gaps |= _gaps_among(set().union(*cells))
    return values


def _gaps_among(cells: set[str]) -> set[str]:
    return {cell for cell in cells if not cell[-1:].isdecimal() and is_gap(cell)}


def _any_values(
    rows: Table, headings: Sequence[str] | None, columns: list[tuple[str, ...]], notation: Notation
) -> Array:
    values = np.full((len(rows), len(columns)), np.nan)
    for row, cells in enumerate(zip(*columns, strict=True)):
        for column, cell in enumerate(cells):
            try:
                values[row, column] = notation.parse(cell)
            except ValueError as problem:
                if headings:
                    advice = f"{problem} {_REMEDIES[is_numeral(cell)]}"
                    raise rows.error(row, advice, headings[column]) from None
    return values


def _load(lines: list[str], columns: Sequence[int], kind: type) -> Array:
    return np.loadtxt(lines, kind, delimiter="\t", usecols=columns, comments=None, ndmin=2)


def _plain_values(
    lines: list[str], columns: Sequence[int], notation: Notation, gaps: set[str]
) -> Array:
    """Plain numbers and these gaps; a ValueError for anything else."""
    if gaps:
        text = "\t\n".join(lines) + "\t"
        for gap in 2 * sorted(gaps):  # twice, because neighbouring gaps share a tab
            text = text.replace(f"\t{gap}\t", "\tnan\t")
        lines = text.split("\n")
    if notation.decimal != ".":  # a mark that is not surely decimal must fail
        comma = "." if notation.decimal else ","
        lines = [line.replace(".", "?").replace(",", comma) for line in lines]
    return _load(lines, columns, np.float64)
