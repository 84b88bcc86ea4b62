"""The similarities of mates and of other pairs as two normal distributions, and their odds."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from coexa._arrays import Array

_PAIRS, _STEPS = 100_000, 100
_MIN_SD = 0.02
_FIRST_SHARE, _MIN_SHARE, _MAX_SHARE = 0.05, 1e-6, 0.5


class Mixture(NamedTuple):
    """The share of pairs that are mates, and the mean and SD of each kind's similarity."""

    share: float
    mate_mean: float
    mate_sd: float
    other_mean: float
    other_sd: float

    def log_odds(self) -> tuple[float, float, float]:
        """The log odds that a pair of similarity s are mates: a·s² + b·s + c, as (a, b, c)."""
        mates, others = self.mate_sd**-2, self.other_sd**-2
        prior = math.log(self.share / (1 - self.share) * self.other_sd / self.mate_sd)
        return (
            (others - mates) / 2,
            self.mate_mean * mates - self.other_mean * others,
            prior + (self.other_mean**2 * others - self.mate_mean**2 * mates) / 2,
        )

    def curve(self) -> tuple[float, float, float, float, float, float]:
        """The log odds made monotone: constant below the others' mean, their running peak above."""
        a, b, c = self.log_odds()
        low = self.other_mean
        high = max(low, -b / (2 * a)) if a < 0 else math.inf
        return a, b, c, low, high, (a * low + b) * low + c

    def threshold(self) -> float:
        """The similarity above which `curve` is positive; infinite if it always or never is."""
        a, b, c, low, _, least = self.curve()
        if least > 0:
            return -math.inf
        rising = [s.real for s in np.roots([a, b, c]) if not s.imag and 2 * a * s.real + b > 0]
        return float(rising[0]) if rising and rising[0] >= low else math.inf


def sample_pairs(similarity: Array, rng: Generator) -> Array:
    """The similarities of all pairs of distinct genes, or of a random sample if they are many."""
    n = len(similarity)
    if n * (n - 1) <= 2 * _PAIRS:
        return similarity[np.triu_indices(n, 1)]
    first = rng.integers(n, size=_PAIRS)
    return similarity[first, (first + rng.integers(1, n, _PAIRS)) % n]


def fit_by_em(similarities: Array, homogeneity: float | None, scale: float) -> Mixture:
    """Fit by likelihood. `homogeneity` fixes the mates' mean; `scale` is 1 for correlations."""
    powers = _powers(similarities)
    totals = powers.sum(axis=1)
    mean, sd = _normal(totals, None, scale)
    high = float(np.quantile(powers[1], 0.975)) if homogeneity is None else homogeneity
    mixture = Mixture(_FIRST_SHARE, high, sd, mean, sd)
    for _ in range(_STEPS):
        # The logistic function, in a form that cannot overflow.
        mates = 0.5 + 0.5 * np.tanh(np.multiply(mixture.log_odds(), 0.5) @ powers)
        mixture = _from_moments(powers @ mates, totals, homogeneity, scale)
    return mixture


def fit_to_tail(similarities: Array, homogeneity: float, scale: float) -> Mixture:
    """Take as mates the most similar pairs: as many as average `homogeneity`, and at most half."""
    powers = _powers(np.sort(similarities)[::-1])
    running = powers.cumsum(axis=1)
    enough = int(np.count_nonzero(running[1] >= homogeneity * running[2]))
    count = max(1, min(enough, int(_MAX_SHARE * len(similarities))))
    return _from_moments(running[:, count - 1], running[:, -1], homogeneity, scale)


def _powers(similarities: Array) -> Array:
    s = similarities.astype(np.float64)
    return np.stack([s * s, s, np.ones(len(s))])


def _from_moments(mates: Array, totals: Array, homogeneity: float | None, scale: float) -> Mixture:
    """From the sums of `_powers` over the mates and over all pairs."""
    share = min(max(float(mates[2] / totals[2]), _MIN_SHARE), _MAX_SHARE)
    others = _normal(totals - mates, None, scale)
    return Mixture(share, *_normal(mates, homogeneity, scale), *others)


def _normal(moments: Array, mean: float | None, scale: float) -> tuple[float, float]:
    square, average, _ = map(float, moments / max(moments[2], 1e-100))
    mean = average if mean is None else mean
    variance = square - 2 * mean * average + mean * mean
    return mean, math.sqrt(max(variance, (_MIN_SD * scale) ** 2))
