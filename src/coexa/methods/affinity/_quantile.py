"""The exact quantile of more values than can be held."""

from collections.abc import Callable
from functools import partial

import numpy as np

from coexa._arrays import Array

_Window = tuple[int, Array, Array]


def streamed_quantile(
    over_bands: Callable[[Callable[[Array], _Window]], list[_Window]],
    sample: Array,
    count: int,
    share: float,
) -> float:
    """The linearly interpolated quantile of `count` finite values, or 0 if there are none.

    `over_bands` applies a function to every band of the values, among which −∞ is padding. Their
    sorted `sample` brackets the answer, so that one pass nearly always finds it.
    """
    if not count:
        return 0.0
    position = share * (count - 1)
    bounds = np.concatenate([[-np.inf], sample, [np.inf]])
    centre, margin = round(share * len(sample)), 2 + 2 * round(len(sample) ** 0.5)
    while True:
        low, high = bounds[np.clip([centre - margin, centre + margin], 0, len(bounds) - 1)].tolist()
        higher, values, repeats = zip(*over_bands(partial(_window, low, high)), strict=True)
        inside = np.concatenate(values)
        order = np.argsort(inside)
        ends = np.cumsum(np.append(0, np.concatenate(repeats)[order]))
        ends += count - sum(higher) - ends[-1]
        if ends[0] <= position <= ends[-1] - 1:
            ranks = np.floor(position), np.ceil(position)
            below, above = inside[order[np.searchsorted(ends, ranks, "right") - 1]].tolist()
            return below + (above - below) * (position % 1)
        margin *= 4


def _window(low: float, high: float, band: Array) -> _Window:
    """How many values exceed `high`; the finite ones from `low` to it, and how often each is."""
    higher = band > high
    reached = band >= max(low, float(np.finfo(band.dtype).min))
    values, repeats = np.unique(band[reached ^ higher], return_counts=True)
    return int(np.count_nonzero(higher)), values, repeats
