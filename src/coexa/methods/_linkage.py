"""What the five linkages share: one tree for all its cuts, and one way to declare them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from coexa.derive import Derived, shared
from coexa.derive.trees import euclidean_tree, linkage_tree, similarity_tree
from coexa.methods._distances import distance_matrix
from coexa.model import Choice, Clustering, CoexaError, Method, ModuleCount, Needs, Shape, Tree

DISTANCES = ("correlation", "euclidean")
DISTANCE_HELP = "1 − similarity (correlation), or the distance between profiles (euclidean)."

_NOTES = """
The tree is that of R's `hclust`, and `k` modules come from undoing its last `k` − 1 merges. Every
gene is in a module. A matrix of distances is held in single precision, so pairs that tie to seven
digits may merge in another order. A supplied similarity is subtracted from 1, or from its maximum
if that is greater.
"""


def cut(derived: Derived, *, linkage: str, k: int, distance: str) -> Clustering:
    """Cut the shared tree of this linkage and distance into `k` modules."""
    tree = _tree(derived, linkage, distance)
    return Clustering.from_labels(tree.cut(k), tree=tree, details={"distance": distance}).by_size()


@shared
def _tree(derived: Derived, linkage: str, distance: str) -> Tree:
    if derived.supplied is not None and distance == "euclidean":
        raise CoexaError('A similarity has no profiles to measure; use distance "correlation".')
    if (linkage, distance) == ("ward.D2", "euclidean"):
        return euclidean_tree(derived)
    if derived.supplied is None and distance == "correlation":
        return similarity_tree(derived.similarity(), linkage)
    return linkage_tree(distance_matrix(derived, distance), linkage)


def square_memory(shape: Shape, _: Mapping[str, Any]) -> int:
    """The matrix, and working rows for the clusters that exist at one time."""
    return shape.square_bytes * 4 // 3 + 4 * shape.profile_bytes


def grid(shape: Shape) -> list[Mapping[str, Any]]:
    """Cuts whose modules average from 10 to 500 genes."""
    counts = np.rint(shape.genes / np.array([500, 200, 100, 50, 20, 10])).clip(min(2, shape.genes))
    return [{"k": int(k)} for k in np.unique(counts)]


def declare(name: str, *, notes: str, **fields: Any) -> Method:
    """The method of the linkage of this name; `fields` add to what is usual, or replace it."""
    distance = Choice("distance", choices=DISTANCES, default="correlation", help=DISTANCE_HELP)
    usual: dict[str, Any] = {
        "run": partial(cut, linkage=name),
        "parameters": (ModuleCount(), distance),
        "memory": square_memory,
        "cost": "Time n²·d for the distances and n² for the tree; memory n².",
    }
    return Method(
        name=name,
        grid=grid,
        needs=Needs.SYMMETRIC,
        family="hierarchical",
        notes=notes + _NOTES,
        **usual | fields,
    )
