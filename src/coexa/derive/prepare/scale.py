"""Recognise counts and unlogged values, and bring them to a log-like scale."""

import math

import numpy as np

from coexa._arrays import Array, blocks
from coexa.derive.prepare.counts import size_factors, stabilised
from coexa.derive.prepare.work import Prepared, spread
from coexa.model import CoexaError, Note, some

_MIN_GENES, _MIN_SAMPLES = 20, 3
"""A smaller matrix gives too little evidence, and is more often points than expression."""

_LOG_CEILING = 30
"""No log2 of a measurement exceeds this."""

_OVERRIDE = "If that is wrong, set --input-scale."


def recognise(values: Array) -> str:
    """Whether the values are "counts", "linear" or "log"."""
    if len(values) < _MIN_GENES or values.shape[1] < _MIN_SAMPLES:
        return "log"
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if lowest >= 0 and highest > _LOG_CEILING and _all_whole(values):
        return "counts"
    examples = spread(values, max(_MIN_GENES, 500_000 // values.shape[1]))
    low, third, middle, high = np.nanquantile(examples, [0.001, 1 / 3, 0.5, 0.999])
    if high > _LOG_CEILING:  # intensities have a long upper tail, and few are below zero
        return "linear" if third >= 0 and high - middle > 2 * (middle - low) else "log"
    if lowest > 0 and high - middle > 2 * (middle - low):  # ratios do too, and each gene is near 1
        levels = np.quantile(np.nanmean(examples, axis=1), [0.1, 0.9])
        return "linear" if levels[0] > 0.5 and levels[1] < 2 else "log"
    return "log"


def to_log_scale(work: Prepared, scale: str, factors: Array, guessed: bool) -> Prepared:
    """Filter, normalise and transform values of this scale."""
    kind = "raw counts" if scale == "counts" else "unlogged intensities, ratios or TPM"
    verdict = f"look like {kind}. {_OVERRIDE}" if guessed else f"were given as {kind}."
    found = Note("scale", f"The values {verdict}")
    message = (
        f"Normalised {len(factors):,} samples by the median of ratios; size factors run from "
        f"{factors.min():.3g} to {factors.max():.3g}."
    )
    listed = zip(work.expression.samples, factors, strict=True)
    normalised = Note("size-factors", message, tuple(f"{s}: {f:.6g}" for s, f in listed))
    transform = _from_counts if scale == "counts" else _from_linear
    return transform(work.changed(work.values, found, normalised), factors)


def left_alone(work: Prepared) -> Prepared:
    """Say that the values were taken as they are, and warn if they are large for logs."""
    if len(work.values) < _MIN_GENES or work.values.shape[1] < _MIN_SAMPLES:
        return work
    lowest, highest = np.nanmin(work.values), np.nanmax(work.values)
    large = bool(highest > _LOG_CEILING)
    verdict = "are large for logs but unlike intensities" if large else "look logged"
    message = (
        f"The values ({lowest:.3g} to {highest:.3g}) {verdict}, and were used as they are. "
        f"{_OVERRIDE}"
    )
    return work.changed(work.values, Note("scale", message, warning=large))


def checked_size_factors(work: Prepared, scale: str) -> Array:
    """The size factors, once the values are known to fit the scale."""
    negative = (work.values < 0).any(axis=1)
    if scale == "counts" and negative.any():
        genes = some(work.expression.genes[gene] for gene in np.flatnonzero(negative))
        raise CoexaError(
            f"Counts cannot be negative, but those of {genes} are. Change --input-scale."
        )
    if not (work.values > 0).any():
        raise CoexaError("No value is above zero, so none can be logged. Use --input-scale log.")
    return size_factors(work.values)


def _from_counts(work: Prepared, factors: Array) -> Prepared:
    counts = work.values
    per_million = np.sum(counts, axis=0, where=counts > 0) / 1e6
    work = _expressed(work, counts > per_million, "1 count per million")
    message = f"Stabilised the variance of {len(work.values):,} genes, which gives a log2 scale."
    return work.changed(stabilised(work.values / factors), Note("transform", message))


def _from_linear(work: Prepared, factors: Array) -> Prepared:
    lowest = np.nanmin(work.values)
    floor, offset = max(lowest, 0.0), 0.0 if lowest > 0 else _offset(work.values)
    if offset:
        work = _expressed(work, work.values > offset, f"{offset:.3g}")
    values, floored = work.values / factors, work.values <= floor
    # A detection limit is not a measurement: scaled, it would copy the size factors into genes.
    if lowest <= 0 or floored.mean() > 0.01:
        np.maximum(values, floor, out=values)
        values[floored] = floor
    values += offset
    formula = f"log2(x + {offset:.3g})" if offset else "log2"
    message = f"Took {formula} of {len(values):,} genes."
    if lowest < 0:
        message += f" Values below zero ({np.sum(work.values < 0):,}) count as zero."
    return work.changed(np.log2(values, out=values), Note("transform", message))


def _offset(values: Array) -> float:
    """What is added before the log: the noise that negative values show, or else about 1."""
    examples = spread(values, 5000)
    negative, positive = examples[examples < 0], examples[examples > 0]
    if len(negative) > 0.01 * examples.size:
        return float(f"{-np.median(negative):.3g}")
    return float(f"{np.clip(1, *np.quantile(positive, [0.01, 0.75])):.3g}") if len(positive) else 1


def _expressed(work: Prepared, above: Array, level: str) -> Prepared:
    """Keep the genes that are above a level in a fifth of the samples, and in two at least."""
    samples = above.shape[1]
    needed = max(min(2, samples), math.ceil(samples / 5))
    rule = f"with low expression (not above {level} in {needed:,} of the {samples:,} samples)"
    scarce = above.sum(axis=1) < needed
    return work.without(scarce, "low-expression", "low expression", rule, "Check --input-scale.")


def _all_whole(values: Array) -> bool:
    return not any(
        (values[part] > np.floor(values[part])).any() for part in blocks(len(values), 1024)
    )
