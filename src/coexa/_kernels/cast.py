"""The two phases of CAST."""

from coexa._arrays import Array
from coexa._kernels.jit import kernel


@kernel
def move_genes(
    similarity: Array,
    absent: float,
    own: float,
    threshold: float,
    free: Array,
    affinity: Array,
    inside: Array,
    size: int,
    sign: int,
    limit: int,
) -> int:
    """Add genes to a cluster (`sign` 1) or release them (−1), and return its new size.

    It stops after `limit` moves, or when no gene qualifies. The last member always stays.

    similarity: float32 (n, n). absent: what −∞ counts as. own: a gene's similarity to itself.
    free: uint32, ascending. affinity: float64, each free gene's total similarity to the members
    other than itself. inside: bool, which of them are the `size` members.
    """
    releasing = sign < 0
    for _ in range(limit):
        chosen, best = -1, 0.0
        for i in range(len(free)):
            if inside[i] == releasing and (chosen < 0 or sign * affinity[i] > best):
                chosen, best = i, sign * affinity[i]
        if chosen < 0:
            break
        before = affinity[chosen]
        if releasing:
            if size == 1 or before + own >= threshold * size:
                break
        elif before < threshold * size:
            break
        row = similarity[free[chosen]]
        for i in range(len(free)):
            value = row[free[i]]
            affinity[i] += sign * (value if value > absent else absent)
        affinity[chosen], inside[chosen] = before, not releasing
        size += sign
    return size
