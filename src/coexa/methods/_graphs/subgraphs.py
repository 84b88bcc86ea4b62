"""Cut a graph into the small, dense subgraphs in which cliques are sought."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of, owners_of
from coexa._parallel import checkpoint
from coexa.methods._budget import Budget

_SET_UP_STEPS = 10_000  # the charge for the Python around each subgraph


class Lists(NamedTuple):
    """Lists of indices in CSR form, as kernels take them: writable int64 and int32."""

    offsets: Array
    entries: Array

    @classmethod
    def of(cls, matrix: sparse.sparray) -> "Lists":
        """A copy of where a compressed sparse matrix stores its values."""
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))

    def row(self, index: int) -> Array:
        """A view of one list."""
        return self.entries[self.offsets[index] : self.offsets[index + 1]]

    def where(self, kept: Array) -> "Lists":
        """The same lists, with only the entries that a mask keeps."""
        positions = np.flatnonzero(kept)
        return Lists(np.searchsorted(positions, self.offsets), self.entries[positions])

    def matrix(self, columns: int) -> sparse.csr_array:
        """A Boolean matrix with one row per list."""
        # Wide offsets would make SciPy widen the entries too.
        offsets = self.offsets.astype(sparse.get_index_dtype(maxval=len(self.entries)))
        stored = np.ones(len(self.entries), bool), self.entries, offsets
        return sparse.csr_array(stored, shape=(len(self.offsets) - 1, columns))


class Subgraphs:
    """A graph as one subgraph per gene, for use by one thread.

    Every clique lies among the `later` neighbours of its earliest gene, its *root*.

    Attributes
    ----------
    order
        A degeneracy order of the genes, which keeps the longest list of later neighbours shortest.
    earlier, later
        Each gene's neighbours on either side of it, ascending. `later` includes the gene itself.
    """

    def __init__(self, graph: sparse.csr_array) -> None:
        from coexa._kernels.subgraphs import peel

        neighbours, n = Lists.of(graph), graph.shape[0]
        degrees = np.diff(neighbours.offsets)
        self.order = np.argsort(degrees, kind="stable")
        ranks = np.argsort(self.order)
        peel(*neighbours, degrees, self.order, ranks, offsets_of(np.bincount(degrees)))
        checkpoint()
        is_later = ranks[neighbours.entries] > ranks[owners_of(neighbours.offsets)]
        self.earlier = neighbours.where(~is_later)
        checkpoint()
        loops = sparse.eye_array(n, dtype=bool, format="csr")
        self.later = Lists.of(neighbours.where(is_later).matrix(n) + loops)
        self._scratch = np.full((2, n + 1), -1, np.int32)

    def links(self, genes: Array, inside: int, budget: Budget) -> Array:
        """Each gene's links to the first `inside` of `genes`, as one column of bits.

        The result is uint64 (words, genes), with the genes padded to a multiple of 64.
        """
        from coexa._kernels.subgraphs import induce

        links = np.zeros(((inside + 63) >> 6, (len(genes) + 63) & -64), np.uint64)
        budget.left -= _SET_UP_STEPS + induce(*self.later, genes, inside, self._scratch, links)
        return links


def search_stack(n: int, sets_per_node: int) -> Array:
    """Room for a search through `n` genes, whose first node's first bitset holds them all."""
    words = (n + 63) >> 6
    stack = np.zeros((n + 1, sets_per_node, words), np.uint64)
    stack[0, 0] = np.frombuffer(((1 << n) - 1).to_bytes(8 * words, "little"), "<u8")
    return stack
