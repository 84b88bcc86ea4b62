"""The first pass over the cells, and the means to make the later ones."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of, owners_of
from coexa._parallel import parallel_map
from coexa.model.cells import CellCounts
from coexa.prepare.order import by_name

_T = TypeVar("_T")
_KEY_BITS = 38
_CLIP = 4


@dataclass(frozen=True, eq=False)
class Census:
    """The cells to analyse, in the input's order.

    Attributes
    ----------
    chosen
        A mask over the cells of `counts`.
    depth
        Each chosen cell's total count.
    keys
        A hash of each chosen cell's counts. Sorting by it shuffles the cells, in the same way
        whatever the order of the input.
    detected, totals
        For each gene of `counts`, the number of chosen cells that have it, and its total count.
    """

    counts: CellCounts
    chosen: Array
    depth: Array
    keys: Array
    detected: Array
    totals: Array

    @classmethod
    def of(cls, counts: CellCounts, wanted: Array) -> Self:
        """Count the `wanted` cells, and leave out those that are empty."""
        weights = np.empty(len(counts.genes), np.uint64)
        random = np.random.default_rng(0).integers(1 << _KEY_BITS, size=len(weights))
        weights[by_name(counts.genes)] = random
        margins, lock = np.zeros((2, len(weights))), threading.Lock()

        def count(piece: sparse.csr_array, _: slice) -> tuple[Array, Array]:
            indices = piece.indices.astype(np.intp)
            own = [np.bincount(indices, values, len(weights)) for values in (None, piece.data)]
            with lock:
                np.add(margins, own, out=margins)
            whole = sparse.csr_array(
                (piece.data.astype(np.uint64), piece.indices, piece.indptr), piece.shape
            )
            return whole @ np.ones_like(weights), whole @ weights % (1 << _KEY_BITS)

        depth, keys = map(np.concatenate, zip(*over_pieces(counts, wanted, count), strict=True))
        chosen = wanted.copy()
        chosen[wanted] = depth > 0
        return cls(counts, chosen, depth[depth > 0].astype(float), keys[depth > 0], *margins)

    def __len__(self) -> int:
        return len(self.depth)

    @cached_property
    def shuffled(self) -> Array:
        """The chosen cells in the order of their keys."""
        return np.argsort(self.keys, kind="stable")

    def over_clipped(self, function: Callable[[sparse.csr_array, slice], _T]) -> list[_T]:
        """`over_pieces` of the chosen cells, with their counts `clipped`."""
        return over_pieces(
            self.counts,
            self.chosen,
            lambda piece, cells: function(self.clipped(piece, self.depth[cells]), cells),
        )

    def clipped(self, piece: sparse.csr_array, depth: Array) -> sparse.csr_array:
        """Counts of at most a few times the gene's mean non-zero count; more in deep cells.

        One cell's burst, or an amplification artefact, would otherwise decide a whole metacell.
        """
        high = np.flatnonzero(piece.data > _CLIP)
        genes, cells = piece.indices[high], np.searchsorted(piece.indptr, high, "right") - 1
        relative = np.maximum(depth[cells] / self.depth.mean(), 1)
        data = piece.data.copy()
        limits = np.ceil(_CLIP * relative * self.totals[genes] / self.detected[genes])
        data[high] = np.minimum(data[high], limits)
        return sparse.csr_array((data, piece.indices, piece.indptr), piece.shape)

    def rows(self, cells: Array, genes: Array) -> sparse.csr_array:
        """The clipped counts of some of the chosen cells and of some genes, both in the given order."""
        wanted = np.zeros(len(self.chosen), bool)
        wanted[np.flatnonzero(self.chosen)[cells]] = True
        depth = self.depth[np.sort(cells)]
        parts = over_pieces(
            self.counts, wanted, lambda piece, own: columns(self.clipped(piece, depth[own]), genes)
        )
        stacked = sparse.vstack(parts, format="csr")
        del parts
        return stacked[np.argsort(np.argsort(cells))]

    def sums(self, labels: Array, genes: Array) -> Array:
        """The genes' clipped counts in each group of cells: float64 (genes, groups), and exact."""
        totals, lock = np.zeros((labels.max() + 1, len(self.detected))), threading.Lock()

        def add(piece: sparse.csr_array, cells: slice) -> None:
            own = labels[cells]
            shape = len(totals), len(own)
            part = sparse.csr_array((np.ones(len(own)), (own, np.arange(len(own)))), shape) @ piece
            with lock:
                totals[owners_of(part.indptr), part.indices] += part.data

        self.over_clipped(add)
        return totals.T[genes]


def over_pieces(
    counts: CellCounts, wanted: Array, function: Callable[[sparse.csr_array, slice], _T]
) -> list[_T]:
    """Apply a function to each piece's wanted cells, and their range among all those wanted."""
    offsets = offsets_of([np.count_nonzero(wanted[cells]) for cells in counts.pieces])

    def apply(number: int) -> _T:
        piece, own = counts.read(number), wanted[counts.pieces[number]]
        return function(piece if own.all() else piece[own], slice(*offsets[number : number + 2]))

    return parallel_map(apply, np.flatnonzero(np.diff(offsets)).tolist())


def columns(piece: sparse.csr_array, genes: Array) -> sparse.csr_array:
    """A copy with these genes, stored in this order so that no sum depends on the input's."""
    return piece[:, genes].tocsc().tocsr()
