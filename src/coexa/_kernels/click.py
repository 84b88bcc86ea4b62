"""Walks over CLICK's complete graph, whose weights are computed from the similarities as needed.

Each takes a range of steps, so that the caller can bound the work of a call.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel

Curve = tuple[float, float, float, float, float, float]
"""Weight as a function of similarity s: a·s² + b·s + c, with s clipped to low..high, and at least
`least`; held as (a, b, c, low, high, least)."""


@helper
def _weight(curve: Curve, similarity: float) -> np.float32:
    a, b, c, low, high, least = curve
    s = min(max(np.float64(similarity), low), high)
    return np.float32(max((a * s + b) * s + c, least))


@kernel
def weigh(similarity: Array, curve: Curve, rows: Array, columns: Array, out: Array) -> None:
    """Fill float32 `out` with the weights between two uint32 lists of genes; a loop weighs 0."""
    for i in range(len(rows)):
        gene, row, weights = rows[i], similarity[rows[i]], out[i]
        for j in range(len(columns)):
            weights[j] = row[columns[j]]
        for j in range(len(columns)):
            weight = _weight(curve, weights[j])
            weights[j] = np.float32(0) if columns[j] == gene else weight


@kernel
def spread(
    similarity: Array,
    threshold: float,
    genes: Array,
    opens: Array,
    reached: int,
    start: int,
    stop: int,
) -> int:
    """Continue a breadth-first search that reorders `genes` by component; return `reached`.

    The first `reached` genes have been found, and the first `start` expanded. `opens` marks the
    first gene of each component.
    """
    for head in range(start, stop):
        if head == reached:
            opens[head] = True
            reached += 1
        row = similarity[genes[head]]
        for i in range(reached, len(genes)):
            if row[genes[i]] > threshold:
                genes[i], genes[reached] = genes[reached], genes[i]
                reached += 1
    return reached


@kernel
def peel(similarity: Array, curve: Curve, genes: Array, totals: Array, steps: int) -> int:
    """Remove the gene of least total weight while that is not positive; return how many are left.

    Those left stay in order at the front of `genes`, and float64 `totals` follows them.
    """
    count, row = len(genes), np.empty(len(genes), np.float32)
    for _ in range(min(steps, count)):
        weakest, least = 0, np.inf
        for i in range(count):
            if totals[i] < least:
                weakest, least = i, totals[i]
        if least > 0 and count > 1:
            break
        similarities = similarity[genes[weakest]]
        count -= 1
        later_genes, later_totals = genes[weakest:], totals[weakest:]
        for i in range(count - weakest):
            later_genes[i], later_totals[i] = later_genes[i + 1], later_totals[i + 1]
        for i in range(count):
            row[i] = similarities[genes[i]]
        for i in range(count):
            totals[i] -= _weight(curve, row[i])
    return count


@kernel
def order_by_attachment(
    weights: Array, leaders: Array, order: Array, totals: Array, joins: Array, start: int, stop: int
) -> None:
    """Continue to put merged vertices in `order`: next is the one most attached to those before.

    weights: float32 (m, m); a merged vertex has its leader's row, and all its members' columns.
    leaders: each column's leader. totals: float64, by leader, the weight to those ordered so far.
    joins: float64, receives that weight for each vertex of `order` as it is chosen.
    """
    for step in range(start, stop):
        best, most = step, -1.0
        for i in range(step, len(order)):
            if totals[order[i]] > most:
                best, most = i, totals[order[i]]
        order[step], order[best], joins[step] = order[best], order[step], most
        row = weights[order[step]]
        for column in range(len(row)):
            totals[leaders[column]] += row[column]
