"""Ward merges from short lists of candidate neighbours.

Each cluster lists its nearest others, and its `bound` is a cost that no unlisted cluster can beat.
Merging two mutual nearest neighbours never brings them closer to a third, so listed costs and
bounds stay valid as lower limits, and most merges are proved without another search.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel, reordering_kernel

Arrays = tuple[Array, ...]

FREE, CHAINED, STUCK = 0, 1, 2


@reordering_kernel
def _cost(centroids: Array, sizes: Array, a: int, b: int) -> float:
    total = 0.0
    for sample in range(centroids.shape[1]):
        difference = centroids[a, sample] - centroids[b, sample]
        total += difference * difference
    return 2 * total * (sizes[a] * sizes[b] / (sizes[a] + sizes[b]))


@helper
def _root(parents: Array, cluster: int) -> int:
    while parents[cluster] != cluster:
        parents[cluster] = parents[parents[cluster]]
        cluster = parents[cluster]
    return cluster


@helper
def _nearest(a: int, clusters: Arrays, lists: Arrays) -> tuple[float, int]:
    """The cost of joining the nearest cluster, and that; or a lower limit and −1 if unproven."""
    centroids, sizes, parents = clusters
    candidates, costs, bounds, priced_at = lists
    while True:
        best, least = 0, np.inf
        for slot in range(costs.shape[1]):
            if costs[a, slot] < least:
                best, least = slot, costs[a, slot]
        if least == np.inf or least > bounds[a]:
            return bounds[a], -1
        other = _root(parents, candidates[a, best])
        if priced_at[a, best] == sizes[other]:
            return least, other
        for slot in range(costs.shape[1]):
            if candidates[a, slot] == other:
                costs[a, slot] = np.inf
        costs[a, best] = _cost(centroids, sizes, a, other)
        candidates[a, best], priced_at[a, best] = other, sizes[other]


@helper
def _absorb(a: int, b: int, cost: float, clusters: Arrays, lists: Arrays, seen: Array) -> None:
    """Merge `b` into `a`, which keeps the best of both lists."""
    centroids, sizes, parents = clusters
    candidates, costs, bounds, priced_at = lists
    size = sizes[a] + sizes[b]
    # The Lance-Williams update is monotone in the third cluster's size, so an extreme is least.
    bound = ((sizes[a] + 1) * bounds[a] + (sizes[b] + 1) * bounds[b] - cost) / (size + 1)
    if bounds[a] + bounds[b] - cost < bound:
        bound = bounds[a] + bounds[b] - cost
    weight = sizes[b] / size
    for sample in range(centroids.shape[1]):
        centroids[a, sample] += weight * (centroids[b, sample] - centroids[a, sample])
    sizes[a], parents[b], seen[a] = size, a, b
    for owner in (a, b):
        for slot in range(costs.shape[1]):
            old, costs[owner, slot] = costs[owner, slot], np.inf
            other = _root(parents, candidates[owner, slot])
            if old == np.inf or old > bounds[owner] or seen[other] == b:
                continue
            seen[other], new, place = b, _cost(centroids, sizes, a, other), slot
            if owner == b:
                for rival in range(costs.shape[1]):
                    if costs[a, rival] > costs[a, place]:
                        place = rival
            dropped = new if new > costs[a, place] else costs[a, place]
            bound = dropped if dropped < bound else bound
            if new < costs[a, place]:
                candidates[a, place], costs[a, place] = other, new
                priced_at[a, place] = sizes[other]
    bounds[a] = bound


@kernel
def merge_proven(
    clusters: Arrays, lists: Arrays, walk: Arrays, merges: Array, count: int, limit: int
) -> int:
    """Follow nearest-neighbour chains, and merge the pairs that the lists prove to be mutual.

    clusters: centroids (n, d) and sizes, float64; parents, int64, the cluster that each has joined.
    lists: candidates, int64 (n, width); their costs; bounds (n,); and the size that each candidate
    had when its cost was exact, or 0. walk: int64 (n,) scratch: states, chain and marks (−1).
    merges: float64 rows of kept, absorbed, cost and size; filled from `count` up to `limit`.
    Returns the new count, which is below `limit` once nothing more can be proved.
    """
    sizes, parents = clusters[1], clusters[2]
    states, chain, seen = walk
    for start in range(len(sizes)):
        chain[0], depth = start, np.int64(states[start] != STUCK)
        while depth:
            a = chain[depth - 1]
            if parents[a] != a:
                depth -= 1
                continue
            states[a] = CHAINED
            cost, b = _nearest(a, clusters, lists)
            onward, c = _nearest(b, clusters, lists) if b >= 0 else (-np.inf, -1)
            if cost <= onward or (c >= 0 and states[b] == CHAINED):
                _absorb(a, b, cost, clusters, lists, seen)
                merges[count, 0], merges[count, 1] = a, b
                merges[count, 2], merges[count, 3] = cost, sizes[a]
                count += 1
                if depth > 1:  # costs must fall along the chain; the union's own turn is to come
                    states[a], depth = FREE, depth - 1
                if count == limit:
                    for link in range(depth):
                        states[chain[link]] = FREE
                    return count
            elif c >= 0 and states[b] == FREE:
                chain[depth] = b
                depth += 1
            else:
                states[a] = STUCK
                depth -= 1
    return count
