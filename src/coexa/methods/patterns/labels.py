"""A short name for each pattern, such as "up in KO" or "peaks at 30"."""

from collections.abc import Sequence

import numpy as np

from coexa._arrays import Array
from coexa.derive.course import course
from coexa.model import Design, some
from coexa.model.levels import has_order

_SUDDEN = 2 / 3  # of its range: how much a pattern changes in one step, to be named after it
_PLATEAU = 0.2  # of its range: how near its peak a pattern must stay
_MAX_NAMED = 3


def pattern_labels(centres: Array, design: Design, samples: Sequence[str]) -> list[str]:
    """Name the rows of `centres` (patterns, conditions). A condition may go by its first sample."""
    first = np.unique(design.conditions, return_index=True)[1]
    given = [name for part in design.parts or [design] for name in part.condition_names]
    unnamed = [
        f"{samples[s]}'s group" if design.replicates[c] > 1 else samples[s]
        for c, s in enumerate(first)
    ]
    names = np.array(given if len(given) == len(first) else unnamed)
    if len(names) == 2:
        return [f"{'up' if after > before else 'down'} in {names[1]}" for before, after in centres]
    if len(design.times) and design.times.max() + 1 == len(names) and has_order(names):
        order = np.argsort(design.times[first])
        centres, names = centres[:, order], names[order]
        return _told_apart([_in_time(centre, names) for centre in centres], centres, names, "at")
    return _told_apart([_by_conditions(centre, names) for centre in centres], centres, names, "in")


def _told_apart(labels: list[str], centres: Array, names: Array, preposition: str) -> list[str]:
    """Where a pattern has the label of an earlier one, add where it differs most from that one."""
    distinct = []
    for label, centre in zip(labels, centres, strict=True):
        if (difference := centre - centres[labels.index(label)]).any():
            most = np.abs(difference).argmax()
            label += (
                f"; {'higher' if difference[most] > 0 else 'lower'} {preposition} {names[most]}"
            )
        distinct.append(label)
    return distinct


def _in_time(centre: Array, names: Array) -> str:
    label = str(course(centre[None], names)[0])
    if label in ("rises", "falls"):
        steps = np.diff(centre if label == "rises" else -centre) / np.ptp(centre)
        return f"{label} at {names[steps.argmax() + 1]}" if steps.max() > _SUDDEN else label
    verb = label.split()[0]
    height = centre if verb == "peaks" else -centre
    top = np.flatnonzero(height.max() - height < _PLATEAU * np.ptp(height))
    is_plateau = len(top) > 1 and np.ptp(top) + 1 == len(top)
    return f"{verb} from {names[top[0]]} to {names[top[-1]]}" if is_plateau else label


def _by_conditions(centre: Array, names: Array) -> str:
    """Cut the conditions into high and low, and name the side that is smaller or not the first."""
    order = np.argsort(centre)
    below = np.arange(1, len(centre))
    explained = np.cumsum(centre[order])[:-1] ** 2 / (below * below[::-1])
    high = centre > centre[order[explained.argmax()]]
    is_up = 2 * high.sum() < len(high) or (2 * high.sum() == len(high) and not high[0])
    side = high if is_up else ~high
    words = [name.split() for name in names]
    shared = [w for w in words[side.argmax()] if [w in own for own in words] == side.tolist()]
    return f"{'up' if is_up else 'down'} in {' '.join(shared) or some(names[side], _MAX_NAMED)}"
