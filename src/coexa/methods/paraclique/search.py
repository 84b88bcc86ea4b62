"""Find large cliques one after another, in a graph that shrinks in between."""

import heapq
from collections.abc import Iterator

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods._budget import Budget
from coexa.methods._graphs.subgraphs import search_stack
from coexa.methods.paraclique.shrinking import ShrinkingGraph

_SEARCHED_SHARE_OF_BOUND = 0.7

_Clique = tuple[int, ...]


def maximum_cliques(graph: ShrinkingGraph, min_size: int, budget: Budget) -> Iterator[Array]:
    """Yield the lexicographically first maximum clique, which the caller must then break.

    Roots queue by the best clique that each can hold. Deletion never improves a root, so a bound
    stays true, and a clique stays its root's best while it is whole. Only the front is searched.
    """
    # Among equal sizes a mere bound, with no genes, sorts first, and then the earliest clique.
    queue: list[tuple[int, _Clique, int]] = [
        (-size, (), root)
        for root, size in enumerate(np.diff(graph.later.offsets).tolist())
        if size >= min_size
    ]
    heapq.heapify(queue)
    largest = 0  # of the cliques found since the graph last changed
    while queue:
        negated_bound, clique, root = heapq.heappop(queue)
        if not graph.alive[root]:
            continue
        if clique and _is_whole(graph, genes := np.array(clique, np.int32), budget):
            yield genes
            largest = 0
        # Searching further below its bound costs more, but keeps a root from the front for longer.
        least = max(min_size, min(int(_SEARCHED_SHARE_OF_BOUND * -negated_bound), largest))
        size, clique = _best_of_root(graph, root, least, -negated_bound, budget)
        largest = max(largest, len(clique))
        if size >= min_size:
            heapq.heappush(queue, (-size, clique, root))


def greedy_cliques(graph: ShrinkingGraph, min_size: int) -> Iterator[Array]:
    """Grow one clique from each gene, always towards the densest part of the graph."""
    ranks = np.argsort(graph.order)
    for seed in graph.order[::-1]:
        checkpoint()
        if not graph.alive[seed]:
            continue
        clique, candidates = [seed], graph.neighbours([seed])
        while len(candidates := candidates[candidates != clique[-1]]):
            clique.append(candidates[ranks[candidates].argmax()])
            neighbours = graph.neighbours(clique[-1:])
            candidates = np.intersect1d(candidates, neighbours, assume_unique=True)
        if len(clique) >= min_size:
            yield np.sort(clique)


def _is_whole(graph: ShrinkingGraph, clique: Array, budget: Budget) -> bool:
    if not graph.alive[clique].all():
        return False
    return bool(
        np.bitwise_count(graph.links(clique, len(clique), budget)).sum() == len(clique) ** 2
    )


def _best_of_root(
    graph: ShrinkingGraph, root: int, least: int, bound: int, budget: Budget
) -> tuple[int, _Clique]:
    """The size and genes of a root's best clique if it has `least`, or else a tighter `bound`."""
    from coexa._kernels.maximum_clique import BEST, search

    genes = graph.living(graph.later.row(root))
    if len(genes) < bound:
        return len(genes), ()
    links = graph.links(genes, len(genes), budget)
    sets, lists = np.zeros((3, len(links)), np.uint64), np.full((6, links.shape[1] + 1), -1)
    stack, depth, size = search_stack(len(genes), 2), 1, least
    while depth:
        depth, size, work = search(links, stack, sets, lists, depth, size, budget.allowance())
        budget.left -= work
    if not np.count_nonzero(sets[BEST]):
        return size - 1, ()
    taken = np.unpackbits(sets[BEST].view(np.uint8), count=len(genes), bitorder="little")
    return size, tuple(genes[taken.view(bool)].tolist())
