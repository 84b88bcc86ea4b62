"""Agglomeration over a square matrix that is only ever read, and only along its rows.

Writing a merged cluster's column would miss the cache once for each row. Instead a row replays the
merges that it has missed when it is next needed, and only rows in use have a working copy.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel

COMPLETE, AVERAGE, MCQUITTY, WARD = range(4)
_GONE = np.float32(np.inf)
_STRIDE = 64


@helper
def _update(rule: int, to_a: float, to_b: float, step: Array, size: float) -> float:
    """Lance-Williams: the distance from a cluster of this size to the union made at a step."""
    size_a, size_b, height, weight = step[0], step[1], step[2], step[3]
    if rule == COMPLETE:
        return to_a if to_a > to_b else to_b
    if rule == WARD:
        total = (size_a + size) * to_a + (size_b + size) * to_b - size * height
        return total / (size_a + size_b + size)
    return (np.float32(1) - weight) * to_a + weight * to_b


@helper
def _least(row: Array) -> int:
    """The first position of the minimum. A test that vectorises rules out most strides."""
    best, least = 0, _GONE
    for start in range(0, len(row), _STRIDE):
        stride, lower = row[start : start + _STRIDE], False
        for position in range(len(stride)):
            lower |= stride[position] < least
        if lower:
            for position in range(len(stride)):
                if stride[position] < least:
                    best, least = start + position, stride[position]
    return best


@kernel
def agglomerate(
    source: Array,
    offset: np.float32,
    scale: np.float32,
    squared: bool,
    rule: int,
    rows: Array,
    sizes: Array,
    pairs: Array,
    steps: Array,
    books: Array,
    state: Array,
    limit: int,
) -> None:
    """Merge along a nearest-neighbour chain until `limit` merges have been made.

    source: float32 (n, n), symmetric, finite; distance is offset + scale × source, or its square.
    rows: float32 (n, n) scratch, touched from the top as needed. sizes: float32 (n,), from 1.
    pairs: uint32 (n − 1, 2), kept and absorbed. steps: float32 (n − 1, 4): both sizes, the height
    and the absorbed cluster's weight. books: int64 (4, n): each cluster's place in `rows` (or −1),
    the merges that it has seen, the free places, and the chain.
    state: int64 (3,): merges made, places taken and chain length; zero at first.
    """
    places, current, free, chain = books[0], books[1], books[2], books[3]
    count, taken, depth = state[0], state[1], state[2]
    while count < limit:
        if not depth:
            chain[0], depth = pairs[count - 1, 0] if count else 0, 1
        a, b = chain[depth - 1], chain[depth - 2 if depth > 1 else 0]
        for cluster in (a, b):
            if places[cluster] < 0:
                places[cluster] = free[taken]
                taken += 1
                row, given = rows[places[cluster]], source[cluster]
                for other in range(len(row)):
                    distance = offset + scale * given[other]
                    row[other] = distance * distance if squared else distance
                row[cluster] = _GONE
            row, size = rows[places[cluster]], sizes[cluster]
            for missed in range(current[cluster], count):
                kept, absorbed = pairs[missed, 0], pairs[missed, 1]
                row[kept] = _update(rule, row[kept], row[absorbed], steps[missed], size)
                row[absorbed] = _GONE
            current[cluster] = count

        row, partner = rows[places[a]], rows[places[b]]
        nearest = _least(row)
        onward = row[nearest] < row[b]
        for link in range(depth):  # rounding can lead a chain back into itself
            onward &= chain[link] != nearest
        if onward:
            chain[depth] = nearest
            depth += 1
            continue

        pairs[count, 0], pairs[count, 1] = a, b
        steps[count, 0], steps[count, 1], steps[count, 2] = sizes[a], sizes[b], row[b]
        steps[count, 3] = 0.5 if rule == MCQUITTY else sizes[b] / (sizes[a] + sizes[b])
        step = steps[count]
        for other in range(len(row)):
            row[other] = _update(rule, row[other], partner[other], step, sizes[other])
        row[a] = row[b] = _GONE
        sizes[a] += sizes[b]
        count, taken, depth = count + 1, taken - 1, depth - 2
        current[a], free[taken] = count, places[b]
    state[0], state[1], state[2] = count, taken, depth


@kernel
def span(
    source: Array,
    offset: np.float32,
    scale: np.float32,
    reach: Array,
    order: Array,
    gaps: Array,
    first: int,
    stop: int,
) -> None:
    """Take steps `first` to `stop` of Prim's algorithm, over distances as in `agglomerate`.

    reach: float32 (n,), each leaf's distance from the tree: ∞ at first, and NaN once inside.
    order: int64 (n,), the leaves as they join, from 0. gaps: float32 (n − 1,), their distances.
    """
    for step in range(first, stop):
        given, reach[order[step]] = source[order[step]], np.nan
        for other in range(len(reach)):
            distance = offset + scale * given[other]
            reach[other] = distance if distance < reach[other] else reach[other]
        order[step + 1] = nearest = _least(reach)
        gaps[step] = reach[nearest]
