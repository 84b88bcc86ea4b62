"""The minimum cut of a dense graph, within a budget."""

import numpy as np

from coexa._arrays import Array
from coexa.methods._budget import Budget


def minimum_cut(weights: Array, budget: Budget) -> Array:
    """One side of a minimum cut, as a mask. Overwrites the non-negative float32 `weights`.

    This is the algorithm of Stoer and Wagner with the contractions of Nagamochi and Ibaraki. In a
    maximum-adjacency order, no cut lighter than a vertex's attachment parts it from the vertex
    before. So a phase merges every such pair that the best cut so far rules out, not just the last.
    """
    from coexa._kernels.click import order_by_attachment

    m = len(weights)
    degrees = weights.sum(axis=1, dtype=np.float64)
    leaders = np.arange(m, dtype=np.uint32)
    lightest, side = degrees.min(), leaders == degrees.argmin()
    # Then any k ≤ m / 2 vertices send out at least k·(lightest − (k − 1)·max) ≥ lightest. Nearly
    # equal weights are caught here, and would otherwise merge only one pair a phase.
    if lightest >= m // 2 * float(weights.max()):
        return side
    order = leaders.copy()
    while len(order) > 1:
        totals, joins = np.zeros(m), np.empty(len(order))
        for part in budget.bands(len(order), m):
            order_by_attachment(weights, leaders, order, totals, joins, part.start, part.stop)
        if joins[-1] < lightest:
            lightest, side = joins[-1], leaders == order[-1]
        merges = joins >= lightest
        merges[0] = False
        renamed = np.empty(m, np.uint32)
        renamed[order] = order[~merges][np.cumsum(~merges) - 1]
        for vertex in order[merges]:
            weights[renamed[vertex]] += weights[vertex]
        leaders, order = renamed[leaders], order[~merges]
    return side
