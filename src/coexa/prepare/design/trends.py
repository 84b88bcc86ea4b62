"""Whether the strong trends among the samples are the design's, or those of modules.

Independent genes follow the trends of any design, each by amounts of its own. Once the trends are
scaled alike, such genes point evenly in all directions, whereas the genes of a module crowd. Along
a single trend the two cannot be told apart.
"""

import numpy as np

from coexa._arrays import Array
from coexa.prepare.design.void import VOID
from coexa.prepare.profiles import centred, ranks, unit_length
from coexa.prepare.work import spread

_OVER_NOISE, _OVER_AVERAGE = 1.2, 1.5
"""A trend has this many times the variance that noise could reach, or that a sample has."""

_GENES_COMPARED = 1000
_MIN_FOLLOWERS = 0.2
_MAX_SKEW = 4
_MAX_CROWDING, _CROWDING_PER_TREND = 1.06, 0.035
"""Genes differ in how much they follow each of several factors, which crowds them a little."""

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
        from scipy.special import betaincinv

        reach = (1 + (len(axes) / len(genes)) ** 0.5) ** 2
        noise = np.median(variances[variances > VOID]) * reach
        strong = variances > min(_OVER_NOISE * noise, max(_OVER_AVERAGE, 1.1 * reach))
        self.axes, self._rank = axes[:, strong], int(np.count_nonzero(strong))
        self._genes, scores = genes, genes @ self.axes
        self._directions = unit_length(scores / variances[strong] ** 0.5).astype(np.float32)
        rest = max(1, int(np.count_nonzero(variances > VOID)) - self._rank)
        self._follow = np.vecdot(scores, scores) > betaincinv(self._rank / 2, rest / 2, 0.99)

    def are_diffuse(self) -> bool:
        """Whether many genes follow the trends, with no direction more favoured than another."""
        if self._rank < 2 or self._follow.mean() < _MIN_FOLLOWERS:
            return False
        followers = spread(self._genes[self._follow], _GENES_COMPARED)
        # Genes with rare high values look alike, unless ranked. Ranked, steady rises do.
        plain, ranked = (
            _cosines(rows @ self.axes) for rows in (followers, centred(ranks(followers)))
        )
        cubes = ranked * ranked * ranked
        # Turning genes over at random would give the sum of the cubes this standard deviation.
        skew = cubes.sum() / np.sqrt(2 * np.vdot(cubes, cubes))
        close = min(np.mean(np.abs(cosines) > self._cosine(_CLOSE)) for cosines in (plain, ranked))
        most = 2 * _CLOSE * (_MAX_CROWDING + _CROWDING_PER_TREND * self._rank)
        return bool(skew < _MAX_SKEW and close < most)

    def crowded(self) -> Array:
        """A mask of the genes that have far more neighbours than an even spread would give."""
        crowded = np.zeros(len(self._directions), bool)
        if self._rank < 2:
            return crowded
        cosines = self._directions @ spread(self._directions, _GENES_COMPARED).T
        for share in (_CLOSE, _NEAR):
            expected = share * cosines.shape[1]
            neighbours = np.count_nonzero(cosines > self._cosine(share), axis=1)
            crowded |= neighbours > 1 + 1.25 * expected + 4 * expected**0.5
        return crowded

    def _cosine(self, share: float) -> np.float32:
        """The cosine that this share of random directions exceeds."""
        from scipy.special import betaincinv

        return np.float32(betaincinv(0.5, (self._rank - 1) / 2, 1 - 2 * share) ** 0.5)


def _cosines(scores: Array) -> Array:
    """The cosines between different genes, once Tyler's iteration has scaled the trends alike."""
    directions = unit_length(scores).astype(np.float32)
    for _ in range(6):
        variances, axes = np.linalg.eigh(directions.T @ directions)
        directions = unit_length(directions @ (axes / np.maximum(variances, 1e-6) ** 0.5))
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, 0)
    return cosines
