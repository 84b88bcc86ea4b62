"""Dendrograms: Ward's of points, and any classic linkage's of a square matrix."""

from coexa.derive.trees.linkage import LINKAGES, linkage_tree, similarity_tree
from coexa.derive.trees.ward import euclidean_tree, ward_tree

__all__ = [
    "LINKAGES",
    "euclidean_tree",
    "linkage_tree",
    "similarity_tree",
    "ward_tree",
]
