"""Searches for the best exemplars of two groups."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel, reordering_kernel


@reordering_kernel
def best_pair_sum(columns: Array, first: int, last: int) -> float:
    """The largest Σ_i max(s(i,j), s(i,k)) over ``first ≤ j < last`` and ``j < k``, skipping −∞.

    columns: float64 (items, items), the transposed similarity.
    """
    best = -np.inf
    for k in range(first + 1, len(columns)):
        for j in range(first, min(k, last)):
            total = 0.0
            for i in range(len(columns)):
                nearer = columns[j, i] if columns[j, i] > columns[k, i] else columns[k, i]
                total += nearer if nearer > -np.inf else 0.0
            best = max(best, total)
    return best


@kernel
def best_partner(
    received: Array,
    sent: Array,
    own: Array,
    slots: Array,
    positions: Array,
    nodes: Array,
    sizes: Array,
    members: Array,
) -> tuple[float, int, int]:
    """The objective, slot and joint exemplar of a cluster's best merge with an older cluster.

    received, sent: float64 (items, slots), Σ s(i,e) and Σ s(e,i) over each slot's members i.
    own: float64 (items,), what each item receives from its own cluster.
    slots, positions: int64 (items,), each item's slot (−1 for none) and place among its members.
    nodes, sizes: int64 (slots,), each slot's node, which grows with time, and size (0 if vacant).
    members: int64, those of the cluster, in order. The slot is −1 if no cluster is older.
    """
    here = slots[members[0]]
    scores, exemplars = np.full(len(nodes), -np.inf), np.zeros(len(nodes), np.int64)
    for item in range(len(slots)):
        slot = slots[item]
        if slot >= 0 and nodes[slot] < nodes[here]:
            score = own[item] + received[item, here]
            earlier = score == scores[slot] and positions[item] < positions[exemplars[slot]]
            if score > scores[slot] or earlier:
                scores[slot], exemplars[slot] = score, item
    for item in members:
        base, from_slots = own[item], received[item]
        for slot in range(len(nodes)):
            score = base + from_slots[slot]
            exemplars[slot] = item if score > scores[slot] else exemplars[slot]
            scores[slot] = score if score > scores[slot] else scores[slot]
    best, partner = -np.inf, -1
    for slot in range(len(nodes)):
        if sizes[slot] and nodes[slot] < nodes[here]:
            to_slots = sent[exemplars[slot]]
            objective = (to_slots[slot] / sizes[slot] + to_slots[here] / sizes[here]) / 2
            if objective > best or (objective == best and nodes[slot] < nodes[partner]):
                best, partner = objective, slot
    return best, partner, exemplars[partner]
