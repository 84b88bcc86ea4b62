"""Partitioning around medoids, with the cost of every possible exchange kept up to date."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel


@kernel
def advance(
    distances: Array,
    medoids: Array,
    count: int,
    steps: int,
    labels: Array,
    reach: Array,
    costs: Array,
) -> tuple[int, bool]:
    """Take up to `steps` steps of PAM: add the best medoid, or once there are k, swap the best.

    Putting gene c in slot m leaves a total distance of ``costs[-1, c] + costs[m, c]``. Each gene
    adds a row of terms to these sums that depends only on its two nearest medoids, so a step
    revisits just the genes for which those changed. Ties go to the lowest slot, then gene.

    distances: symmetric float32 (n, n) with a zero diagonal. medoids: int32 (k,), of which the
    first `count` are in use. The rest is state that starts as zeros. labels: int32 (n,), each
    gene's nearest slot. reach: float32 (2, n), its two least distances. costs: float64 (over k, n).

    Returns the new count, and whether no step lowers the total any further.
    """
    k, n, kept = len(medoids), len(distances), costs[-1]
    gone = best = 0
    for step in range(steps):
        total = np.float64(0)
        for gene in range(n):
            if step == 0 or _lower(distances[gone, gene], distances[best, gene]) <= reach[1, gene]:
                _reassign(distances, gene, medoids, count, labels, reach, costs)
            total += reach[0, gene]
        chosen, lowest = -1, total * (1 - 1e-12)  # the margin keeps rounding from making a cycle
        for slot in range(count if count < k else 0, count + 1 if count < k else k):
            better = 0
            for gene in range(n):  # unlike the search below, this vectorises
                better += kept[gene] + costs[slot, gene] < lowest
            for gene in range(n if better else 0):
                if kept[gene] + costs[slot, gene] < lowest:
                    chosen, best, lowest = slot, gene, kept[gene] + costs[slot, gene]
        if chosen < 0 or total == 0:
            return count, True
        gone = medoids[chosen] if count == k else best
        medoids[chosen] = best
        count += count < k
    return count, False


@helper
def _lower(a: np.float32, b: np.float32) -> np.float32:
    return a if a < b else b


@helper
def _reassign(
    distances: Array,
    gene: int,
    medoids: Array,
    count: int,
    labels: Array,
    reach: Array,
    costs: Array,
) -> None:
    """Find a gene's two nearest medoids, and replace its terms in `costs` if they are new."""
    row, label = distances[gene], 0
    first = second = np.float32(np.inf)
    for slot in range(count):
        distance = distances[medoids[slot], gene]  # these rows are in the cache
        label = slot if distance < first else label
        second = _lower(second, first if distance < first else distance)
        first = _lower(first, distance)
    old_first, old_second = reach[0, gene], reach[1, gene]
    kept, left, joined = costs[-1], costs[labels[gene]], costs[label]
    if label != labels[gene]:
        for other in range(len(row)):
            before = np.float64(_lower(row[other], old_first))
            after = np.float64(_lower(row[other], first))
            kept[other] += after - before
            left[other] -= _lower(row[other], old_second) - before
            joined[other] += _lower(row[other], second) - after
    elif first != old_first:
        for other in range(len(row)):
            change = np.float64(_lower(row[other], first)) - _lower(row[other], old_first)
            kept[other] += change
            joined[other] += _lower(row[other], second) - change - _lower(row[other], old_second)
    elif second != old_second:
        for other in range(len(row)):
            joined[other] += np.float64(_lower(row[other], second)) - _lower(row[other], old_second)
    labels[gene], reach[0, gene], reach[1, gene] = label, first, second
