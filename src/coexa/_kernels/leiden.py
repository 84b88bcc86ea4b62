"""The steps of the Leiden algorithm: local moves, which serve refinement too, and aggregation.

Graphs and labels are uint32, which spares the loops a check for negative indices.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel

LABEL, BOUND, QUEUE, QUEUED, MET = range(5)


@kernel
def move_nodes(
    offsets: Array,
    adjacent: Array,
    weights: Array,
    strengths: Array,
    resolution: float,
    refining: bool,
    nodes: Array,
    totals: Array,
    pull: Array,
    head: int,
    length: int,
    allowance: int,
) -> tuple[int, int]:
    """Go on moving queued nodes to the communities that gain most; return `head` and `length`.

    A move queues the node's neighbours again. When `refining`, it does not; only a node that is
    still alone moves, and only to a community within its `BOUND`.

    offsets, adjacent, weights: the graph. strengths: float64 (n,), each node's summed weights.
    The weights sum to 1. nodes: uint32 (5, n + 1).
    totals: float64 (2n,), each community's strength. pull: float64 (2n,), zero, and left so.
    """
    n = len(strengths)
    labels, bounds, met = nodes[LABEL], nodes[BOUND], nodes[MET]
    queue, queued = nodes[QUEUE], nodes[QUEUED]
    while length > 0 and allowance > 0:
        node = queue[head]
        head, length, queued[node] = head + 1 if head < n else 0, length - 1, 0
        home, strength, bound = labels[node], strengths[node], bounds[node]
        if refining and totals[home] > strength:
            continue
        edges, n_met = range(offsets[node], offsets[node + 1]), np.uint64(0)
        for edge in edges:
            other = adjacent[edge]
            label = met[n_met] = labels[other]
            counts = (other != node) & (bounds[other] == bound)
            n_met += np.uint64(counts & (pull[label] == 0))
            pull[label] += weights[edge] * counts
        allowance -= 8 * (np.int64(offsets[node + 1]) - offsets[node] + 4)

        totals[home] -= strength
        # The margin keeps rounding from moving a node back and forth for ever.
        best, most = home, pull[home] - strength * (resolution * totals[home] - 1e-10)
        if most < 0 and totals[n + node] < 1e-10 * strength:
            best, most = np.uint32(n + node), 0.0  # a community of its own
        for i in range(n_met):
            label = met[i]
            gain, pull[label] = pull[label] - strength * resolution * totals[label], 0
            best, most = label if gain > most else best, max(gain, most)
        totals[best] += strength
        labels[node] = best
        if best != home and not refining:
            for edge in edges:
                other, tail = adjacent[edge], head + length
                wanted = (queued[other] == 0) & (labels[other] != best)
                queue[tail - (n + 1) * (tail > n)] = other  # kept only if wanted: no branch
                queued[other] |= wanted
                length += wanted
    return head, length


@kernel
def merge_nodes(
    offsets: Array,
    adjacent: Array,
    weights: Array,
    groups: Array,
    members: Array,
    places: Array,
    new_offsets: Array,
    new_adjacent: Array,
    new_weights: Array,
) -> None:
    """Write the graph with one node per group, summing the weights of parallel edges.

    groups: uint32 (n,), each node's. members: int64 (n,), the nodes by group.
    places: int64 (groups,), −1. The new graph starts as zeros, with room for every edge.
    """
    count = 0
    for node in members:
        start = new_offsets[groups[node]]
        for edge in range(offsets[node], offsets[node + 1]):
            other = groups[adjacent[edge]]
            is_new = places[other] < start
            place = places[other] = count if is_new else places[other]
            new_adjacent[np.uint64(place)] = other
            new_weights[np.uint64(place)] += weights[edge]
            count += is_new
        new_offsets[groups[node] + 1] = count
