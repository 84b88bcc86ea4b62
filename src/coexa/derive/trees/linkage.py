"""The tree of a square matrix, for each of the classic linkages."""

import numpy as np

from coexa._arrays import Array, readonly
from coexa._parallel import checkpoint
from coexa.derive.trees.assemble import assemble
from coexa.model import Tree

LINKAGES = ("single", "complete", "average", "mcquitty", "ward.D", "ward.D2")
"""The linkages, named as in R's hclust."""

_WORK_PER_CALL = 20_000_000  # merges × leaves


def linkage_tree(distances: Array, linkage: str) -> Tree:
    """The tree of finite, symmetric distances (n, n). A C-ordered float32 matrix is not copied."""
    return _tree(distances, 0, 1, linkage)


def similarity_tree(similarity: Array, linkage: str, top: float = 1) -> Tree:
    """The `linkage_tree` of ``top − similarity``, without building that matrix."""
    return _tree(similarity, top, -1, linkage)


def _tree(source: Array, offset: float, scale: float, linkage: str) -> Tree:
    from coexa._kernels.linkage import WARD, agglomerate

    count, squared = len(source), linkage == "ward.D2"
    rule = min(LINKAGES.index(linkage), WARD)
    distance = readonly(source, np.float32), np.float32(offset), np.float32(scale), squared
    rows = np.empty((count, count), np.float32)  # only the few rows that are touched take memory
    sizes, state = np.ones(count, np.float32), np.zeros(3, np.int64)
    pairs, steps = np.empty((count - 1, 2), np.uint32), np.empty((count - 1, 4), np.float32)
    books = np.zeros((4, count), np.int64)
    books[0], books[2] = -1, np.arange(count)
    while state[0] < count - 1:
        checkpoint()
        limit = min(count - 1, int(state[0]) + 1 + _WORK_PER_CALL // count)
        agglomerate(*distance, rule, rows, sizes, pairs, steps, books, state, limit)
    heights = steps[:, 2].astype(np.float64)
    return assemble(pairs, np.sqrt(heights) if squared else heights, steps[:, 0] + steps[:, 1])
