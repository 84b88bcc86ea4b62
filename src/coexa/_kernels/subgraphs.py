"""Cut a graph into small subgraphs: each gene with its later neighbours in degeneracy order."""

from coexa._arrays import Array
from coexa._kernels.bits import bit
from coexa._kernels.jit import kernel

LOCAL, HITS = 0, 1


@kernel
def peel(
    offsets: Array, adjacent: Array, degrees: Array, order: Array, ranks: Array, starts: Array
) -> None:
    """Turn an order by degree into a degeneracy order (Batagelj and Zaveršnik 2003).

    offsets, adjacent: the graph. order, ranks: int64 (n,), the genes by degree, and its inverse.
    starts: where each degree starts in `order`. degrees become the core numbers.
    """
    for position in range(len(order)):
        gene = order[position]
        for edge in range(offsets[gene], offsets[gene + 1]):
            other = adjacent[edge]
            degree = degrees[other]
            if degree > degrees[gene]:
                front, place = starts[degree], ranks[other]
                displaced = order[front]
                order[place], ranks[displaced] = displaced, place
                order[front], ranks[other] = other, front
                starts[degree], degrees[other] = front + 1, degree - 1


@kernel
def induce(
    offsets: Array, later: Array, genes: Array, inside: int, scratch: Array, links: Array
) -> int:
    """Write each of `genes`' links to the first `inside` of them as a bitset; return the work done.

    offsets, later: each gene's later neighbours, and itself, so that it is linked to itself.
    scratch: int32 (2, n + 1), its first row all −1, and left so.
    links: uint64 (words, at least genes), all zero. A gene's bitset is a column.
    """
    work = 0
    for i in range(inside):
        scratch[LOCAL, genes[i]] = i
    for i in range(len(genes)):
        start, stop, count = offsets[genes[i]], offsets[genes[i] + 1], 0
        for edge in range(start, stop):  # gathering the hits first avoids a hard-to-predict branch
            scratch[HITS, count] = j = scratch[LOCAL, later[edge]]
            count += j >= 0
        for hit in range(count):
            j = scratch[HITS, hit]
            links[j >> 6, i] |= bit(j)
            if i < inside:
                links[i >> 6, j] |= bit(i)
        work += stop - start + count
    for i in range(inside):
        scratch[LOCAL, genes[i]] = -1
    return work
