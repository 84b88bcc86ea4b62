"""Optimise modularity by the Leiden algorithm (Traag, Waltman and van Eck 2019)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from coexa._arrays import Array, owners_of
from coexa._parallel import checkpoint
from coexa.methods._graphs.budget import STEPS_PER_CALL
from coexa.methods._graphs.subgraphs import Lists

_ITERATIONS = 2


def communities(
    graph: sparse.csr_array, resolution: float, rng: np.random.Generator
) -> tuple[Array, float]:
    """Each node's community, and their modularity, in a symmetric graph of positive weights."""
    edges, weights = Lists.of(graph), graph.data / graph.data.sum(dtype=np.float64)
    strengths = np.bincount(owners_of(edges.offsets), weights, graph.shape[0])
    genes = _Level(edges, weights, strengths, resolution)
    labels = np.arange(len(strengths))
    for _ in range(_ITERATIONS):
        labels, top = _iterate(genes, labels, rng)
    return labels, top.modularity()


@dataclass(frozen=True)
class _Level:
    """A graph of genes, or of groups of them, whose weights sum to 1."""

    edges: Lists
    weights: Array
    strengths: Array
    resolution: float

    def moved(self, labels: Array, rng: np.random.Generator, bounds: Array | None = None) -> Array:
        """Better labels, from 0 up: by local moves, or by one pass of merges within `bounds`."""
        from coexa._kernels.leiden import BOUND, LABEL, QUEUE, move_nodes

        n, refining = len(labels), bounds is not None
        nodes = np.ones((5, n + 1), np.int32)
        nodes[LABEL, :n], nodes[QUEUE, :n] = labels, rng.permutation(n)
        nodes[BOUND, :n] = 0 if bounds is None else bounds
        graph = *self.edges, self.weights, self.strengths, self.resolution
        state = nodes, np.bincount(labels, self.strengths, 2 * n), np.zeros(2 * n)
        head, length = 0, n
        while length:
            checkpoint()
            head, length = move_nodes(*graph, refining, *state, head, length, STEPS_PER_CALL)
        labels = nodes[LABEL, :n]
        return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]

    def merged(self, groups: Array) -> "_Level":
        """The graph with one node per group."""
        from coexa._kernels.leiden import merge_nodes

        strengths = np.bincount(groups, self.strengths)
        n, room = len(strengths), min(len(self.weights), len(strengths) ** 2)
        offsets, adjacent, weights = (
            np.zeros(n + 1, np.int64),
            np.zeros(room, np.int32),
            np.zeros(room),
        )
        members, places = np.argsort(groups, kind="stable"), np.full(n, -1)
        merge_nodes(*self.edges, self.weights, groups, members, places, offsets, adjacent, weights)
        used = slice(offsets[-1])
        return _Level(Lists(offsets, adjacent[used]), weights[used], strengths, self.resolution)

    def modularity(self) -> float:
        """That of the partition in which every node is a community."""
        loops = self.edges.entries == owners_of(self.edges.offsets)
        return float(self.weights[loops].sum() - self.resolution * (self.strengths**2).sum())


def _iterate(level: _Level, labels: Array, rng: np.random.Generator) -> tuple[Array, _Level]:
    """Move nodes, split the communities into connected groups, merge each group, and repeat.

    Returns each gene's node in the last level, where nothing merges any more, and that level.
    """
    node_of_gene = np.arange(len(labels))
    while True:
        labels = level.moved(labels, rng)
        groups = level.moved(np.arange(len(labels)), rng, bounds=labels)
        if groups.max() + 1 == len(groups):
            return node_of_gene, level
        level, node_of_gene = level.merged(groups), groups[node_of_gene]
        group_labels = np.empty(len(level.strengths), labels.dtype)
        group_labels[groups] = labels
        labels = group_labels
