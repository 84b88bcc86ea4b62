"""Online training of a self-organising map.

Units come in groups of as many as a vector holds, and each group's weights lie together. One
sweep of the weights both applies a gene's pull and measures the distances to the next gene.
"""

from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel
from coexa._kernels.lanes import WIDTH, load, repeated, store

SAMPLES_AT_ONCE = 4
_NO_UNIT = np.iinfo(np.int64).max  # above the key of any distance
_NEGLIGIBLE = 20  # a pull of exp(−20) is lost in single precision


@helper
def _square(weights: Array, at: int, pull: Any, old: np.float32, new: np.float32) -> Any:
    """Pull a group's weights for one sample towards `old`; their squared differences from `new`."""
    held = load(weights, at)
    moved = held + pull * (repeated(old) - held)
    store(weights, at, moved)
    return (moved - repeated(new)) * (moved - repeated(new))


@kernel
def present(
    profiles: Array,
    genes: Array,
    rates: Array,
    squared_radii: Array,
    gaussian: bool,
    positions: Array,
    weights: Array,
    scratch: Array,
    distance_bits: Array,
    winners: Array,
) -> None:
    """Pull the map towards each of `genes` in turn, and note in `winners` its nearest unit.

    profiles: float32 (n, samples), a multiple of `SAMPLES_AT_ONCE` wide.
    rates, squared_radii: float32, one per step. positions: float32 (2, units).
    weights: float32 (groups, samples, `WIDTH`).
    scratch: float32 (2, units), with zeros in its second row.
    distance_bits: its first row seen as int32, in which non-negative floats keep their order.
    """
    distances, pulls, xs, ys = scratch[0], scratch[1], positions[0], positions[1]
    units, samples, zero = len(pulls), weights.shape[1], np.float32(0)
    for step in range(len(genes) + 1):  # the extra sweep applies the last pull
        old = profiles[genes[step - (step > 0)]]
        new = profiles[genes[step - (step == len(genes))]]
        for first in range(0, units, WIDTH):
            pull = load(pulls, first)
            a = b = c = d = repeated(zero)  # four sums, so that none waits for its last term
            for four in range(samples // SAMPLES_AT_ONCE):
                j = four * SAMPLES_AT_ONCE
                at = first * samples + j * WIDTH
                a = a + _square(weights, at, pull, old[j], new[j])
                b = b + _square(weights, at + WIDTH, pull, old[j + 1], new[j + 1])
                c = c + _square(weights, at + 2 * WIDTH, pull, old[j + 2], new[j + 2])
                d = d + _square(weights, at + 3 * WIDTH, pull, old[j + 3], new[j + 3])
            store(distances, first, (a + b) + (c + d))
        if step == len(genes):
            break
        nearest = np.int64(_NO_UNIT)
        for unit in range(units):  # one integer minimum finds the least distance and its unit
            key = np.int64(distance_bits[unit]) << 32 | unit
            nearest = key if key < nearest else nearest
        winners[step] = winner = nearest & 0xFFFFFFFF
        x, y, rate, reach = xs[winner], ys[winner], rates[step], squared_radii[step]
        for unit in range(units):
            across, down = xs[unit] - x, ys[unit] - y
            distances[unit] = apart = across * across + down * down
            pulls[unit] = rate if apart <= reach else zero
        if gaussian:
            for unit in range(units):
                exponent = distances[unit] / (reach + reach)
                pulls[unit] = rate * np.exp(-exponent) if exponent < _NEGLIGIBLE else zero
