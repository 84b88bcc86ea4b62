"""From the metacells' counts to values in which an unstructured gene is standard normal."""

import numpy as np
from scipy.special import gammaln, ndtri, pdtr, xlogy

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map

_EXACT_BELOW, _FAR = 15, 5
_STEADY_SHARE = 0.7
_LEAST_RATE = 0.2
_BLOCK = 512


def exposures(counts: Array, depth: Array, donors: Array) -> Array:
    """Each metacell's total count in the genes that vary least, (metacells,).

    Where a programme takes a large share of the total, all other genes would seem to fall as one.
    """
    excess = np.empty(len(counts))
    for part in blocks(len(counts), _BLOCK):
        expected = expected_counts(counts[part], depth, donors, np.empty((len(depth), 0)))
        squares = (np.square(counts[part] - expected) / (expected + 1e-9)).sum(axis=1)
        excess[part] = (squares - len(depth) + donors.max() + 1) / counts[part].sum(axis=1)
    order = np.argsort(excess, kind="stable")
    shares = np.cumsum(np.sqrt(counts.sum(axis=1))[order])
    steady = np.zeros(len(counts))
    steady[order[: np.searchsorted(shares, _STEADY_SHARE * shares[-1]) + 1]] = 1
    totals = steady @ counts
    return totals + depth / depth.mean()


def expected_counts(counts: Array, exposure: Array, donors: Array, states: Array) -> Array:
    """What each gene would have if it differed only between donors, (genes, metacells).

    The part of a donor's level that the states of its cells predict is left as signal: one with
    more B cells, or with an interferon response, keeps that difference.
    """
    members = (donors[:, None] == np.arange(donors.max() + 1)).astype(float)
    totals = exposure @ members
    rates, overall = counts @ members / totals, counts.sum(axis=1, keepdims=True) / exposure.sum()
    if states.shape[1] and len(totals) > 1:
        means = (members.T * exposure) @ states / totals[:, None]
        roots = np.sqrt(exposure)
        slopes = _slopes(
            counts / roots - rates[:, donors] * roots,
            roots[:, None] * (states - means[donors]),
            len(totals),
        )
        predicted = overall + slopes @ (means - totals @ means / totals.sum()).T
        floor = _LEAST_RATE * overall
        rates = overall * (rates + floor * (predicted < floor)) / np.maximum(predicted, floor)
    return rates[:, donors] * exposure


def _slopes(responses: Array, predictors: Array, donors: int) -> Array:
    """Least squares for each row, shrunk to zero where the fit is no better than twice chance."""
    basis, strengths, rotation = np.linalg.svd(predictors, full_matrices=False)
    freedom = len(predictors) - donors
    rank = min(np.count_nonzero(strengths > 1e-6 * strengths[0]), freedom // 2)
    fits = responses @ basis[:, :rank]
    explained = np.square(fits).sum(axis=1)
    chance = (np.square(responses).sum(axis=1) - explained) * rank / max(freedom - rank, 1)
    shrinkage = np.maximum(1 - np.square(2 * chance / (explained + 1e-30)), 0)
    return shrinkage[:, None] * (fits / strengths[:rank]) @ rotation[:rank]


def residuals(counts: Array, exposure: Array, donors: Array, states: Array) -> Array:
    """Randomised quantile residuals from the Poisson distribution (Dunn and Smyth 1996).

    Any fixed transform of a low count still depends on the metacell's depth, and in the same way
    in every weak gene, so those would form a module.
    """

    def of(part: slice) -> Array:
        expected = expected_counts(counts[part], exposure, donors, states)
        uniform = np.random.default_rng(part.start).random(expected.shape)
        return quantile_residuals(counts[part], expected + 1e-9, uniform)

    return np.concatenate(parallel_map(of, blocks(len(counts), _BLOCK)))


def quantile_residuals(counts: Array, expected: Array, uniform: Array) -> Array:
    """The normal quantile of ``P(X < count) + uniform * P(X = count)``.

    For a large mean, and far into the tail, the signed root of the deviance stands in.
    """
    logs = xlogy(counts, counts / expected)
    z = np.sign(counts - expected) * np.sqrt(2 * np.maximum(logs - counts + expected, 0))
    exact = (expected < _EXACT_BELOW) & (z < _FAR)
    z += 1 / (6 * np.sqrt(np.maximum(expected, _EXACT_BELOW)))
    x, mean = counts[exact], expected[exact]
    below = uniform[exact] * np.exp(x * np.log(mean) - mean - gammaln(x + 1))
    below[x > 0] += pdtr(x[x > 0] - 1, mean[x > 0])
    z[exact] = ndtri(np.clip(below, 1e-12, 1 - 1e-12))
    return z
