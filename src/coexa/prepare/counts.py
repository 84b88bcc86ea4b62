"""Normalisation and variance stabilisation, after Anders and Huber (2010)."""

import numpy as np

from coexa._arrays import Array, blocks
from coexa.prepare.work import spread

_ENOUGH_GENES = 50


def size_factors(values: Array) -> Array:
    """Each sample's median ratio to the genes' geometric means, as in DESeq2.

    The genes are those that are positive in every sample. Where too few are, all genes serve, each
    in the samples in which it is positive (DESeq2's "poscounts").
    """
    positive = values > 0
    complete, detected = positive.all(axis=1), positive.any(axis=1)
    enough = complete.sum() >= min(_ENOUGH_GENES, max(1, detected.sum() / 2))
    genes = complete if enough else detected
    logs, positive = values[genes], positive[genes]
    logs[~positive] = 1
    np.log(logs, out=logs)
    logs -= logs.mean(axis=1, keepdims=True)
    ratios = (column[usable] for column, usable in zip(logs.T, positive.T, strict=True))
    medians = np.array([np.median(ratio) if len(ratio) else 0.0 for ratio in ratios])
    return np.exp(medians if enough else medians - medians.mean())


def stabilised(normalised: Array) -> Array:
    """DESeq2's closed-form transformation, in place: log2 for large counts, a root for small.

    For a variance of (1 + b)·μ + a·μ², it is 2·log2((√x + √(x + (1 + b)/a)) / 2).
    """
    bend = _bend(spread(normalised, 5000))
    for part in blocks(len(normalised), 1024):
        counts = normalised[part]
        counts[:] = 2 * np.log2((np.sqrt(counts) + np.sqrt(counts + bend)) / 2)
    return normalised


def _bend(counts: Array) -> float:
    """(1 + b)/a, the mean at which biological variation overtakes counting noise.

    The trend of dispersion, a + (1 + b)/μ, goes through the medians of the weakest and of the
    strongest third of the genes.
    """
    means = np.nanmean(counts, axis=1)
    dispersions = np.nanvar(counts, axis=1) / means**2
    order, third = np.argsort(means, kind="stable"), max(1, len(means) // 3)
    (weak, strong), (high, low) = (
        (np.median(measure[order[:third]]), np.median(measure[order[-third:]]))
        for measure in (1 / means, dispersions)
    )
    noise = max(1.0, (high - low) / (weak - strong)) if weak > strong else 1.0
    return float(np.clip(noise / max(low - noise * strong, 1e-9), 1, 1000))
