"""Tests and corrections. `scipy.stats` has both, but is slower to import than these are to run."""

import numpy as np
from scipy.special import gammaln

from coexa._arrays import Array, readonly


def hypergeometric_tail(hits: Array, drawn: Array, marked: Array, total: int) -> Array:
    """P(X ≥ hits) when `drawn` of `total` genes are taken, of which `marked` count."""
    from coexa._kernels.hypergeometric import upper_tails

    tails = np.empty(len(hits))
    hits, drawn, marked = (readonly(values, np.int64) for values in (hits, drawn, marked))
    upper_tails(hits, drawn, marked, int(total), gammaln(np.arange(1.0, total + 2)), tails)
    return np.clip(tails, 0, 1)


def false_discovery_rates(p: Array, tests: int | None = None) -> Array:
    """Benjamini–Hochberg adjusted p-values; any of the `tests` not given count as p = 1."""
    falling = np.argsort(-p, kind="stable")
    scaled = p[falling] * (tests or len(p)) / np.arange(len(p), 0, -1)
    rates = np.empty(len(p))
    rates[falling] = np.minimum(np.minimum.accumulate(scaled), 1)
    return rates
