"""Average linkage over a graph of links: one tree for each connected part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array
from coexa._kernels.forest import agglomerate, best_jaccards, lay_out
from coexa._parallel import checkpoint
from coexa.methods.stable.graph import NeighbourGraph
from coexa.methods.stable.slices import SetSlices

_SEEDS_PER_STEP = 512


@dataclass(frozen=True, eq=False)
class Forest:
    """The genes and their merges, as nodes. Every array is int32.

    Attributes
    ----------
    parents, sizes
        Each node's parent, or −1 at a root, and its number of genes.
    order, starts
        Node ``v`` holds the genes ``order[starts[v] : starts[v] + sizes[v]]``.
    """

    parents: Array
    sizes: Array
    order: Array
    starts: Array

    @classmethod
    def grow(cls, links: NeighbourGraph) -> Self:
        """Merge the two clusters of greatest mean weight, until no link is left between any."""
        n = len(links.targets)
        lists, last = _link_lists(links)
        parents, slots, chain = np.full((3, 2 * n), -1, np.int32)
        sizes = np.ones(2 * n, np.int32)
        clusters = last, np.arange(2 * n, dtype=np.int32), slots, sizes
        seed, count = 0, n
        while seed < count:
            checkpoint()
            seeds = seed, min(seed + _SEEDS_PER_STEP, count)
            seed, count = seeds[1], agglomerate(lists, clusters, parents, chain, seeds, count)
        parents, sizes, starts = parents[:count], sizes[:count], np.empty(count, np.int32)
        lay_out(parents, sizes, starts, np.zeros(count + 1, np.int32))
        return cls(parents, sizes, np.argsort(starts[:n]).astype(np.int32), starts)

    def spaced(self, step: float) -> Array:
        """A mask of the nodes: of nested ones within this share in size, only the largest."""
        scales = np.floor(np.log(self.sizes) / np.log1p(step))
        return scales < np.append(scales, np.inf)[self.parents]

    def orientation(self, points: Array) -> Array:
        """A sign for each gene, such that the branches of every node correlate positively."""
        count, n = len(self.parents), len(points)
        sums, signs = np.zeros((count, points.shape[1]), np.float32), np.ones(count, np.float32)
        sums[:n] = points
        branches = np.flatnonzero(self.parents >= 0)
        pairs = list(zip(branches.tolist(), self.parents[branches].tolist(), strict=True))
        for node, parent in pairs:
            signs[node] = -1 if sums[node] @ sums[parent] < 0 else 1
            sums[parent] += signs[node] * sums[node]
        for node, parent in reversed(pairs):
            signs[node] *= signs[parent]
        return signs[:n]

    def genes_in(self, node: int) -> Array:
        """The genes of one node."""
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def genes_of(self, nodes: Array) -> SetSlices:
        """The genes of these nodes."""
        starts = self.starts[nodes]
        return SetSlices(self.order, np.column_stack([starts, starts + self.sizes[nodes]]))

    def matches(self, sets: SetSlices) -> tuple[Array, Array]:
        """Each set's best Jaccard with a node, and that node."""
        best, nodes = np.zeros(len(sets)), np.zeros(len(sets), np.int32)
        tree = self.parents, self.sizes, np.zeros((2, len(self.sizes)), np.int32)
        for step in sets.steps():
            best_jaccards(sets.genes, sets.bounds[step], *tree, best[step], nodes[step])
        return best, nodes


def _link_lists(links: NeighbourGraph) -> tuple[tuple[Array, Array, Array], Array]:
    """Every gene's links in both directions, as `agglomerate` takes them, and each list's end."""
    n, k = links.targets.shape
    one_way = csr_array(
        (links.weights.ravel(), links.targets.ravel(), np.arange(n + 1) * k), (n, n)
    )
    graph, heads = one_way + one_way.T, np.zeros(2 * n, np.int32)
    linked = np.flatnonzero(np.diff(graph.indptr))
    last = np.arange(2 * n, dtype=np.int32)
    last[linked] = 2 * n + graph.indptr[linked + 1] - 1
    following = np.arange(1, 2 * n + graph.nnz + 1, dtype=np.int32)
    following[: 2 * n] = following[last] = -1
    following[linked] = 2 * n + graph.indptr[linked]
    targets = np.concatenate([heads, graph.indices], dtype=np.int32)
    return (following, targets, np.concatenate([heads, graph.data], dtype=np.float32)), last
