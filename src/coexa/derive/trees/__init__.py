"""Dendrograms: of points, of a square matrix, and those that a `Derived` shares."""

from coexa.derive.trees.linkage import LINKAGES, linkage_tree, similarity_tree
from coexa.derive.trees.products import correlation_tree, euclidean_tree
from coexa.derive.trees.ward import ward_tree

__all__ = [
    "LINKAGES",
    "correlation_tree",
    "euclidean_tree",
    "linkage_tree",
    "similarity_tree",
    "ward_tree",
]
