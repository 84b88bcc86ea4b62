"""Find k-clique communities by a search over maximal cliques.

With every clique's genes in one common order, two cliques that share k − 1 genes share one that is
not among the last k − 2 of either. Only such *leading* genes are indexed, and a clique leaves the
index once it is reached, so few pairs are ever compared. The newest clique goes first: it is the
likeliest to reach the rest, which thousands of its near-copies would compare with in vain.
"""

from coexa._arrays import Array
from coexa._kernels.jit import kernel

LABEL, STACK, COMPARED_WITH = range(3)


@kernel
def percolate(
    offsets: Array,
    members: Array,
    starts: Array,
    stops: Array,
    index: Array,
    k: int,
    cliques: Array,
    marks: Array,
    cursors: Array,
    allowance: int,
) -> int:
    """Go on labelling each clique of at least `k` genes with a clique of its community.

    offsets, members: the cliques. starts, stops, index: the cliques that each gene leads.
    cliques: int32 (3, cliques) and marks: int32 (genes,), both at first −1.
    cursors: int64, at first zero: the next seed, which ends at the number of cliques, and the
    height of the stack. Returns the work done.
    """
    seed, height, work = cursors[0], cursors[1], 0
    while seed < len(offsets) - 1 and work < allowance:
        if height == 0:
            if cliques[LABEL, seed] >= 0 or offsets[seed + 1] - offsets[seed] < k:
                seed += 1
                continue
            cliques[LABEL, seed] = cliques[STACK, 0] = seed
            height = 1
        height -= 1
        clique = cliques[STACK, height]
        for entry in range(offsets[clique], offsets[clique + 1]):
            marks[members[entry]] = clique
        for entry in range(offsets[clique], offsets[clique + 1] - k + 2):
            gene = members[entry]
            kept = starts[gene]
            work += 2 * (stops[gene] - kept + 1)
            for slot in range(kept, stops[gene]):
                other = index[slot]
                if cliques[LABEL, other] >= 0:
                    continue
                index[kept] = other
                kept += 1
                if cliques[COMPARED_WITH, other] == clique:
                    continue
                cliques[COMPARED_WITH, other] = clique
                position, stop = offsets[other], offsets[other + 1]
                spare = stop - position - k + 1  # how many of its genes may be unshared
                while position < stop and spare >= 0:
                    spare -= marks[members[position]] != clique
                    position += 1
                work += 10 + position - offsets[other]
                if spare >= 0:
                    cliques[LABEL, other], cliques[STACK, height] = seed, other
                    height += 1
            stops[gene] = kept
    cursors[0], cursors[1] = seed, height
    return work
