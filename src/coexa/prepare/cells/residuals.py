"""From the metacells' counts to values in which an unstructured gene is standard normal."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, ndtri, pdtr, xlogy

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.prepare.cells.donors import Donors

_EXACT_BELOW, _FAR = 15, 5
_STEADY_SHARE = 0.7
_BLOCK = 512


def residuals(
    counts: Array, depth: Array, labels: Array, states: Array, conditions: Sequence[Array]
) -> Array:
    """Randomised quantile residuals from the Poisson distribution (Dunn and Smyth 1996).

    Any fixed transform of a low count still depends on the metacell's depth, and in the same way
    in every weak gene, so those would form a module.

    Parameters
    ----------
    counts
        Genes × metacells.
    depth, labels, states
        Each metacell's total count, donor and mean coordinates.
    conditions
        Those that are constant within donors, each with a label for each donor.
    """
    donors = Donors(labels, _steady_totals(counts, Donors(labels, depth)))
    distinct, members = donors.distinct_genes(counts, conditions), donors.members

    def of(part: slice) -> Array:
        own, kept = counts[part], distinct[part]
        uniform = np.random.default_rng(part.start).random(own.shape)
        expected = donors.baselines(own, states)[:, labels] * donors.exposure
        values = quantile_residuals(own, expected + 1e-9, uniform)
        # One shift for each donor: a shift that grew with the depth would correlate these genes.
        alike = np.outer(own[kept].sum(axis=1), donors.exposure / donors.exposure.sum())
        shifts = (quantile_residuals(own[kept], alike, uniform[kept]) - values[kept]) @ members
        values[kept] += (shifts / members.sum(axis=0))[:, labels]
        return values

    return np.concatenate(parallel_map(of, blocks(len(counts), _BLOCK)))


def _steady_totals(counts: Array, donors: Donors) -> Array:
    """Each metacell's total count in the genes that vary least.

    Where a programme takes a large share of the total, all other genes would seem to fall as one.
    """
    totals, depth = counts.sum(axis=1), donors.exposure

    def squares(part: slice) -> Array:
        expected = donors.own_rates(counts[part])[:, donors.labels] * depth
        return (np.square(counts[part] - expected) / (expected + 1e-9)).sum(axis=1)

    pearson = np.concatenate(parallel_map(squares, blocks(len(counts), _BLOCK)))
    order = np.argsort((pearson - len(depth) + donors.labels.max() + 1) / totals, kind="stable")
    shares = np.cumsum(np.sqrt(totals)[order])
    steady = np.zeros(len(counts))
    steady[order[: np.searchsorted(shares, _STEADY_SHARE * shares[-1]) + 1]] = 1
    return steady @ counts + depth / depth.mean()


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
