"""The names and labels of modules that form a tree."""

import numpy as np

from coexa.model import Clustering

TREE = Clustering.from_sets(
    [[0, 1], [6, 7], [0, 1, 2, 3, 4], [0, 1, 2], [3, 4]],
    9,
    parents=np.array([3, -1, -1, 2, 2]),
    assignment=np.array([0, 0, 3, 4, 4, -1, 1, 1, -1]),
)


def test_children_are_numbered_within_their_parent_in_row_order():
    assert TREE.names == ["M2.1.1", "M1", "M2", "M2.1", "M2.2"]


def test_main_labels_are_the_roots_or_else_the_labels():
    assert TREE.main_labels.tolist() == [2, 2, 2, 2, 2, -1, 1, 1, -1]
    assert TREE.main.tolist() == [1, 2]
    assert Clustering.from_labels([1, -1, 0]).main_labels.tolist() == [1, -1, 0]


def test_a_reordered_tree_is_numbered_anew():
    assert TREE.select([2, 4, 3, 0, 1]).names == ["M1", "M1.1", "M1.2", "M1.2.1", "M2"]


def test_a_part_keeps_its_names_and_passes_children_and_genes_upwards():
    part = TREE.select([0, 2])
    assert (part.names, part.parents.tolist()) == (["M2.1.1", "M2"], [1, -1])
    assert part.labels.tolist() == [0, 0, 1, 1, 1, -1, -1, -1, -1]
    assert TREE.select([2]).labels.tolist() == [0] * 5 + [-1] * 4
