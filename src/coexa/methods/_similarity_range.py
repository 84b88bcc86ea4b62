"""Where a similarity's values lie, so that one setting means the same on any data."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, blocks, frozen
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.model import Real

_SAMPLED_ROWS = 64
_CLOSE_QUANTILE = 0.9
_BAND_ENTRIES = 1 << 20


class SimilarityRange(NamedTuple):
    """The typical and the extreme values of a square similarity.

    Attributes
    ----------
    closest
        Each gene's greatest similarity to another; float32, and `absent` if it has no link.
    absent
        What a missing link counts as in a sum: 0, or the least similarity if that is lower.
    typical
        The median similarity of two genes.
    top
        The greatest similarity, that of a gene to itself included.
    """

    closest: Array
    absent: float
    typical: float
    top: float

    def level(self, stringency: float) -> float:
        """The similarity this far from that of a typical pair towards that of the closest."""
        close = float(np.quantile(self.closest, _CLOSE_QUANTILE))
        return self.typical + stringency * (close - self.typical)


@shared
def similarity_range(derived: Derived) -> SimilarityRange:
    """The `SimilarityRange` of ``derived.similarity()``."""
    return range_of(derived.similarity())


def range_of(similarity: Array) -> SimilarityRange:
    """The `SimilarityRange` of a float32 matrix in which −∞ means no link."""
    n = len(similarity)

    def extremes(rows: slice) -> tuple[Array, float]:
        band = similarity[rows].copy()
        least = band.min(initial=0)
        if least == -np.inf:
            least = band.min(initial=0, where=band > -np.inf)
        np.fill_diagonal(band[:, rows], -np.inf)
        return band.max(axis=1), float(least)

    greatest, least = zip(*parallel_map(extremes, bands(n, n)), strict=True)
    absent = min(least)
    closest = np.maximum(np.concatenate(greatest), absent)
    rows = np.arange(0, n, 1 + n // _SAMPLED_ROWS)
    pairs = np.maximum(similarity[rows][rows[:, None] != np.arange(n)], absent)
    top = float(max(closest.max(), similarity.diagonal().max()))
    return SimilarityRange(frozen(closest), absent, float(np.median(pairs)) if n > 1 else top, top)


def single_precision(level: float) -> float:
    """Round a threshold as the similarities were, so that one which equals it passes."""
    limit = float(np.finfo(np.float32).max)
    return float(np.float32(min(max(level, -limit), limit)))


def bands(rows: int, width: int) -> list[slice]:
    """Cut `rows` rows of this width into steps that are brief, and small enough to stay cached."""
    return blocks(rows, 1 + _BAND_ENTRIES // max(width, 1))


def stringency_parameter(instead_of: str, default: float | None) -> Real:
    """The parameter that `SimilarityRange.level` takes."""
    return Real(
        "stringency",
        low=0,
        high=1,
        default=default,
        help=f"Sets the {instead_of} from the data, if that is not given: 0 is the similarity of "
        "a typical pair, and 1 that of the best tenth of genes to their nearest.",
    )
