"""Optimise modularity by the Leiden algorithm (Traag, Waltman and van Eck 2019)."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import sparse

from coexa._arrays import Array, owners_of
from coexa._parallel import checkpoint
from coexa.methods._budget import STEPS_PER_CALL

_ITERATIONS = 2


def communities(graph: sparse.csr_array, resolution: float, rng: Generator) -> tuple[Array, float]:
    """Each node's community, and their modularity, in a symmetric graph of positive weights."""
    weights = graph.data / graph.data.sum(dtype=np.float64)
    strengths = np.bincount(owners_of(graph.indptr), weights, graph.shape[0])
    edges = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    genes = _Level(*edges, weights, strengths, resolution)
    # Single genes are slow to settle. Starting from small groups pays for a whole iteration more.
    groups = genes.moved(genes.singletons, rng, bounds=np.zeros_like(genes.singletons))
    coarse = genes.merged(groups)
    labels = _iterate(coarse, coarse.singletons, rng)[0][groups]
    for _ in range(_ITERATIONS):
        labels, top = _iterate(genes, labels, rng)
    return labels.astype(np.int32), top.modularity()


class _Level(NamedTuple):
    """A graph of genes, or of groups of them, whose weights sum to 1."""

    offsets: Array
    adjacent: Array
    weights: Array
    strengths: Array
    resolution: float

    @property
    def singletons(self) -> Array:
        """The labels that make every node a community."""
        return np.arange(len(self.strengths))

    def moved(self, labels: Array, rng: Generator, bounds: Array | None = None) -> Array:
        """Better labels, from 0 up: by local moves, or by one pass of merges within `bounds`."""
        from coexa._kernels.leiden import BOUND, LABEL, QUEUE, move_nodes

        n, refining = len(labels), bounds is not None
        nodes = np.ones((5, n + 1), np.uint32)
        nodes[LABEL, :n], nodes[QUEUE, :n] = labels, rng.permutation(n)
        nodes[BOUND, :n] = 0 if bounds is None else bounds
        state = nodes, np.bincount(labels, self.strengths, 2 * n), np.zeros(2 * n)
        head, length = 0, n
        while length:
            checkpoint()
            head, length = move_nodes(*self, refining, *state, head, length, STEPS_PER_CALL)
        labels = nodes[LABEL, :n]
        return (np.cumsum(np.bincount(labels) > 0, dtype=np.uint32) - 1)[labels]

    def merged(self, groups: Array) -> "_Level":
        """The graph with one node per group."""
        from coexa._kernels.leiden import merge_nodes

        strengths = np.bincount(groups, self.strengths)
        n, room = len(strengths), min(len(self.weights), len(strengths) ** 2)
        offsets, adjacent = np.zeros(n + 1, np.uint32), np.zeros(room, np.uint32)
        weights, members = np.zeros(room), np.argsort(groups, kind="stable")
        merge_nodes(*self[:3], groups, members, np.full(n, -1), offsets, adjacent, weights)
        used = slice(offsets[-1])
        return _Level(offsets, adjacent[used], weights[used], strengths, self.resolution)

    def modularity(self) -> float:
        """The modularity when every node is its own community."""
        loops = self.adjacent == owners_of(self.offsets)
        return float(self.weights[loops].sum() - self.resolution * (self.strengths**2).sum())


def _iterate(level: _Level, labels: Array, rng: Generator) -> tuple[Array, _Level]:
    """Move nodes, split the communities into connected groups, merge each group, and repeat.

    Returns each node's place in the last level, where nothing merges any more, and that level.
    """
    places = level.singletons
    while True:
        labels = level.moved(labels, rng)
        groups = level.moved(level.singletons, rng, bounds=labels)
        if groups.max() + 1 == len(groups):
            return places, level
        level, places = level.merged(groups), groups[places]
        group_labels = np.empty_like(level.singletons)
        group_labels[groups] = labels
        labels = group_labels
