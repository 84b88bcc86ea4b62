"""Tell single cells from bulk samples, and recover counts from normalised values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array

_ZEROS_WITH_UMIS, _ZEROS_WITH_READS = 0.3, 0.8
_MEDIAN_UMIS = 3
_LARGEST_LOG = 25
_UNLOG: dict[str, Callable[[Array], Array]] = {
    "log-normalised": np.expm1,
    "log2-normalised": lambda values: np.expm1(values * np.float32(np.log(2))),
    "log10-normalised": lambda values: np.expm1(values * np.float32(np.log(10))),
    "normalised": np.positive,
}


@dataclass(frozen=True)
class Scale:
    """What the values are.

    Attributes
    ----------
    name
        "counts", or how the counts were changed.
    exact
        Whether undoing that gives whole multiples of each cell's smallest value, which then stands
        for one count. Otherwise the cell's median non-zero value is taken as one count.
    """

    name: str
    exact: bool = True

    def counts(self, piece: csr_array) -> csr_array:
        """A piece of float32 values over zero, as whole counts. It is changed in place."""
        values = piece.data if self.name == "counts" else self.multiples(piece)
        piece.data = np.rint(values)
        piece.eliminate_zeros()
        return piece

    def multiples(self, piece: csr_array) -> Array:
        """The values, unlogged and divided by what stands for one count in their cell."""
        values, sizes = _UNLOG[self.name](piece.data), np.diff(piece.indptr)
        starts, sizes = piece.indptr[:-1][sizes > 0], sizes[sizes > 0]
        if self.exact or not len(starts):
            units = np.minimum.reduceat(values, starts)
        else:
            units = np.array([np.median(cell) for cell in np.split(values, starts[1:])])
        return values / np.repeat(units, sizes)


def recognise(piece: csr_array) -> Scale | None:
    """The scale of some cells' non-zero values, or None if they cannot have come from counts."""
    values = piece.data
    if not (np.isfinite(values).all() and (values > 0).all()):
        return None
    if (values == np.rint(values)).all():
        return Scale("counts")
    logged = values.max() < _LARGEST_LOG
    for name in _UNLOG if logged else ["normalised"]:
        multiples = Scale(name).multiples(piece)
        telling = multiples[(multiples > 1.001) & (multiples < 20)]
        if not len(telling) or np.mean(np.abs(telling - np.rint(telling)) < 0.02) > 0.9:
            return Scale(name)
    return Scale("log-normalised" if logged else "normalised", exact=False)


def signs_of_cells(piece: csr_array, scale: Scale) -> tuple[bool, bool]:
    """Whether most counts are 0 to 3, as UMIs are, and whether nearly all are 0.

    A bulk sample can be more than half zeros too, but its other counts are in the tens.
    """
    if not piece.nnz:
        return False, False
    zeros = 1 - piece.nnz / (piece.shape[0] * piece.shape[1])
    few = scale.exact and np.median(scale.counts(piece.copy()).data) <= _MEDIAN_UMIS
    return bool(few and zeros >= _ZEROS_WITH_UMIS), zeros >= _ZEROS_WITH_READS
