"""What plain correlation, over all the samples, says about a set's members."""

import numpy as np
from scipy.special import stdtr, stdtrit

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint, parallel_map
from coexa.methods.stable.tuning import Tuning

_POWER_ITERATIONS = 5
_SIGNIFICANT_P = 0.01
_MIN_PART = 5
_LEVEL_STEP = 0.025
_MEANS_PER_STEP = 64


def mean_profile(rows: Array) -> Array:
    """The mean of the rows, scaled to length 1."""
    total = rows.sum(axis=0)
    return total / (total @ total + 1e-12) ** 0.5


class Profiles:
    """The genes as unit rows, whose dot products are correlations.

    Parameters
    ----------
    samples
        The number of independent samples that the rows are worth.
    signed
        If not, a set's genes are first turned so that they run the same way.
    """

    def __init__(self, rows: Array, samples: float, signed: bool, tuning: Tuning) -> None:
        self.rows, self.signed, self._samples, self._tuning = rows, signed, samples, tuning

    def significant(self, count: int) -> float:
        """The correlation that so many unrelated profiles seldom reach in any pair."""
        freedom = max(self._samples - 2, 2)
        t = -float(stdtrit(freedom, 2 * _SIGNIFICANT_P / count**2))
        return t / (t * t + freedom) ** 0.5

    def trend(self) -> float:
        """Roughly the correlation that comes of a profile which nearly all the genes follow."""
        quartile = np.quantile(self.rows @ mean_profile(self.rows), 0.25)
        return max(2 * float(quartile), 0) ** 2  # noise puts it at about half the median

    def signs(self, genes: Array) -> Array:
        """Each gene's direction in the set, 1 or −1."""
        if self.signed:
            return np.ones(len(genes), np.float32)
        return np.where(_leading_loadings(self.rows[genes]) < 0, -1, 1).astype(np.float32)

    def of(self, genes: Array) -> Array:
        """The mean profile of some genes."""
        return mean_profile(self._aligned(genes))

    def similarity(self, correlations: Array) -> Array:
        """The correlations, without their signs if those do not count."""
        return correlations if self.signed else np.abs(correlations)

    def fits(self, genes: Array) -> Array:
        """Each gene's correlation with the mean of the others."""
        rows = self._aligned(genes)
        total = rows.sum(axis=0)
        products = rows @ total
        return (products - 1) / np.sqrt(np.maximum(total @ total - 2 * products + 1, 1e-6))

    def beyond_chance(self, means: Array) -> Array:
        """For each mean profile, the correlation from which most genes are not there by chance."""
        levels = np.arange(self._tuning.min_fit, 1, _LEVEL_STEP)
        freedom = self.rows.shape[1] - 2  # not the effective number: the genes are in tested nodes
        tails = stdtr(freedom, -levels * (freedom / (1 - levels**2)) ** 0.5)
        expected = len(self.rows) * tails * (1 if self.signed else 2)

        def least(part: slice) -> list[float]:
            checkpoint()
            found = []
            for correlations in self.similarity(means[part] @ self.rows.T):
                high = np.sort(correlations[correlations >= levels[0]])
                observed = len(high) - np.searchsorted(high, levels)
                found.append(levels[np.argmax(observed - self._tuning.chance_cost * expected)])
            return found

        return np.concatenate(parallel_map(least, blocks(len(means), _MEANS_PER_STEP)))

    def followers(self, genes: Array, least: float = -1) -> Array:
        """The genes left once those that fit under `least`, `min_fit` or a wide gap have gone."""
        while len(genes) > 1:
            fits = self.fits(genes)
            falling = np.sort(fits)[::-1][max(_MIN_PART, len(fits) // 3) - 1 :]
            above_gaps = falling[:-1][falling[:-1] - falling[1:] > self._tuning.fit_gap]
            follow = fits >= max(least, self._tuning.min_fit)
            if len(above_gaps) and not self._is_part(genes, fits, fits < above_gaps[0]):
                follow &= fits >= above_gaps[0]
            if follow.all():
                break
            genes, least = genes[follow], -1
        return genes

    def halves_correlation(self, genes: Array) -> float:
        """The mean correlation across the set's main division, as a share of that within its sides.

        It is near 1 for one module, and near 0 for a union of unrelated ones.
        """
        rows = self._aligned(genes)
        profile = mean_profile(rows)
        side = _leading_loadings(rows - np.outer(rows @ profile, profile)) < 0
        counts = np.array([np.count_nonzero(side), np.count_nonzero(~side)])
        if counts.min() < 2:
            return 1
        sums = np.array([rows[side].sum(axis=0), rows[~side].sum(axis=0)])
        within = (np.square(sums).sum(axis=1) - counts) / (counts * (counts - 1))
        return float(sums[0] @ sums[1] / counts.prod() / max(within.prod(), 1e-6) ** 0.5)

    def _is_part(self, genes: Array, fits: Array, loose: Array) -> bool:
        """Whether the `loose` genes fit less because they follow a profile of their own as well."""
        enough = np.count_nonzero(loose) >= _MIN_PART
        return bool(
            enough and self.fits(genes[loose]).mean() > fits[loose].mean() + self._tuning.fit_gap
        )

    def _aligned(self, genes: Array) -> Array:
        rows = self.rows[genes]
        return rows if self.signed else rows * self.signs(genes)[:, None]


def _leading_loadings(rows: Array) -> Array:
    """The rows' loadings on their leading singular vector, up to a factor, by power iteration."""
    loadings = rows @ rows[np.argmax(np.einsum("ij,ij->i", rows, rows))]
    for _ in range(_POWER_ITERATIONS):
        axis = loadings @ rows
        loadings = rows @ (axis / (axis @ axis + 1e-12) ** 0.5)
    return loadings
