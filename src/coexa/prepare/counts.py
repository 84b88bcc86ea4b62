"""Normalisation and variance stabilisation, after Anders and Huber (2010)."""

import numpy as np

from coexa._arrays import Array, blocks

_ENOUGH_GENES = 50


def reference_profile(values: Array) -> tuple[Array, Array]:
    """The genes that size factors rest on, as a mask, and their mean logs.

    They are those that are positive in every sample. Where too few are, all genes serve, each in
    the samples in which it is positive (DESeq2's "poscounts").
    """
    positive = values > 0
    complete, detected = np.asarray(positive.all(axis=1)), np.asarray(positive.any(axis=1))
    if complete.sum() >= min(_ENOUGH_GENES, max(1, detected.sum() / 2)):
        return complete, np.log(values[complete]).mean(axis=1)
    logs = np.log(np.where(positive, values, 1)[detected]).mean(axis=1)
    return detected, logs + np.log(size_factors(values[detected], logs)).mean()


def size_factors(values: Array, reference: Array) -> Array:
    """Each sample's median ratio to a profile of mean logs, over its positive values, or else 1."""
    ratios = (np.log(sample[sample > 0]) - reference[sample > 0] for sample in values.T.copy())
    return np.exp([np.median(ratio) if len(ratio) else 0.0 for ratio in ratios])


def stabilised(normalised: Array, bend: float) -> Array:
    """DESeq2's closed-form transformation, in place: log2 for large counts, a root for small.

    For a variance of (1 + b)·μ + a·μ², it is 2·log2((√x + √(x + bend)) / 2), with bend (1 + b)/a.
    """
    for part in blocks(len(normalised), 1024):
        counts = normalised[part]
        counts[:] = 2 * np.log2((np.sqrt(counts) + np.sqrt(counts + bend)) / 2)
    return normalised


def dispersion_bend(counts: Array) -> float:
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
