"""A graph that loses genes or edges as paracliques are taken from it."""

import numpy as np
from scipy import sparse

from coexa._arrays import Array
from coexa.methods._graphs.subgraphs import Subgraphs

_COMPACT_BELOW = 0.95  # of the genes that the lists held when they were last compacted


class ShrinkingGraph(Subgraphs):
    """`Subgraphs` with deletion. A deleted edge points at an extra gene that is never `alive`."""

    def __init__(self, graph: sparse.csr_array) -> None:
        super().__init__(graph)
        self._nowhere = self._n_listed = len(self.order)
        self.alive = np.arange(self._nowhere + 1) < self._nowhere

    def living(self, genes: Array) -> Array:
        """Those of `genes` that are still in the graph."""
        return genes[self.alive[genes]]

    def neighbours(self, genes: Array | list[int]) -> Array:
        """The neighbours of each of `genes`, the gene itself included, all in one array."""
        rows = [lists.row(gene) for lists in (self.earlier, self.later) for gene in genes]
        return self.living(np.concatenate(rows))

    def delete_genes(self, genes: Array) -> None:
        """Remove these genes."""
        self.alive[genes] = False
        n_alive = int(self.alive.sum())
        if n_alive < _COMPACT_BELOW * self._n_listed:
            self.later, self._n_listed = self.later.where(self.alive[self.later.entries]), n_alive

    def delete_edges(self, genes: Array) -> None:
        """Remove the edges among these genes."""
        inside = np.zeros(len(self.alive), bool)
        inside[genes] = True
        for gene in genes:
            for row in self.earlier.row(gene), self.later.row(gene):
                row[inside[row] & (row != gene)] = self._nowhere
