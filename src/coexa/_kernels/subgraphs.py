"""Cut a graph into small subgraphs: each gene with its later neighbours in degeneracy order."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.bits import bit
from coexa._kernels.jit import kernel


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
    local, hits, work = scratch[0], scratch[1], 0
    for i in range(inside):
        local[genes[i]] = i
    for i in range(len(genes)):
        row, count = later[offsets[genes[i]] : offsets[genes[i] + 1]], 0
        # Gathering the hits first avoids a hard-to-predict branch, and unsigned indices avoid
        # the checks for negative ones.
        for edge in range(len(row)):
            hits[np.uint64(count)] = j = local[np.uint32(row[edge])]
            count += j >= 0
        for hit in range(count):
            other = np.uint32(hits[hit])
            links[other >> 6, i] |= bit(other)
            if i < inside:
                links[i >> 6, other] |= bit(i)
        work += len(row) + count
    for i in range(inside):
        local[genes[i]] = -1
    return work
