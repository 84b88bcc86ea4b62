"""The steps of the Leiden algorithm: local moves, which serve refinement too, and aggregation."""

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
    The weights sum to 1. nodes: int32 (5, n + 1).
    totals: float64 (2n,), each community's strength. pull: float64 (2n,), zero, and left so.
    """
    n = len(strengths)
    while length > 0 and allowance > 0:
        node = nodes[QUEUE, head]
        head, length, nodes[QUEUED, node] = (head + 1) % n, length - 1, 0
        home, strength, bound = nodes[LABEL, node], strengths[node], nodes[BOUND, node]
        if refining and totals[home] > strength:
            continue
        n_met = 0
        for edge in range(offsets[node], offsets[node + 1]):
            other = adjacent[edge]
            label = nodes[MET, n_met] = nodes[LABEL, other]
            counts = (other != node) & (nodes[BOUND, other] == bound)
            n_met += counts & (pull[label] == 0)
            pull[label] += weights[edge] * counts
        allowance -= 8 * (offsets[node + 1] - offsets[node] + 4)

        totals[home] -= strength
        # The margin keeps rounding from moving a node back and forth for ever.
        best, most = home, pull[home] - strength * (resolution * totals[home] - 1e-10)
        if most < 0 and totals[n + node] < 1e-10 * strength:
            best, most = n + node, 0.0  # a community of its own
        for i in range(n_met):
            label = nodes[MET, i]
            gain, pull[label] = pull[label] - strength * resolution * totals[label], 0
            if gain > most:
                best, most = label, gain
        totals[best] += strength
        nodes[LABEL, node] = best
        if best != home and not refining:
            for edge in range(offsets[node], offsets[node + 1]):
                other = adjacent[edge]
                if not nodes[QUEUED, other] and nodes[LABEL, other] != best:
                    nodes[QUEUE, (head + length) % n], nodes[QUEUED, other] = other, 1
                    length += 1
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

    groups: int64 (n,), each node's. members: int64 (n,), the nodes by group.
    places: int64 (groups,), −1. The new graph starts as zeros, with room for every edge.
    """
    count = 0
    for node in members:
        start = new_offsets[groups[node]]
        for edge in range(offsets[node], offsets[node + 1]):
            other = groups[adjacent[edge]]
            is_new = places[other] < start
            place = places[other] = count if is_new else places[other]
            new_adjacent[place] = other
            new_weights[place] += weights[edge]
            count += is_new
        new_offsets[groups[node] + 1] = count
