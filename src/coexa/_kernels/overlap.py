"""Overlaps between sets of genes.

Sets are CSR (`offsets` int64, `members` int32). An index lists, for each gene, the sets that hold
it, likewise. `shared` and `touched` are int32 scratch, one longer than the indexed sets, and
`shared` is zero between calls.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel


@helper
def _count(
    genes: Array, index_offsets: Array, index_sets: Array, shared: Array, touched: Array
) -> int:
    """Count the genes that each indexed set shares; return how many sets are in `touched`."""
    n_touched = np.uint64(0)
    for gene in genes:
        for holder in index_sets[index_offsets[gene] : index_offsets[gene + 1]]:
            other = np.uint32(holder)  # unsigned indices skip the check for negative ones
            touched[n_touched] = holder
            n_touched += np.uint64(shared[other] == 0)
            shared[other] += 1
    return int(n_touched)


@kernel
def best_matches(
    offsets: Array,
    members: Array,
    index_offsets: Array,
    index_sets: Array,
    term_sizes: Array,
    counted: Array,
    shared: Array,
    touched: Array,
    best: Array,
    best_term: Array,
    best_of_term: Array,
) -> None:
    """Match modules with the terms that share two genes or more, ignoring genes in no term.

    best (zeros), best_term (−1): each module's highest Jaccard, and the first term that has it.
    best_of_term (zeros): each term's highest Jaccard among the `counted` modules.
    """
    for module in range(len(best)):
        genes = members[offsets[module] : offsets[module + 1]]
        known = 0
        for gene in genes:
            known += index_offsets[gene + 1] > index_offsets[gene]
        for term in touched[: _count(genes, index_offsets, index_sets, shared, touched)]:
            both, shared[term] = shared[term], 0
            if both < 2:
                continue
            jaccard = both / (known + term_sizes[term] - both)
            if jaccard > best[module] or (jaccard == best[module] and term < best_term[module]):
                best[module], best_term[module] = jaccard, term
            if counted[module] and jaccard > best_of_term[term]:
                best_of_term[term] = jaccard


@kernel
def mark_near_copies(
    offsets: Array,
    members: Array,
    index_offsets: Array,
    index_sets: Array,
    shared: Array,
    touched: Array,
    limit: int,
    original: Array,
) -> None:
    """Keep sets in order, up to `limit`; each claims the later ones with a Jaccard over a half.

    original: int32, −1 for a set to consider. Becomes the set's own index if it is kept, or that
    of the kept set that claimed it.
    """
    for candidate in range(len(original)):
        if original[candidate] != -1 or limit == 0:
            continue
        limit -= 1
        genes = members[offsets[candidate] : offsets[candidate + 1]]
        for other in touched[: _count(genes, index_offsets, index_sets, shared, touched)]:
            both, shared[other] = shared[other], 0
            if (
                original[other] == -1
                and 3 * both > len(genes) + offsets[other + 1] - offsets[other]
            ):
                original[other] = candidate


@kernel
def list_similar(
    offsets: Array,
    members: Array,
    index_offsets: Array,
    index_sets: Array,
    shared: Array,
    touched: Array,
    first: int,
    stop: int,
    least: float,
    found: Array,
) -> int:
    """List each set from `first` to `stop` with the later ones whose Jaccard is `least` or more.

    found: float64 (room, 3), for the two sets and their Jaccard. Returns how many rows it filled.
    """
    count = 0
    for one in range(first, stop):
        genes = members[offsets[one] : offsets[one + 1]]
        for other in touched[: _count(genes, index_offsets, index_sets, shared, touched)]:
            both, shared[other] = shared[other], 0
            jaccard = both / (len(genes) + offsets[other + 1] - offsets[other] - both)
            if jaccard >= least and other > one:
                found[count, 0], found[count, 1], found[count, 2] = one, other, jaccard
                count += 1
    return count
