"""Many sets of genes as runs of one array, so that the nested nodes of a tree cost no copies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coexa._arrays import Array, offsets_of
from coexa._parallel import checkpoint

_GENES_PER_STEP = 1_000_000


@dataclass(frozen=True, eq=False)
class Runs:
    """Set ``s`` is ``genes[bounds[s, 0] : bounds[s, 1]]``. Both arrays are int32."""

    genes: Array
    bounds: Array

    @classmethod
    def of(cls, sets: Sequence[Array]) -> Self:
        """Lay one or more sets end to end."""
        offsets = offsets_of([len(genes) for genes in sets]).astype(np.int32)
        bounds = np.column_stack([offsets[:-1], offsets[1:]])
        return cls(np.concatenate(sets, dtype=np.int32), bounds)

    def __len__(self) -> int:
        return len(self.bounds)

    def __iter__(self) -> Iterator[Array]:
        return (self.genes[start:stop] for start, stop in self.bounds.tolist())

    @property
    def sizes(self) -> Array:
        """The number of genes in each set."""
        return self.bounds[:, 1] - self.bounds[:, 0]

    def where(self, wanted: Array) -> "Runs":
        """The sets under a mask."""
        return Runs(self.genes, self.bounds[wanted])

    def sums(self, rows: Array) -> Array:
        """The float64 sum of the rows of each set's genes."""
        totals = np.zeros((len(self.genes) + 1, *rows.shape[1:]))
        np.cumsum(rows[self.genes], axis=0, dtype=np.float64, out=totals[1:])
        return totals[self.bounds[:, 1]] - totals[self.bounds[:, 0]]

    def steps(self) -> Iterator[slice]:
        """Slices of the sets, each a bounded amount of work for a kernel."""
        start, ends = 0, offsets_of(self.sizes)
        while start < len(self):
            checkpoint()
            stop = int(np.searchsorted(ends, ends[start] + _GENES_PER_STEP))
            yield slice(start, stop)
            start = stop
