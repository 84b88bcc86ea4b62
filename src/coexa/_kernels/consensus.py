"""How often repeated clusterings part two genes."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel

_DRAWN = 1 << 16  # one counter holds both: draws in its high half, matches in its low half


@kernel
def share_apart(first: Array, second: Array, shares: Array) -> None:
    """Fill `shares` (m, n) with the share of the runs that drew both genes and parted them.

    first, second: int32 (runs, m) and (runs, n), −1 where a run left the gene out; under 2¹⁵ runs.
    A pair that was never drawn counts as always apart.
    """
    counts = np.empty(second.shape[1], np.int32)
    for row in range(first.shape[1]):
        for column in range(len(counts)):
            counts[column] = 0
        for run in range(len(first)):
            label = first[run, row]
            if label >= 0:
                for column in range(len(counts)):
                    other = second[run, column]
                    counts[column] += _DRAWN * (other >= 0) + (other == label)
        for column in range(len(counts)):
            together, drawn = counts[column] % _DRAWN, counts[column] // _DRAWN
            shares[row, column] = 1 - np.float32(together) / np.float32(max(drawn, 1))
