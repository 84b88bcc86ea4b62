"""The trees that a `Derived` shares: one serves all of its cuts."""

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive.derived import Derived, shared
from coexa.derive.trees.linkage import linkage_tree, similarity_tree
from coexa.derive.trees.ward import ward_tree
from coexa.model import Tree


@shared
def euclidean_tree(derived: Derived, linkage: str, /) -> Tree:
    """The tree of distances between `Derived.profiles`. Only ward.D2 needs no square matrix."""
    if linkage == "ward.D2":
        return ward_tree(derived.profiles())
    return linkage_tree(_distances(derived.profiles(), derived.blocks), linkage)


@shared
def correlation_tree(derived: Derived, linkage: str, /) -> Tree:
    """The tree of 1 − `Derived.similarity`.

    A supplied similarity that exceeds 1 is subtracted from its maximum instead, and a missing link
    counts as 0, or as the weakest link if that is lower.
    """
    similarity = derived.similarity()
    if derived.supplied is None:
        return similarity_tree(similarity, linkage)
    if similarity.min() == -np.inf:
        similarity = np.maximum(similarity, similarity.min(where=similarity > -np.inf, initial=0))
    return similarity_tree(similarity, linkage, max(1, similarity.max()))


def _distances(points: Array, parts: list[slice]) -> Array:
    points = points - points.mean(axis=0)
    norms = np.einsum("ij,ij->i", points, points)
    matrix = np.empty((len(points), len(points)), np.float32)

    def fill(index: int) -> None:
        rows = parts[index]
        for columns in parts[index:]:
            tile = norms[rows, None] + norms[columns]
            tile -= 2 * (points[rows] @ points[columns].T)
            tile = np.sqrt(np.maximum(tile, 0, dtype=np.float32))
            matrix[rows, columns], matrix[columns, rows] = tile, tile.T

    parallel_map(fill, range(len(parts)))
    return matrix
