"""The steps of Hartigan and Wong's k-means. Points and centres are float32, their sums float64.

Joining a cluster of m points adds m/(m+1) of the squared distance to the sum of squares, and
leaving one takes m/(m−1) of it away.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel, reordering_kernel

# A centre seldom moves straight at a point, so a margin outlasts this many times its own length.
_PATIENCE = 5.0
_LEAST_GAIN = 1e-6  # relative; a smaller one may be rounding, and moves could then cycle


@reordering_kernel
def find_rivals(
    products: Array,
    norms: Array,
    centres: Array,
    sizes: Array,
    labels: Array,
    rivals: Array,
    margins: Array,
) -> None:
    """Find the other cluster that each point could join most cheaply, and how far it is from that.

    products: (k, n), centres times points. norms: (n,), squared. labels: (n,), −1 for none.
    Fills `rivals` (n,) and `margins` (n,), the root cost of joining less that of staying.
    """
    own = np.empty(len(labels), np.float32)
    for point in range(len(labels)):
        margins[point], own[point], rivals[point] = np.inf, 0, 0
    for index in range(len(centres)):
        cluster, size, norm = np.int32(index), sizes[index], np.float32(0)
        for column in range(centres.shape[1]):
            norm += centres[index, column] * centres[index, column]
        joining = np.float32(size / (size + 1))
        leaving = np.float32(size / (size - 1) if size > 1 else 0)
        for point in range(len(labels)):
            square = abs(norms[point] + norm - np.float32(2) * products[index, point])
            inside = labels[point] == cluster
            better = (joining * square < margins[point]) & (not inside)
            own[point] = leaving * square if inside else own[point]
            rivals[point] = cluster if better else rivals[point]
            margins[point] = joining * square if better else margins[point]
    for point in range(len(labels)):
        margins[point] = np.sqrt(margins[point]) - np.sqrt(own[point])


@kernel
def add_up(rows: Array, labels: Array, sums: Array, sizes: Array) -> None:
    """Add each of the `rows` (n, d) to its cluster's `sums` (k, d) and `sizes` (k,)."""
    for point in range(len(rows)):
        cluster = labels[point]
        sizes[cluster] += 1
        for column in range(rows.shape[1]):
            sums[cluster, column] += rows[point, column]


@reordering_kernel
def transfer(
    rows: Array,
    centres: Array,
    sums: Array,
    sizes: Array,
    labels: Array,
    rivals: Array,
    margins: Array,
    sweeps: int,
) -> int:
    """Move points to their rivals, one by one, where that lowers the sum of squares; count them.

    A point is looked at only once its two centres have travelled far enough to use up its margin.
    That can put a move off, but not lose it: the next call has fresh margins.
    """
    travelled = np.empty(len(centres), np.float64)
    for cluster in range(len(centres)):
        travelled[cluster] = 0
    moves = 0
    for _ in range(sweeps):
        before = moves
        for point in range(len(rows)):
            own, rival = labels[point], rivals[point]
            if _PATIENCE * margins[point] > travelled[own] + travelled[rival] or sizes[own] < 2:
                continue
            to_own = to_rival = np.float32(0)
            for column in range(rows.shape[1]):
                inside = rows[point, column] - centres[own, column]
                outside = rows[point, column] - centres[rival, column]
                to_own += inside * inside
                to_rival += outside * outside
            shrunk, grown = 1 / (sizes[own] - 1), 1 / (sizes[rival] + 1)
            staying, joining = np.sqrt(to_own * (1 + shrunk)), np.sqrt(to_rival * (1 - grown))
            if joining < staying * (1 - _LEAST_GAIN):
                for column in range(rows.shape[1]):
                    sums[own, column] -= rows[point, column]
                    centres[own, column] = sums[own, column] * shrunk
                for column in range(rows.shape[1]):
                    sums[rival, column] += rows[point, column]
                    centres[rival, column] = sums[rival, column] * grown
                sizes[own] -= 1
                sizes[rival] += 1
                travelled[own] += staying * shrunk
                travelled[rival] += joining * grown
                labels[point], rivals[point] = rival, own
                moves += 1
            margins[point] = (
                abs(joining - staying) + (travelled[own] + travelled[rival]) / _PATIENCE
            )
        if moves == before:
            break
    return moves
