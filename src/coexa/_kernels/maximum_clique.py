"""The lexicographically first maximum clique of a small, dense graph, by branch and bound.

Two genes *conflict* if no edge joins them, and a clique drops an end of every conflict. A maximum
matching in the bipartite double of the conflicts solves the linear relaxation of that vertex cover.
It bounds the clique, and fixes the genes on which all maximum cliques agree (Nemhauser and Trotter
1975; Hammer, Hansen and Simeone 1982), so that no tie is lost.

A node of the search is two bitsets: the genes that are taken, and those still free to join them.
"""

from coexa._arrays import Array
from coexa._kernels.bits import EMPTY, bit, lowest, popcount
from coexa._kernels.jit import helper, kernel

FREE, TAKEN = range(2)
BEST, UNSEEN, VACANT = range(3)
LEFT_MATE, RIGHT_MATE, CONFLICTS, OPEN, QUEUE, VIA = range(6)


@kernel
def search(
    links: Array, stack: Array, sets: Array, lists: Array, depth: int, size: int, allowance: int
) -> tuple[int, int, int]:
    """Go on seeking a clique of over `size` genes, or an earlier one of `size`.

    links: uint64 (words, 64 × words), from `induce`. stack: uint64 (n + 1, 2, words), `depth` deep.
    sets: uint64 (3, words), at first zero; row `BEST` is the best clique so far.
    lists: int64 (6, 64 × words + 1), at first −1.
    Returns `depth`, which is 0 at the end, `size` and the work done.
    """
    words, work = len(links), 0
    while depth > 0 and work < allowance:
        top = depth - 1
        n_taken = n_free = first = 0
        earlier = True
        for w in range(words - 1, -1, -1):
            free, taken = stack[top, FREE, w], stack[top, TAKEN, w]
            n_free += popcount(free)
            n_taken += popcount(taken)
            if free:
                first = 64 * w + lowest(free)
            differing = (free | taken) ^ sets[BEST, w]
            if differing:
                earlier = not sets[BEST, w] & bit(lowest(differing))
        spare = n_taken + n_free - size - (not earlier)  # how many more genes may be dropped
        if spare < 0 or n_free == 0:
            if spare >= 0:
                size = n_taken
                for w in range(words):
                    sets[BEST, w] = stack[top, TAKEN, w]
            depth = top
            continue

        work += 8 * words * (words + 4)
        gene = _settle_by_conflicts(links, stack, top, lists, spare)
        if gene < 0:
            continue
        if n_free >= 2 * spare:  # no matching rules out more than half of the free genes
            matched, steps = _settle_by_matching(links, stack, top, sets, lists, 2 * spare)
            work += steps
            if matched > 2 * spare:
                depth = top
                continue
            if matched < n_free:
                continue

        # Where only a tie is left to find, taking the lowest gene first finds the earliest.
        # Elsewhere, dropping the gene with the most conflicts first soon finds a large clique.
        taking = top
        if n_taken + n_free // 2 == size and n_free >= 2 * spare:
            gene, taking = first, depth
        stack[top, FREE, gene >> 6] ^= bit(gene)
        for w in range(words):
            stack[depth, TAKEN, w] = stack[top, TAKEN, w]
            stack[depth, FREE, w] = stack[top, FREE, w]
            stack[taking, FREE, w] &= links[w, gene]
        stack[taking, TAKEN, gene >> 6] |= bit(gene)
        depth += 1
    return depth, size, work


@helper
def _settle_by_conflicts(links: Array, stack: Array, top: int, lists: Array, spare: int) -> int:
    """Take the free genes that have no conflict, and drop those that have more than `spare`.

    Returns −1 if there were any, or else the gene with the most conflicts. Running over all genes,
    free or not, lets these loops vectorise.
    """
    words, n = links.shape
    for gene in range(n):
        lists[CONFLICTS, gene] = 0
    for w in range(words):
        free = stack[top, FREE, w]
        for gene in range(n):
            lists[CONFLICTS, gene] += popcount(free & ~links[w, gene])
    worst, settled = 0, False
    for w in range(words):
        free = stack[top, FREE, w]
        taken = dropped = EMPTY
        for place in range(64):
            gene = 64 * w + place
            conflicts, mask = lists[CONFLICTS, gene], free & bit(place)
            taken |= mask if conflicts == 0 else EMPTY
            dropped |= mask if conflicts > spare else EMPTY
            worst = max(worst, conflicts << 32 | gene if mask else 0)
        stack[top, TAKEN, w] |= taken
        stack[top, FREE, w] ^= taken | dropped
        settled |= taken != dropped
    return -1 if settled else worst & 0xFFFFFFFF


@helper
def _settle_by_matching(
    links: Array, stack: Array, top: int, sets: Array, lists: Array, enough: int
) -> tuple[int, int]:
    """Grow the last matching until it exceeds `enough`, and drop genes in no maximum clique.

    Those are the genes that a search for an augmenting path reaches on the right, if it fails.
    Returns the size of the matching and the work done.
    """
    words = len(links)
    matched = n_open = steps = 0
    for w in range(words):
        sets[VACANT, w] = stack[top, FREE, w]
    for w in range(words):
        word = stack[top, FREE, w]
        while word:
            gene = 64 * w + lowest(word)
            word ^= bit(gene)
            mate = lists[LEFT_MATE, gene]
            kept = sets[VACANT, mate >> 6] & bit(mate) if lists[RIGHT_MATE, mate] == gene else EMPTY
            sets[VACANT, mate >> 6] ^= kept
            matched += kept != 0
            lists[OPEN, n_open] = gene
            n_open += kept == 0
    for start in range(n_open):
        if matched > enough:
            break
        for w in range(words):
            sets[UNSEEN, w] = stack[top, FREE, w]
        lists[QUEUE, 0] = source = lists[OPEN, start]
        head, tail, end = 0, 1, -1
        while head < tail:
            gene = lists[QUEUE, head]
            head += 1
            for w in range(words):
                word = sets[VACANT, w] & ~links[w, gene]
                if word:
                    end = 64 * w + lowest(word)
            if end >= 0:
                break
            for w in range(words):
                word = sets[UNSEEN, w] & ~links[w, gene]
                sets[UNSEEN, w] ^= word
                while word:
                    other = 64 * w + lowest(word)
                    word ^= bit(other)
                    lists[VIA, other], lists[QUEUE, tail] = gene, lists[RIGHT_MATE, other]
                    tail += 1
        steps += 4 * head * words + 2 * tail
        if end < 0:
            for w in range(words):
                stack[top, FREE, w] = sets[UNSEEN, w]
            continue
        matched += 1
        sets[VACANT, end >> 6] ^= bit(end)
        while True:
            lists[RIGHT_MATE, end] = gene
            lists[LEFT_MATE, gene], end = end, lists[LEFT_MATE, gene]
            if gene == source:
                break
            gene = lists[VIA, end]
    return matched, steps + 2 * (matched + n_open)
