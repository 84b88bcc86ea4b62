"""What plain correlation, over all the samples, says about a set's members."""

import numpy as np
from scipy.special import stdtrit

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map

FEW = 5
"""Fewer genes than this are too few to judge others by, or to be judged as a group."""

_GAP = 0.15
_VALUES = 2_000_000  # in one thread's share of a pass over all the genes

_MOST, _LOOSELY, _LOOSE_P = 0.75, 0.25, 0.1
"""This share of one module correlates with its core this well, and at this p-value."""


def mean_profile(rows: Array) -> Array:
    """The mean of the rows, scaled to length 1."""
    total = rows.sum(axis=0)
    return total / (total @ total + 1e-12) ** 0.5


class Profiles:
    """The genes as unit rows, whose dot products are correlations.

    Attributes
    ----------
    chance
        The correlation with a given profile that one unrelated gene in the whole matrix reaches.
    """

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self.chance = self._critical(min(1 / len(rows), 0.01))
        self._loosely = max(_LOOSELY, self._critical(_LOOSE_P))

    def of(self, genes: Array) -> Array:
        """The mean profile of some genes."""
        return mean_profile(self.rows[genes])

    def fits(self, genes: Array) -> Array:
        """Each gene's correlation with the mean of the others."""
        rows = self.rows[genes]
        total = rows.sum(axis=0)
        products = rows @ total
        return (products - 1) / np.sqrt(np.maximum(total @ total - 2 * products + 1, 1e-6))

    def is_one(self, genes: Array) -> bool:
        """Whether most genes follow the third around the hub, as no union of strangers does."""
        rows = self.rows[genes]
        hub = rows[np.argmax(rows @ rows.sum(axis=0))]
        core = rows[np.argsort(-(rows @ hub), kind="stable")[: max(3, len(rows) // 3)]]
        return bool(np.mean(rows @ mean_profile(core) >= self._loosely) >= _MOST)

    def with_followers(self, genes: Array) -> Array:
        """The genes, and all others that follow their mean profile beyond chance."""
        profile, parts = self.of(genes), blocks(len(self.rows), _VALUES // self.rows.shape[1] + 1)
        fits = parallel_map(lambda part: self.rows[part] @ profile, parts)
        follows = np.concatenate(fits) >= self.chance
        follows[genes] = True
        return np.flatnonzero(follows)

    def without_stragglers(self, genes: Array) -> Array:
        """The genes above the first wide gap in their `fits` that leaves a few of them."""
        fits = self.fits(genes)
        falling = np.sort(fits)[::-1][FEW - 1 :]
        gaps = np.flatnonzero(falling[:-1] - falling[1:] > _GAP)
        return genes[fits >= falling[gaps[0]]] if len(gaps) else genes

    def _critical(self, p: float) -> float:
        freedom = self.rows.shape[1] - 2
        t = -float(stdtrit(freedom, p))
        return t / (t * t + freedom) ** 0.5
