"""The two searches of nearest neighbour networks: edges in cliques, and biconnected components."""

from coexa._arrays import Array
from coexa._kernels.jit import kernel

ARRIVAL, LOW, NEXT_EDGE, PATH, WAITING = range(5)


@kernel
def mark_clique_edges(
    offsets: Array,
    adjacent: Array,
    marked: Array,
    links: Array,
    chosen: Array,
    gene: int,
    depth: int,
    allowance: int,
) -> tuple[int, int, int]:
    """Go on marking each edge that lies in a clique of ``len(chosen) + 1`` genes.

    marked: bool (edges,). links: int32 (n,), how many of the chosen each gene is joined to.
    chosen: int64, edges from `gene` that make a clique up to `depth`, then the next edge to try.
    All start at zero. Returns `gene`, which is n at the end, `depth` and the work done.
    """
    size, work = len(chosen), 0
    while gene < len(links) and work < allowance:
        edge, stop = chosen[depth], offsets[gene + 1]
        candidates, work = 0, work + 10 + stop - edge
        for other in range(stop - 1, edge - 1, -1):
            if links[adjacent[other]] == depth and (depth > 0 or not marked[other]):
                edge, candidates = other, candidates + 1
        if depth == 0 and candidates == 0:
            gene, chosen[0] = gene + 1, stop
            continue
        # Once its first edge is marked, a search has only to unwind.
        if depth > 0 and (marked[chosen[0]] or candidates < size - depth):
            depth -= 1
            edge, change = chosen[depth], -1
            chosen[depth] += 1
        elif depth == size - 1:
            chosen[depth] = edge
            for level in range(size):
                marked[chosen[level]] = True
            continue
        else:
            # The first edge is the one on trial; the rest ascend, so no set is tried twice.
            chosen[depth], chosen[depth + 1] = edge, edge + 1 if depth else offsets[gene]
            depth, change = depth + 1, 1
        for other in range(offsets[adjacent[edge]], offsets[adjacent[edge] + 1]):
            links[adjacent[other]] += change
            work += 1
    return gene, depth, work


@kernel
def biconnected(offsets: Array, adjacent: Array, lists: Array, blocks: Array, tops: Array) -> None:
    """Find the biconnected components by depth-first search (Hopcroft and Tarjan 1973).

    lists: int64 (5, n), zero. blocks, tops: int64 (n,), −1. A component is named after one of its
    genes, c; it consists of ``tops[c]`` and the genes whose entry in `blocks` is c.
    """
    clock = n_waiting = 0
    for start in range(len(blocks)):
        lists[PATH, 0] = start
        depth = -1 if lists[ARRIVAL, start] else 0
        while depth >= 0:
            gene = lists[PATH, depth]
            if lists[ARRIVAL, gene] == 0:
                clock += 1
                lists[ARRIVAL, gene] = lists[LOW, gene] = clock
                lists[NEXT_EDGE, gene], lists[WAITING, n_waiting] = offsets[gene], gene
                n_waiting += 1
            if lists[NEXT_EDGE, gene] < offsets[gene + 1]:
                other = adjacent[lists[NEXT_EDGE, gene]]
                lists[NEXT_EDGE, gene] += 1
                if lists[ARRIVAL, other] == 0:
                    depth += 1
                    lists[PATH, depth] = other
                elif lists[ARRIVAL, other] < lists[LOW, gene]:
                    lists[LOW, gene] = lists[ARRIVAL, other]
                continue
            depth -= 1
            if depth >= 0:
                parent = lists[PATH, depth]
                if lists[LOW, gene] >= lists[ARRIVAL, parent]:
                    tops[gene] = parent
                    while blocks[gene] < 0:
                        n_waiting -= 1
                        blocks[lists[WAITING, n_waiting]] = gene
                elif lists[LOW, gene] < lists[LOW, parent]:
                    lists[LOW, parent] = lists[LOW, gene]
