"""Tell single cells from bulk samples, and recover counts from normalised values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array

_MEDIAN_UMIS, _MEDIAN_READS = 3, 10
_SOME_ZEROS, _HALF_ZEROS, _MOSTLY_ZEROS = 0.3, 0.5, 0.8
_LARGEST_LOG = 25
_MIN_DETECTED = 0.1
_UNLOG: dict[str, Callable[[Array], Array]] = {
    "raw": np.positive,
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
        "raw", or how the counts were changed.
    unit
        What stands for one molecule in a cell's unlogged values: 1, the smallest value, or the
        median non-zero value. The last is an estimate, for reads without UMIs and the like.
    """

    name: str
    unit: Literal["one", "smallest", "median"]

    def counts(self, piece: csr_array) -> csr_array:
        """A piece of positive float32 values, as whole counts. It is changed in place."""
        values = self.multiples(piece)
        piece.data = np.rint(values)
        if self.unit == "median":
            np.maximum(piece.data, values >= _MIN_DETECTED, out=piece.data)
        piece.eliminate_zeros()
        return piece

    def multiples(self, piece: csr_array) -> Array:
        """The values, unlogged and divided by their cell's unit."""
        if self.unit == "one" or not piece.nnz:
            return piece.data
        values, sizes = _UNLOG[self.name](piece.data), np.diff(piece.indptr)
        starts, sizes = piece.indptr[:-1][sizes > 0], sizes[sizes > 0]
        if self.unit == "smallest":
            units = np.minimum.reduceat(values, starts)
        else:
            units = np.array([np.median(cell) for cell in np.split(values, starts[1:])])
        return values / np.repeat(units, sizes)


def recognise(piece: csr_array) -> Scale | None:
    """The scale of some cells' non-zero values, or None if they cannot have come from counts."""
    if not (np.isfinite(piece.data).all() and (piece.data > 0).all()):
        return None
    scale = _scale_of(piece)
    reads = _zeros(piece) >= _HALF_ZEROS and _median(piece, scale) > _MEDIAN_READS
    return replace(scale, unit="median") if reads else scale


def looks_like_cells(piece: csr_array, scale: Scale, *, in_table: bool = False) -> bool:
    """Whether most counts are 0 to 3, as UMIs are, or nearly all are 0, as a cell's reads are.

    A bulk sample can be more than half zeros too, but its other counts are in the tens. A plain
    table rarely holds cells, and other things are sparse too, so there only UMIs are recognised.
    """
    if not piece.nnz:
        return False
    umis = scale.unit != "median" and _median(piece, scale) <= _MEDIAN_UMIS
    if in_table:
        return umis and _zeros(piece) >= _HALF_ZEROS
    return _zeros(piece) >= (_SOME_ZEROS if umis else _MOSTLY_ZEROS)


def _scale_of(piece: csr_array) -> Scale:
    """Whole numbers, or else the transform whose inverse gives multiples of a cell's smallest."""
    if (piece.data == np.rint(piece.data)).all():
        return Scale("raw", "one")
    logged = piece.data.max() < _LARGEST_LOG
    for name in list(_UNLOG)[1:] if logged else ["normalised"]:
        multiples = Scale(name, "smallest").multiples(piece)
        telling = multiples[(multiples > 1.001) & (multiples < 20)]
        if not len(telling) or np.mean(np.abs(telling - np.rint(telling)) < 0.02) > 0.9:
            return Scale(name, "smallest")
    return Scale("log-normalised" if logged else "normalised", "median")


def _zeros(piece: csr_array) -> float:
    return 1 - piece.nnz / (piece.shape[0] * piece.shape[1]) if piece.nnz else 0


def _median(piece: csr_array, scale: Scale) -> float:
    return float(np.rint(np.median(scale.multiples(piece))))
