"""A matrix of numbers with its names and annotation, cut out of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from coexa._arrays import Array, blocks
from coexa.io.limits import check_values
from coexa.io.notes import listing
from coexa.io.numbers import Notation, is_gap
from coexa.io.table import Table
from coexa.model import CoexaError, Note, some

_BLOCK_CELLS = 50_000


@dataclass(frozen=True)
class Matrix:
    """Values as a source holds them. Names may be blank or repeated, and () means none at all."""

    values: Array
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    row_labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    column_labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def transposed(self) -> "Matrix":
        """Rows as columns."""
        return Matrix(
            self.values.T, self.columns, self.rows, self.column_labels, self.row_labels, self.notes
        )

    def without_rows(self, rows: Sequence[int]) -> Self:
        """Leave these rows out."""
        if not rows:
            return self
        kept = np.delete(np.arange(len(self.rows)), rows).tolist()
        labels = {name: tuple(texts[r] for r in kept) for name, texts in self.row_labels.items()}
        names = [self.rows[row] for row in kept]
        return replace(self, values=self.values[kept], rows=names, row_labels=labels)

    def noting(self, step: str, what: str, items: Sequence[str], warning: bool = False) -> Self:
        """Add a note that lists the `items`, if there are any."""
        return replace(self, notes=(*self.notes, *listing(step, what, items, warning)))

    def warning(self, step: str, message: str) -> Self:
        """Add a warning about the whole."""
        return replace(self, notes=(*self.notes, Note(step, message, warning=True)))


@dataclass(frozen=True)
class Layout:
    """Where the parts of a matrix are.

    Attributes
    ----------
    header
        Each column's name.
    body
        The rows beneath the header.
    ids
        The column of row names, if any.
    labels, numeric
        The columns that describe the rows, and those that hold the values.
    annotation_rows
        How many of the first rows describe the columns.
    """

    header: list[str]
    body: Table
    ids: int | None
    labels: Sequence[int]
    numeric: Sequence[int]
    annotation_rows: int = 0

    def read(self) -> Matrix:
        """Parse the values and collect the names."""
        header, data = self.header, self.body[self.annotation_rows :]
        if not data or not self.numeric:
            raise CoexaError(
                f"{data.name} has no {'column' if data else 'rows'} of numbers under the header "
                f"{some(name[:30] for name in header)}. Expected ids, then a column per sample."
            )
        check_values(data.name, len(data), len(self.numeric))
        widths = data.check_width(len(header))
        ids, *labels = data.columns([self.ids or 0, *self.labels])
        names = [header[column] or f"column {column + 1}" for column in self.labels]
        matrix = Matrix(
            self._values(data),
            () if self.ids is None else ids,
            [header[column] for column in self.numeric],
            dict(zip(names, labels, strict=True)),
            self._column_labels(),
            data.notes,
        )
        short = [ids[row] for row, width in enumerate(widths) if width <= self.numeric[-1]]
        message = "Is the file whole? Rows that end early were filled with gaps"
        return matrix.noting("short-rows", message, short, warning=True)

    def _column_labels(self) -> dict[str, tuple[str, ...]]:
        labels = {}
        for number, row in enumerate(self.body[: self.annotation_rows], 2):
            cells = row + [""] * len(self.header)
            name = next(filter(None, cells[: self.numeric[0]]), f"row {number}")
            labels[name] = tuple(cells[column] for column in self.numeric)
        return labels

    def _values(self, data: Table) -> Array:
        examples = data.spread(max(5, 4_000 // len(self.numeric))).columns(self.numeric)
        notation, gaps = Notation.of(examples, data.separator), _gaps_in(examples)
        values = np.empty((len(data), len(self.numeric)))
        for block in blocks(len(data), max(1, _BLOCK_CELLS // len(self.header))):
            try:
                values[block] = self._plain_values(data[block].lines, notation, gaps)
            except ValueError:
                columns = data[block].columns(self.numeric)
                values[block] = self._unusual_values(data[block], columns, notation)
                gaps |= _gaps_in(columns)
        return values

    def _plain_values(self, lines: list[str], notation: Notation, gaps: set[str]) -> Array:
        """NumPy's parser, for plain numbers and these gaps; a ValueError for anything else."""
        if gaps:
            text = "\t\n".join(lines) + "\t"
            for gap in 2 * sorted(gaps):  # twice, because neighbouring gaps share a tab
                text = text.replace(f"\t{gap}\t", "\tnan\t")
            lines = text.split("\n")
        if notation.decimal != ".":  # a mark that is not surely decimal must fail
            comma = "." if notation.decimal else ","
            lines = [line.replace(".", "?").replace(",", comma) for line in lines]
        return np.loadtxt(lines, delimiter="\t", usecols=self.numeric, comments=None, ndmin=2)

    def _unusual_values(
        self, data: Table, columns: list[tuple[str, ...]], notation: Notation
    ) -> list[list[float]]:
        names = [self.header[column] or str(column + 1) for column in self.numeric]
        return [
            [data.number(row, *named, notation) for named in zip(names, cells, strict=True)]
            for row, cells in enumerate(zip(*columns, strict=True))
        ]


def _gaps_in(columns: list[tuple[str, ...]]) -> set[str]:
    """How these cells spell a gap."""
    return set(filter(is_gap, set().union(*columns)))
