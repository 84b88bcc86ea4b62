"""Online training of a self-organising map.

Units lie along the rows of the weights, so every loop runs over all of them and vectorises. One
sweep of the weights both applies a gene's pull and measures the distances to the next gene.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import reordering_kernel

SAMPLES_AT_ONCE = 4
UNITS_AT_ONCE = 16
_NO_UNIT = np.iinfo(np.int64).max  # above the key of any distance
_NEGLIGIBLE = 20  # a pull of exp(−20) is lost in single precision


@reordering_kernel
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
    weights: float32 (samples, units). scratch: float32 (2, units), with zeros in its second row.
    distance_bits: its first row seen as int32, in which non-negative floats keep their order.
    """
    distances, pulls, xs, ys = scratch[0], scratch[1], positions[0], positions[1]
    units, zero = len(pulls), np.float32(0)
    for step in range(len(genes) + 1):  # the extra sweep applies the last pull
        old, new = genes[step - (step > 0)], genes[step - (step == len(genes))]
        for unit in range(units):
            distances[unit] = zero
        for j in range(0, len(weights), SAMPLES_AT_ONCE):
            old0, old1 = profiles[old, j], profiles[old, j + 1]
            old2, old3 = profiles[old, j + 2], profiles[old, j + 3]
            new0, new1 = profiles[new, j], profiles[new, j + 1]
            new2, new3 = profiles[new, j + 2], profiles[new, j + 3]
            for unit in range(units):
                pull, a, b = pulls[unit], weights[j, unit], weights[j + 1, unit]
                c, d = weights[j + 2, unit], weights[j + 3, unit]
                weights[j, unit] = a = a + pull * (old0 - a)
                weights[j + 1, unit] = b = b + pull * (old1 - b)
                weights[j + 2, unit] = c = c + pull * (old2 - c)
                weights[j + 3, unit] = d = d + pull * (old3 - d)
                a, b, c, d = a - new0, b - new1, c - new2, d - new3
                distances[unit] += a * a + b * b + c * c + d * d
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
