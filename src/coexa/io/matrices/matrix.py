"""A matrix of numbers with its names and annotation, as its source holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from coexa._arrays import Array
from coexa.io.notes import listing
from coexa.model import Note, Source

IN_MEMORY = Source("The matrix", "")


@dataclass(frozen=True)
class Matrix:
    """What the reader of a format returns.

    Attributes
    ----------
    values, rows, columns
        Names may be blank or repeated, and () means none at all.
    row_labels, column_labels
        A text for each row or column, by the label's name.
    levels
        The levels of the labels that the source types as categorical.
    source
        The file and how it was read. Once the reader has obeyed --samples, it lists the samples.
    """

    values: Array
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    row_labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    column_labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    source: Source = IN_MEMORY
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def transposed(self) -> Self:
        """Rows as columns."""
        return replace(
            self,
            values=self.values.T,
            rows=self.columns,
            columns=self.rows,
            row_labels=self.column_labels,
            column_labels=self.row_labels,
        )

    def without_rows(self, rows: Sequence[int]) -> Self:
        """Leave these rows out."""
        if not rows:
            return self
        kept = np.delete(np.arange(len(self.values)), rows).tolist()
        labels = {name: tuple(texts[r] for r in kept) for name, texts in self.row_labels.items()}
        names = [self.rows[row] for row in kept] if self.rows else ()
        return replace(self, values=self.values[kept], rows=names, row_labels=labels)

    def without_columns(self, columns: Sequence[int]) -> Self:
        """Leave these columns out."""
        return self.transposed().without_rows(columns).transposed()

    def described(self, **parts: Any) -> Self:
        """With these parts of how it was read."""
        return replace(self, source=self.source.described(**parts))

    def noting(self, step: str, what: str, items: Sequence[str], warning: bool = False) -> Self:
        """Add a note that lists the `items`, if there are any."""
        return replace(self, notes=(*self.notes, *listing(step, what, items, warning)))

    def saying(self, step: str, message: str) -> Self:
        """Add a note about the whole."""
        return replace(self, notes=(*self.notes, Note(step, message)))

    def warning(self, step: str, message: str) -> Self:
        """Add a warning about the whole."""
        return replace(self, notes=(*self.notes, Note(step, message, warning=True)))
