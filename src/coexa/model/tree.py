"""A dendrogram."""

from dataclasses import dataclass

import numpy as np

from coexa._arrays import Array


@dataclass(frozen=True, eq=False)
class Tree:
    """A sequence of merges.

    Attributes
    ----------
    merges
        float64 (leaves − 1, 4) in SciPy's linkage format: two nodes, the height and the size.
        Merge ``m`` makes node ``leaves + m``.
    leaves
        The gene that each leaf stands for, int32.
    """

    merges: Array
    leaves: Array

    def cut(self, k: int) -> Array:
        """Undo the last ``k − 1`` merges, and label each leaf from 0 to ``k − 1``."""
        count = len(self.leaves)
        root = np.arange(2 * count - k)
        root[self.merges[: count - k, :2].astype(np.intp)] = root[count:, None]
        while not np.array_equal(higher := root[root], root):
            root = higher
        return np.unique(root[:count], return_inverse=True)[1].astype(np.int32)
