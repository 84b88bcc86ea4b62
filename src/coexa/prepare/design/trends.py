"""Whether the strong trends among the samples are the design's, or those of modules.

Independent genes follow the trends of any design, each by amounts of its own. Once the trends are
scaled alike, such genes point evenly in all directions, whereas the genes of a module crowd. Along
a single trend the two cannot be told apart.
"""

import numpy as np

from coexa._arrays import Array
from coexa.prepare.design.void import VOID
from coexa.prepare.profiles import unit_length
from coexa.prepare.work import spread

_STRONG = 1.5
"""A direction with this many times the variance that noise could reach is a trend."""

_GENES_COMPARED = 1000
_MAX_SKEW, _MAX_CROWDING = 4, 1.6
_CLOSE, _NEAR = 0.005, 0.04
"""The shares of all directions that count as a gene's neighbourhood."""


class Trends:
    """The strong principal components of the samples, and how the genes spread over them.

    Attributes
    ----------
    axes
        Their directions: (samples, rank).
    """

    def __init__(self, genes: Array, variances: Array, axes: Array) -> None:
        noise = np.median(variances[variances > VOID]) * (1 + (len(axes) / len(genes)) ** 0.5) ** 2
        strong = variances > _STRONG * min(noise, 1)
        self.axes, self._rank = axes[:, strong], np.count_nonzero(strong)
        scores = genes @ (self.axes / variances[strong] ** 0.5)
        self._directions = unit_length(scores).astype(np.float32)
        self._compared = spread(self._directions, _GENES_COMPARED)

    def are_diffuse(self) -> bool:
        """Whether the genes favour no direction over its opposite, and no axis over another."""
        if self._rank < 2:
            return False
        cosines = self._compared @ self._compared.T
        np.fill_diagonal(cosines, 0)
        cubes = cosines * cosines * cosines
        # Turning genes over at random would give the sum of the cubes this standard deviation.
        skew = cubes.sum() / np.sqrt(2 * np.vdot(cubes, cubes))
        crowding = np.mean(np.abs(cosines) > self._cosine(_CLOSE)) / (2 * _CLOSE)
        return bool(skew < _MAX_SKEW and crowding < _MAX_CROWDING)

    def crowded(self) -> Array:
        """A mask of the genes that have far more neighbours than an even spread would give."""
        crowded = np.zeros(len(self._directions), bool)
        if self._rank < 2:
            return crowded
        cosines = self._directions @ self._compared.T
        for share in (_CLOSE, _NEAR):
            expected = share * len(self._compared)
            neighbours = np.count_nonzero(cosines > self._cosine(share), axis=1)
            crowded |= neighbours > 1 + 1.25 * expected + 4 * expected**0.5
        return crowded

    def _cosine(self, share: float) -> np.float32:
        """The cosine that this share of random directions exceeds."""
        from scipy.special import betaincinv

        return np.float32(betaincinv(0.5, (self._rank - 1) / 2, 1 - 2 * share) ** 0.5)
