"""Whether new samples are like those that a preparation was fitted on."""

import numpy as np

from coexa._arrays import Array
from coexa.model import CoexaError, Expression, Note, Preparation, counted, some
from coexa.prepare.recognition import HIGHEST_LOG, KINDS, MIN_GENES

_FAR = 4
"""A sample is unlike the fitted ones if its usual gene is this many SDs from their mean."""


def unusable_samples(
    preparation: Preparation, new: Expression, prepared: Array
) -> tuple[Array, list[Note]]:
    """The samples that are empty or on another scale, as a mask, and notes on those and others.

    Each sample is judged by itself. If none can be used, the file is refused.
    """
    known = np.isfinite(new.values)
    values = np.where(known, new.values, 0)
    empty = np.isnan(prepared).all(axis=0)
    if preparation.scale != "log":
        empty |= ~(values > 0).any(axis=0)
    distances = np.zeros(len(new.samples))
    scores = np.abs(prepared[:, ~empty].T - preparation.means) / preparation.deviations
    distances[~empty] = np.nanmedian(scores, axis=1) if len(scores) else 0
    other_scale = ~empty & _on_another_scale(preparation, values, prepared)
    kind = KINDS[preparation.scale]
    if (empty | other_scale).all():
        problem = f"do not look like {kind}" if other_scale.any() else "are blank or zero"
        raise CoexaError(
            f"The values of {some(new.samples)} {problem}. The analysis was given {kind}; give "
            "the new samples in the same units."
        )
    findings = [
        ("empty-samples", empty, "Left {} blank, with only zeros or gaps"),
        ("other-scale", other_scale, f"Left {{}} blank, whose values do not look like {kind}"),
        (
            "unlike-samples",
            ~other_scale & (distances > _FAR),
            "Found {} far from all that were analysed, perhaps in other units or from another "
            "platform or tissue. Compare such scores only with one another",
        ),
    ]
    notes = []
    for step, found, finding in findings:
        if names := tuple(np.array(new.samples, object)[found]):
            message = f"{finding.format(counted(len(names), 'sample'))}: {some(names)}."
            notes.append(Note(step, message, names, warning=True))
    return empty | other_scale, notes


def _on_another_scale(preparation: Preparation, values: Array, prepared: Array) -> Array:
    """Logs where there were none have too little spread among genes, and the reverse too much."""
    means, deviations = preparation.means, preparation.deviations
    usual = np.sqrt(means.var() + np.mean(deviations**2))
    known = ~np.isnan(prepared)
    counts = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, prepared - np.nansum(prepared, axis=0) / counts, 0)
    spreads = np.sqrt(np.sum(centred**2, axis=0) / counts) / usual
    large = values.max(axis=0) > HIGHEST_LOG
    if preparation.scale == "log":
        return large & (spreads > 5)
    logged = ~large & (values % 1 > 0).any(axis=0)
    if preparation.scale == "counts":
        return logged & (spreads < 0.75) | ((values < 0).mean(axis=0) > 0.001)
    return logged & (spreads < 0.6) & (len(means) >= MIN_GENES) & (means.std() > deviations.mean())
