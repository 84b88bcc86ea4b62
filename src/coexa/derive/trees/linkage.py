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

_Matrix = tuple[Array, np.float32, np.float32]
"""A source, an offset and a scale: the distances are ``offset + scale × source``."""


def linkage_tree(distances: Array, linkage: str) -> Tree:
    """The tree of finite, symmetric distances (n, n). A C-ordered float32 matrix is not copied."""
    return _tree(distances, 0, 1, linkage)


def similarity_tree(similarity: Array, linkage: str, top: float = 1) -> Tree:
    """The `linkage_tree` of ``top − similarity``, without building that matrix."""
    return _tree(similarity, top, -1, linkage)


def _tree(source: Array, offset: float, scale: float, linkage: str) -> Tree:
    matrix = readonly(source, np.float32), np.float32(offset), np.float32(scale)
    return assemble(_by_prim(matrix) if linkage == "single" else _by_chains(matrix, linkage))


def _by_chains(matrix: _Matrix, linkage: str) -> Array:
    from coexa._kernels.linkage import WARD, agglomerate

    count, squared = len(matrix[0]), linkage == "ward.D2"
    rule = min(LINKAGES.index(linkage), WARD)
    rows = np.empty((count, count), np.float32)  # only the few rows that are touched take memory
    sizes, state = np.ones(count, np.float32), np.zeros(3, np.int64)
    pairs, steps = np.empty((count - 1, 2), np.uint32), np.empty((count - 1, 4), np.float32)
    books = np.zeros((4, count), np.int64)
    books[0], books[2] = -1, np.arange(count)
    for call in _calls(count):
        agglomerate(*matrix, squared, rule, rows, sizes, pairs, steps, books, state, call.stop)
    heights = steps[:, 2].astype(np.float64) ** (0.5 if squared else 1)
    return np.column_stack([pairs, heights, steps[:, 0] + steps[:, 1]])


def _by_prim(matrix: _Matrix) -> Array:
    """Single linkage: in the order of Prim's algorithm, every cluster is one run of leaves."""
    from coexa._kernels.linkage import span

    count = len(matrix[0])
    order, gaps = np.zeros(count, np.int64), np.empty(count - 1, np.float32)
    reach = np.full(count, np.inf, np.float32)
    for call in _calls(count):
        span(*matrix, reach, order, gaps, call.start, call.stop)
    closed, other_end, runs = np.argsort(gaps, kind="stable"), list(range(count)), list[int]()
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
