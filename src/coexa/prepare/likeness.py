"""Whether new samples are like those that a preparation was fitted on."""

import numpy as np

from coexa._arrays import Array
from coexa.model import CoexaError, Expression, Note, Preparation, counted, some
from coexa.prepare.recognition import HIGHEST_LOG, KINDS, MIN_GENES

_MAX_SHIFT_IN_SDS = 4
"""A sample is unlike the fitted ones if its usual gene is this many SDs from their mean."""


def unusable_samples(
    preparation: Preparation, fitted: Array, new: Expression, prepared: Array
) -> tuple[Array, list[Note]]:
    """The samples that are empty or on another scale, as a mask, and notes on those and others.

    `fitted` has the analysed samples' prepared values. Each new sample is judged by itself. If
    none can be used, the file is refused.
    """
    known = np.isfinite(new.values)
    values = np.where(known, new.values, 0)
    empty = np.isnan(prepared).all(axis=0)
    if preparation.scale != "log":
        empty |= ~(values > 0).any(axis=0)
    distances = np.zeros(len(new.samples))
    scores = np.abs(prepared[:, ~empty].T - preparation.means) / preparation.deviations
    distances[~empty] = np.nanmedian(scores, axis=1) if len(scores) else 0
    other_scale = ~empty & _on_another_scale(preparation, fitted, values)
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
            ~other_scale & (distances > _MAX_SHIFT_IN_SDS),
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


def _on_another_scale(preparation: Preparation, fitted: Array, values: Array) -> Array:
    """Which samples are logged where the fitted ones were not, or the reverse, by size and sign."""
    means, deviations = preparation.means, preparation.deviations
    large, negative = values.max(axis=0) > HIGHEST_LOG, np.mean(values < 0, axis=0)
    if preparation.scale == "log":
        were_small = np.max(means + 4 * deviations) <= HIGHEST_LOG
        were_ratios = len(means) >= MIN_GENES and np.mean(means < deviations / 2) > 0.5
        were_ratios &= (np.mean(fitted <= 0, axis=0) > 0.05).all()
        all_positive = (negative == 0) & (np.mean(values > 0, axis=0) > 0.5)
        return (large & were_small) | (all_positive & were_ratios)
    were_large = means.max() > np.log2(4 * HIGHEST_LOG)
    were_positive = preparation.scale == "counts" or not preparation.transform.offset
    logged = ~large & (values % 1 > 0).any(axis=0)
    return (logged & were_large) | ((negative > 0.01) & were_positive)
