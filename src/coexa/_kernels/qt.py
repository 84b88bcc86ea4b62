"""Grow QT candidates.

A gene's key is its least similarity to the members so far. Keys are held as 16-bit levels, which
vectorise well. Levels keep the order of the similarities, so those themselves are read only to
settle a tie for the best level, or with the threshold.
"""

from typing import Any, NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel

MARK_EVERY = 8
"""A growing set is looked up among the earlier ones whenever its size is a multiple of this."""

_READS_PER_CALL = 1 << 30
_LEVELS_PER_SIMILARITY = 32  # the cost of a scattered read, against a vectorised one


class Pool(NamedTuple):
    """The genes that a candidate can take: all the free ones, and some that no longer are.

    Attributes
    ----------
    genes
        int64, ascending. The other arrays follow its order; a position in it is a *place*.
    levels
        uint16 (places, places), with a zero diagonal.
    keys
        uint16: the highest level for a free gene, and 0 for another.
    """

    genes: Array
    levels: Array
    keys: Array


class Candidates(NamedTuple):
    """What is known of the candidate that each gene starts.

    Attributes
    ----------
    bounds, finished
        int64 and bool: the most genes that it can have, and whether that is its size.
    ceilings
        uint16 (starts, genes): its bound just before it took each gene; 0 for those not taken.
    tags
        A random int64 per gene. The XOR of a set's tags is its *mark*.
    visited
        int64 (a power of two, 2): a hash table of marks, and the start that passed through each.
    """

    bounds: Array
    finished: Array
    ceilings: Array
    tags: Array
    visited: Array


class Scratch(NamedTuple):
    """Working arrays, as long as the pool; all uint16 but the last.

    `places` counts from 0. `weakest` is a gene's least float32 similarity to the first `seen` of
    the `members`.
    """

    keys: Array
    places: Array
    members: Array
    seen: Array
    weakest: Array


@helper
def _admit(keys: Array, row: Array, places: Array, floor: int) -> tuple[Any, ...]:
    """Lower the keys to a new member's row.

    Returns the best key, its first and last place, and how many keys reach `floor`.
    """
    zero, nowhere, least = np.uint16(0), np.uint16(65535), np.uint16(floor)
    top, eligible = zero, zero
    for i in range(len(keys)):
        keys[i] = key = min(keys[i], row[i])
        top = max(top, key)
        eligible = np.uint16(eligible + np.uint16(key >= least))
    first, last = nowhere, zero
    for i in range(len(keys)):
        key, place = keys[i], places[i]
        first = min(first, place if key == top else nowhere)
        last = max(last, place if key == top else zero)
    return np.int64(top), np.int64(first), np.int64(last), np.int64(eligible)


@helper
def _break_tie(
    similarity: Array,
    limits: tuple[float, float],
    genes: Array,
    scratch: Scratch,
    size: np.int64,
    tied: range,
) -> tuple[int, float, int]:
    """The best place among those at the level of the first, or −1; its key; and the reads taken.

    limits: the threshold, and a key that none can exceed. Stopping there makes exact ties cheap.
    """
    keys, _, members, seen, weakest = scratch
    threshold, highest = limits
    chosen, best, reads = -1, -np.inf, 0
    for i in tied:
        if keys[i] == keys[tied.start]:
            for member in range(np.int64(seen[i]), size):
                weakest[i] = min(weakest[i], similarity[genes[i], members[member]])
            reads += size - seen[i]
            seen[i] = size
            if weakest[i] > best and weakest[i] >= threshold:
                chosen, best = i, weakest[i]
                if best >= highest:
                    break
    return chosen, best, reads


@kernel
def grow(
    similarity: Array,
    threshold: float,
    floor: int,
    pool: Pool,
    candidates: Candidates,
    scratch: Scratch,
    starts: Array,
    best: int,
    salt: int,
    marks: Array,
) -> int:
    """Grow the candidates of the places `starts`, and return the work done, in levels read.

    A candidate's rank is its size × all genes − its start, so ties go to the lowest start. One is
    left unfinished once it cannot beat the rank `best`. One that reaches a visited set copies the
    rest, since the set alone decides what follows. A long call leaves its last starts untouched.

    floor: the level of `threshold`. salt: the mark of the empty set.
    marks: zeros, int64 (starts, greatest bound // MARK_EVERY + 1); receives the new sets' marks.
    """
    bounds, finished, ceilings, tags, visited = candidates
    keys, places, members, seen, weakest = scratch
    genes, n, reads = pool.genes, len(bounds), 0
    for run in range(len(starts)):
        if reads > _READS_PER_CALL:
            break
        for i in range(len(genes)):
            keys[i], seen[i], weakest[i] = pool.keys[i], 0, np.inf
        chosen = starts[run]
        start = genes[chosen]
        ceiling = ceilings[start]
        for gene in range(len(ceiling)):
            ceiling[gene] = 0
        size, mark, bound, done = np.int64(0), salt, np.int64(len(genes)), False
        highest = np.inf  # keys only fall, so none exceeds that of an earlier choice
        while bound * n - start > best and not done:
            gene = genes[chosen]
            members[size], ceiling[gene] = gene, bound
            size, mark = size + 1, mark ^ tags[gene]
            if size % MARK_EVERY == 0:
                slot = mark & (len(visited) - 1)
                other = visited[slot, 1]
                if visited[slot, 0] == mark and (
                    finished[other] or bounds[other] * n - start <= best
                ):
                    rest = ceilings[other]
                    for gene in range(len(ceiling)):
                        own, inherited = ceiling[gene], rest[gene]
                        ceiling[gene] = own if own else inherited
                    bound, done = bounds[other], finished[other]
                    break
                marks[run, size // MARK_EVERY] = mark
            top, chosen, last, eligible = _admit(keys, pool.levels[chosen], places, floor)
            reads += len(genes)
            if top == floor or (top > floor and chosen < last):
                tied, limits = range(chosen, last + 1), (threshold, highest)
                chosen, highest, more = _break_tie(similarity, limits, genes, scratch, size, tied)
                reads += more * _LEVELS_PER_SIMILARITY
            done = top < floor or chosen < 0
            bound = size if done else size + eligible
        bounds[start], finished[start] = bound, done
    return reads
