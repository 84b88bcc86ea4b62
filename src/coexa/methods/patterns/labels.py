"""A short name for each pattern, such as "up in KO" or "peaks at 30"."""

from collections.abc import Sequence

import numpy as np

from coexa._arrays import Array
from coexa.derive.course import course
from coexa.model import Design, some
from coexa.model.levels import has_order

_EARLY, _LATE = 0.7, 0.3  # the mean share of its whole change that a pattern has made on the way
_PLATEAU = 0.2  # of its range: how near its peak a pattern must stay
_MAX_NAMED = 3


def pattern_labels(centres: Array, design: Design, samples: Sequence[str]) -> list[str]:
    """Name the rows of `centres` (patterns, conditions). A condition may go by its first sample."""
    first = np.unique(design.conditions, return_index=True)[1]
    given = [name for part in design.parts or [design] for name in part.condition_names]
    names = np.array(given if len(given) == len(first) else [samples[sample] for sample in first])
    if len(names) == 2:
        return [f"{'up' if after > before else 'down'} in {names[1]}" for before, after in centres]
    if len(design.times) and design.times.max() + 1 == len(names) and has_order(names):
        order = np.argsort(design.times[first])
        centres, names = centres[:, order], names[order]
        labels = [_in_time(centre, names) for centre in centres]
    else:
        labels = [_by_conditions(centre, names) for centre in centres]
    return _told_apart(labels, centres, names)


def _told_apart(labels: list[str], centres: Array, names: Array) -> list[str]:
    """Where patterns share a label, add the condition in which each is most above the others."""
    distinct = []
    for label, centre in zip(labels, centres, strict=True):
        alike = centres[np.array(labels) == label]
        above = names[np.argmax(centre - alike.mean(axis=0))]
        distinct.append(label if len(alike) == 1 else f"{label}; higher in {above}")
    return distinct


def _in_time(centre: Array, names: Array) -> str:
    label = str(course(centre[None], names)[0])
    if label in ("rises", "falls"):
        made = np.mean(centre[1:-1] - centre[0]) / (centre[-1] - centre[0])
        return label + (" early" if made > _EARLY else " late" if made < _LATE else "")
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
