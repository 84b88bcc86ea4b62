"""Recognise counts and unlogged values, and bring them to a log-like scale."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np

from coexa._arrays import Array
from coexa.model import CoexaError, Note, some
from coexa.model.preparation import Transform
from coexa.prepare.counts import dispersion_bend, reference_profile, size_factors, stabilised
from coexa.prepare.work import Prepared, spread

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
    examples = spread(values, max(_MIN_GENES, 500_000 // values.shape[1]))
    if lowest >= 0 and highest > _LOG_CEILING and _are_counts(examples):
        return "counts"
    low, third, middle, high = np.nanquantile(examples, [0.001, 1 / 3, 0.5, 0.999])
    long_tail = high - middle > 2 * (middle - low)
    if high > _LOG_CEILING:  # intensities have a long upper tail, and few are below zero
        return "linear" if long_tail and third >= 0 else "log"
    if long_tail and lowest >= 0:  # small values are ratios if each gene is near 1, or else shares
        means = np.nanmean(examples, axis=1)
        weak, strong = np.quantile(means, [0.1, 0.9])
        if (lowest > 0 and weak > 0.5 and strong < 2) or _spread_grows(examples, means):
            return "linear"
    return "log"


def _are_counts(values: Array) -> bool:
    """Whole numbers, or estimates: those of genes whose reads are all their own are whole too."""
    small = values[(values > 0) & (values < 100)]
    estimated = (values == 0).any() and 3 * np.sum(small % 1 == 0) > len(small)
    return bool(estimated or not (values > np.floor(values)).any())


def _spread_grows(values: Array, means: Array) -> bool:
    """Whether the strongest genes vary in proportion to their means, which a log would undo."""
    order = np.argsort(means, kind="stable")[::-1]
    top, next_best = order[: len(order) // 20 + 1], order[len(order) // 10 : 3 * len(order) // 10]
    (high, low), (wide, narrow) = (
        (np.median(measure[top]), np.median(measure[next_best]))
        for measure in (means, np.nanstd(values, axis=1))
    )
    return bool(high > 3 * low > 0 and wide > narrow * (high / low) ** 0.8)


def transformed(values: Array, factors: Array, transform: Transform) -> Array:
    """Values divided by their size factors, on the log scale."""
    if transform.scale == "log":
        return values
    normalised = values / factors
    if transform.scale == "counts":
        return stabilised(normalised, transform.bend)
    # A detection limit is not a measurement: scaled, it would copy the size factors into genes.
    if transform.floor is not None:
        np.maximum(normalised, transform.floor, out=normalised)
        normalised[values <= transform.floor] = transform.floor
    normalised += transform.offset
    return np.log2(normalised, out=normalised)


def to_log_scale(work: Prepared, guessed: bool) -> Prepared:
    """Filter, normalise and transform values whose size factors are known."""
    scale, factors = work.transform.scale, work.size_factors
    assert factors is not None
    kind = "raw counts" if scale == "counts" else "unlogged intensities, ratios or TPM"
    verdict = f"look like {kind}. {_OVERRIDE}" if guessed else f"were given as {kind}."
    found = Note("scale", f"The values {verdict}")
    message = (
        f"Normalised {len(factors):,} samples by the median of ratios; size factors run from "
        f"{factors.min():.3g} to {factors.max():.3g}."
    )
    listed = zip(work.expression.samples, factors, strict=True)
    normalised = Note("size-factors", message, tuple(f"{s}: {f:.6g}" for s, f in listed))
    fit = _from_counts if scale == "counts" else _from_linear
    work = fit(work.changed(work.values, found, normalised), factors)
    return work.changed(transformed(work.values, factors, work.transform))


def left_alone(work: Prepared) -> Prepared:
    """Say that the values were taken as they are, and warn if they are large for logs."""
    lowest, highest = np.nanmin(work.values), np.nanmax(work.values)
    large, few = bool(highest > _LOG_CEILING), len(work.values) < _MIN_GENES
    if work.values.shape[1] < _MIN_SAMPLES or (few and not large):
        return work
    doubt = "of too few genes to normalise" if few else "unlike intensities"
    verdict = f"are large for logs but {doubt}" if large else "look logged"
    message = (
        f"The values ({lowest:.3g} to {highest:.3g}) {verdict}, and were used as they are. "
        f"{_OVERRIDE}"
    )
    return work.changed(work.values, Note("scale", message, warning=large))


def with_size_factors(work: Prepared, scale: str) -> Prepared:
    """Fit the reference profile and the size factors, if the values fit the scale."""
    negative = (work.values < 0).any(axis=1)
    if scale == "counts" and negative.any():
        genes = some(work.expression.genes[gene] for gene in np.flatnonzero(negative))
        raise CoexaError(
            f"Counts cannot be negative, but those of {genes} are. Change --input-scale."
        )
    if not (work.values > 0).any():
        raise CoexaError("No value is above zero, so none can be logged. Use --input-scale log.")
    used, reference = reference_profile(work.values)
    names = tuple(compress(work.expression.genes, used))
    transform = Transform(scale=scale, reference_genes=names, reference=reference)
    factors = size_factors(work.values[used], reference)
    return replace(work, transform=transform, size_factors=factors)


def _from_counts(work: Prepared, factors: Array) -> Prepared:
    counts = work.values
    per_million = np.sum(counts, axis=0, where=counts > 0) / 1e6
    work = _expressed(work, counts > per_million, "1 count per million")
    message = f"Stabilised the variance of {len(work.values):,} genes, which gives a log2 scale."
    bend = dispersion_bend(spread(work.values, 5000) / factors)
    work = replace(work, transform=replace(work.transform, bend=bend))
    return work.changed(work.values, Note("transform", message))


def _from_linear(work: Prepared, factors: Array) -> Prepared:
    lowest = np.nanmin(work.values)
    floor, offset = max(lowest, 0.0), 0.0 if lowest > 0 else _offset(work.values)
    if offset:
        work = _expressed(work, work.values > offset, f"{offset:.3g}")
    limited = lowest <= 0 or np.mean(work.values <= floor) > 0.01
    transform = replace(work.transform, offset=offset, floor=float(floor) if limited else None)
    formula = f"log2(x + {offset:.3g})" if offset else "log2"
    message = f"Took {formula} of {len(work.values):,} genes."
    if lowest < 0:
        message += f" Values below zero ({np.sum(work.values < 0):,}) count as zero."
    return replace(work, transform=transform).changed(work.values, Note("transform", message))


def _offset(values: Array) -> float:
    """What is added before the log: the noise that negative values show, or else about 1."""
    examples = spread(values, 5000)
    negative, positive = examples[examples < 0], examples[examples > 0]
    if len(negative) > 0.01 * examples.size:
        return float(f"{-np.median(negative):.3g}")
    if not len(positive):
        return 1
    least, weak, usual = np.quantile(positive, [0.01, 0.1, 0.75])
    # In shares of a total, 1 means nothing.
    return float(f"{np.clip(1, least, usual) if positive.max() > _LOG_CEILING else weak:.3g}")


def _expressed(work: Prepared, above: Array, level: str) -> Prepared:
    """Keep the genes that are above a level in a fifth of the samples, and in two at least."""
    samples = above.shape[1]
    needed = max(min(2, samples), math.ceil(samples / 5))
    rule = f"with low expression (not above {level} in {needed:,} of the {samples:,} samples)"
    scarce = above.sum(axis=1) < needed
    return work.without(scarce, "low-expression", "low expression", rule, "Check --input-scale.")
