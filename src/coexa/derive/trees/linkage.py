"""The tree of a square matrix, for each of the classic linkages."""

from collections.abc import Iterator

import numpy as np

from coexa._arrays import Array, blocks, readonly
from coexa._parallel import checkpoint
from coexa.derive.trees.assemble import assemble
from coexa.model import Tree

LINKAGES = ("complete", "average", "mcquitty", "ward.D", "ward.D2", "single")
"""The linkages, named as in R's hclust."""

_WORK_PER_CALL = 20_000_000  # merges × leaves


def linkage_tree(distances: Array, linkage: str) -> Tree:
    """The tree of finite, symmetric distances (n, n). A C-ordered float32 matrix is not copied."""
    return _tree(distances, 0, 1, linkage)


def similarity_tree(similarity: Array, linkage: str, top: float = 1) -> Tree:
    """The `linkage_tree` of ``top − similarity``, without building that matrix."""
    return _tree(similarity, top, -1, linkage)


def _tree(source: Array, offset: float, scale: float, linkage: str) -> Tree:
    source = readonly(source, np.float32)
    if linkage == "single":
        return assemble(_spanning_merges(source, offset, scale))
    return assemble(chain_merges(source, offset, scale, linkage, np.ones(len(source))))


def chain_merges(source: Array, offset: float, scale: float, linkage: str, sizes: Array) -> Array:
    """The merges, as `assemble` takes them, of clusters of these sizes, in `source`'s precision.

    The distances are ``offset + scale × source``.
    """
    from coexa._kernels.linkage import WARD, agglomerate

    count, real, squared = len(source), source.dtype.type, linkage == "ward.D2"
    distance = source, real(offset), real(scale), squared, min(LINKAGES.index(linkage), WARD)
    rows = np.empty_like(source)  # only the few rows that are touched take memory
    sizes, state = sizes.astype(real), np.zeros(3, np.int64)
    pairs, steps = np.empty((count - 1, 2), np.uint32), np.empty((count - 1, 4), real)
    books = np.zeros((4, count), np.int64)
    books[0], books[2] = -1, np.arange(count)
    for call in _calls(count):
        agglomerate(*distance, rows, sizes, pairs, steps, books, state, call.stop)
    heights = steps[:, 2].astype(np.float64) ** (0.5 if squared else 1)
    return np.column_stack([pairs, heights, steps[:, 0] + steps[:, 1]])


def _spanning_merges(source: Array, offset: float, scale: float) -> Array:
    """Single linkage: in the order of Prim's algorithm, every cluster is one run of leaves."""
    from coexa._kernels.linkage import span

    count = len(source)
    order, gaps = np.zeros(count, np.int64), np.empty(count - 1, np.float32)
    reach = np.full(count, np.inf, np.float32)
    for call in _calls(count):
        span(
            source, np.float32(offset), np.float32(scale), reach, order, gaps, call.start, call.stop
        )
    closed, other_end, runs = np.argsort(gaps, kind="stable"), list(range(count)), []
    for gap in closed.tolist():
        first, last = other_end[gap], other_end[gap + 1]
        other_end[first], other_end[last] = last, first
        runs += first, last
    firsts, lasts = np.array(runs, np.intp).reshape(-1, 2).T
    return np.column_stack([order[firsts], order[closed + 1], gaps[closed], lasts - firsts + 1])


def _calls(count: int) -> Iterator[slice]:
    for call in blocks(count - 1, 1 + _WORK_PER_CALL // count):
        checkpoint()
        yield call
