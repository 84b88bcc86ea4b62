"""Bron–Kerbosch with pivots (Tomita et al. 2006), on one root's subgraph, as a resumable loop.

A node of the search is three bitsets: the genes free to join, those taken, and the branches still
to try. The genes linked to all that are taken, whether free or excluded, are a prefix of one list.
"""

from coexa._arrays import Array
from coexa._kernels.bits import EMPTY, bit, lowest, popcount
from coexa._kernels.jit import kernel

FREE, TAKEN, BRANCHES = range(3)


@kernel
def list_cliques(
    links: Array,
    stack: Array,
    genes: Array,
    linked: Array,
    n_linked: Array,
    top: int,
    min_size: int,
    allowance: int,
    member_cost: int,
    members: Array,
    sizes: Array,
) -> tuple[int, int, int, int]:
    """Go on from node `top`, writing maximal cliques to the start of `members` and `sizes`.

    links: from `induce`, for `genes`. stack: uint64 (inside + 1, 3, words).
    linked: int64 (genes,), at first 0, 1, 2, …
    n_linked: int64 (stack,), each node's prefix of `linked`, at first all of it.
    members, sizes: int32, with room for `allowance` / `member_cost` genes and a clique more.
    Returns `top`, which is −1 at the end, the members and cliques written, and the work done.
    """
    words, inside = len(links), len(stack) - 1
    n_members = n_cliques = work = 0
    while top >= 0 and work < allowance:
        work += 40 + n_linked[top] * (words + 4)
        n_free = 0
        for w in range(words):
            n_free += popcount(stack[top, FREE, w])
            stack[top, BRANCHES, w] = 0
        if n_linked[top] == 0 and top >= min_size:
            for w in range(words):
                word = stack[top, TAKEN, w]
                while word:
                    members[n_members] = genes[64 * w + lowest(word)]
                    word ^= bit(lowest(word))
                    n_members += 1
            sizes[n_cliques] = top
            n_cliques += 1
            work += member_cost * top
        elif n_free and top + n_free >= min_size:
            pivot, pivot_mask, fewest = 0, EMPTY, n_free + 1
            for i in range(n_linked[top]):
                gene = linked[i]
                mask = stack[top, FREE, gene >> 6] & bit(gene) if gene < inside else EMPTY
                branches = popcount(mask)
                for w in range(words):
                    branches += popcount(stack[top, FREE, w] & ~links[w, gene])
                if branches < fewest:
                    pivot, pivot_mask, fewest = gene, mask, branches
            for w in range(words):
                stack[top, BRANCHES, w] = stack[top, FREE, w] & ~links[w, pivot]
            if pivot_mask:
                stack[top, BRANCHES, pivot >> 6] |= pivot_mask

        gene = -1
        while top >= 0 and gene < 0:
            for w in range(words):
                if stack[top, BRANCHES, w]:
                    gene = 64 * w + lowest(stack[top, BRANCHES, w])
            top -= gene < 0
        if gene >= 0:
            stack[top, BRANCHES, gene >> 6] ^= bit(gene)
            stack[top, FREE, gene >> 6] ^= bit(gene)
            for w in range(words):
                stack[top + 1, FREE, w] = stack[top, FREE, w] & links[w, gene]
                stack[top + 1, TAKEN, w] = stack[top, TAKEN, w]
            stack[top + 1, TAKEN, gene >> 6] |= bit(gene)
            kept = 0
            for i in range(n_linked[top]):
                other = linked[i]
                linked[i], linked[kept] = linked[kept], other
                kept += (links[gene >> 6, other] & bit(gene) != 0) & (other != gene)
            top += 1
            n_linked[top] = kept
    return top, n_members, n_cliques, work
