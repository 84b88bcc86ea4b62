"""Average linkage over a graph of links: one tree for each connected part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array, offsets_of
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
        lists = _link_lists(links)
        parents, sizes = np.full(2 * n, -1, np.int32), np.ones(2 * n, np.int32)
        forest, chain = (parents, sizes, np.arange(2 * n, dtype=np.int32)), np.empty(n, np.int32)
        clusters = *(np.arange(n, dtype=kind) for kind in ("u4", "u4", "i4")), np.ones(n, "f4")
        seed, count, free = 0, n, int(lists[3][-1])
        while seed < count:
            checkpoint()
            seeds = seed, min(seed + _SEEDS_PER_STEP, count)
            count, free = agglomerate(lists, clusters, forest, chain, seeds, (count, free))
            seed = seeds[1]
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
        n, sample = len(self.order), sets.sample
        offsets, bases = offsets_of(sample.sizes), np.repeat(np.arange(len(sets)) * n, sample.sizes)
        places = (np.sort(self.starts[sample.genes] + bases) - bases).astype(np.int32)
        best, nodes = 1 / sets.sizes, sets.genes[sets.bounds[:, 0]]
        tree = self._joins(), np.append(self.sizes, np.int32(0)), np.empty((2, n), np.int32)
        checkpoint()
        best_jaccards(places, offsets, sets.sizes, *tree, best, nodes)
        return best, nodes

    def _joins(self) -> Array:
        """The lowest common ancestors that `best_jaccards` takes; later merges lie higher."""
        n, branches = len(self.order), np.flatnonzero(self.parents >= 0)
        second = branches[self.starts[branches] > self.starts[self.parents[branches]]]
        joins = np.full((n.bit_length(), n), len(self.parents), np.int32)
        joins[0, self.starts[second] - 1] = self.parents[second]
        for level, below in enumerate(joins[:-1]):
            reach = 1 << level
            np.maximum(below[:-reach], below[reach:], out=joins[level + 1, :-reach])
        return joins


def _link_lists(links: NeighbourGraph) -> tuple[Array, ...]:
    """Every gene's links in both directions, as `agglomerate` takes them."""
    n, k = links.targets.shape
    offsets = np.arange(n + 1, dtype=np.int32) * k
    one_way = csr_array((links.weights.ravel(), links.targets.ravel(), offsets), (n, n))
    graph = one_way + one_way.T
    targets, weights = np.empty(2 * graph.nnz, np.uint32), np.empty(2 * graph.nnz, np.float32)
    targets[: graph.nnz], weights[: graph.nnz] = graph.indices, graph.data
    starts, stops = graph.indptr[:-1].astype(np.int64), graph.indptr[1:].astype(np.int64)
    return targets, weights, starts, stops, np.zeros(n, np.float32)
