"""Expectation–maximisation for Gaussians beside one uniform noise component."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods.model_based.families import FAMILIES, DegenerateError, Observations

_EMPTY = 1e-8  # genes' worth of posterior
_LOG_TINY = -200.0  # smaller posteriors would lead to subnormal numbers, which are slow


class MixtureFit(NamedTuple):
    """A mixture: its posteriors are (components, n), with any noise after the `k` Gaussians."""

    covariance: str
    k: int
    posteriors: Array
    log_likelihood: float
    bic: float
    iterations: int
    converged: bool

    @property
    def labels(self) -> Array:
        """Each point's likeliest component, or −1 for noise."""
        labels = self.posteriors.argmax(axis=0)
        return np.where(labels < self.k, labels, -1)


def fit_mixture(
    points: Observations,
    start: Array,
    k: int,
    covariance: str,
    log_volume: float | None,
    tolerance: float,
    max_iterations: int,
) -> MixtureFit:
    """Run EM for `k` Gaussians from `start`, labels or posteriors, or raise `DegenerateError`.

    Noise has the density 1 / volume and starts with the label −1; no volume means no noise.
    """
    family, noise = FAMILIES[covariance], log_volume is not None
    posteriors, scores = np.zeros((k + noise, points.n)), np.empty((k + noise, points.n))
    if start.ndim == 1:
        posteriors[start, np.arange(points.n)] = 1
    else:
        posteriors[:] = start
    iterations, likelihood, converged = 0, -np.inf, False
    while not converged and iterations < max_iterations:
        checkpoint()
        sizes = posteriors.sum(axis=1)
        if sizes[:k].min() < _EMPTY:
            raise DegenerateError("an empty component")
        family.score(points, posteriors[:k], sizes[:k], scores[:k])
        if log_volume is not None:
            scores[k] = np.log(max(sizes[k], np.exp(_LOG_TINY))) - log_volume
        previous, likelihood = likelihood, _normalise(scores) - points.n * np.log(points.n)
        converged = bool(abs(likelihood - previous) < tolerance * (1 + abs(likelihood)))
        posteriors, scores, iterations = scores, posteriors, iterations + 1
    parameters = k * points.d + k - 1 + family.parameters(k, points.d) + 2 * noise
    bic = float(2 * likelihood - parameters * np.log(points.n))
    return MixtureFit(covariance, k, posteriors, float(likelihood), bic, iterations, converged)


def _normalise(scores: Array) -> float:
    """Turn log scores (components, n) into posteriors in place; return Σ log of their totals."""
    largest = scores.max(axis=0)
    scores -= largest
    np.exp(np.clip(scores, _LOG_TINY, 0, out=scores), out=scores)
    totals = scores.sum(axis=0)
    scores *= 1 / totals
    return largest.sum() + np.log(totals).sum()
