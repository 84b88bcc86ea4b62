"""Tests of sets of genes in the samples that their forest never saw."""

import numpy as np
from scipy.special import chdtrc, ndtr

from coexa._arrays import Array
from coexa.methods.stable.profiles import mean_profile
from coexa.methods.stable.runs import Runs
from coexa.prepare.profiles import ranks

_LEAST_RESIDUAL = 0.1
"""Genes that follow a profile more closely than this differ only by swapping a few near-tied
ranks. Those are far fewer directions than the test counts on, so chance would pass it."""


class HeldOut:
    """Rank tests, whose null is that each gene's values in these samples are permuted.

    Ranks keep genes that spike in one sample from passing. Ties and gaps, which take the middle
    rank, only make a test more cautious; imputed values would carry in the other samples.
    """

    def __init__(self, values: Array) -> None:
        self._count = count = values.shape[1]
        middles = (np.count_nonzero(~np.isnan(values), axis=1, keepdims=True) + 1) / 2
        untied_length = (count * (count**2 - 1) / 12) ** 0.5
        self._ranks = np.nan_to_num((ranks(values) - middles) / untied_length).astype(np.float32)

    def concordance(self, sets: Runs) -> tuple[Array, Array]:
        """The mean rank correlation within each set, and its p-value by Friedman's test."""
        squares = np.square(sets.sums(self._ranks)).sum(axis=1)
        own = sets.sums(np.square(self._ranks).sum(axis=1))
        correlations = (squares - own) / (own * (sets.sizes - 1) + 1e-9)
        return correlations, _friedman(squares / sets.sizes, self._count - 1)

    def profile(self, genes: Array) -> Array:
        """The mean profile of some genes."""
        return mean_profile(self._ranks[genes])

    def follow(self, genes: Array, core: Array) -> float:
        """The p-value of the `genes`' mean correlation with the mean profile of the `core`."""
        total = self._ranks[genes].sum(axis=0) @ self.profile(core)
        return float(ndtr(-total * ((self._count - 1) / len(genes)) ** 0.5))

    def beyond(self, genes: Array, profile: Array) -> float:
        """The p-value of the `genes`' concordance, beyond what a `profile` explains."""
        if self._count < 3:
            return 1
        residuals = self._ranks.take(genes, axis=0)
        residuals -= (residuals @ profile)[:, None] * profile
        total = residuals.sum(axis=0)
        spread = max(float(np.vdot(residuals, residuals)), _LEAST_RESIDUAL * len(genes))
        return float(_friedman(float(total @ total) / spread, self._count - 2))


def _friedman(ratio: Array | float, freedom: int) -> Array:
    """The tail of |Σv|² / Σ|v|² for independent vectors v of that many dimensions."""
    return chdtrc(freedom, freedom * ratio)
