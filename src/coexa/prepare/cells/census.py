"""The first pass over the cells, and the means to make the later ones."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of, owners_of
from coexa._parallel import parallel_map
from coexa.model.cells import CellCounts
from coexa.prepare.order import by_name

_T = TypeVar("_T")
_KEY_BITS = 38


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
    detected
        For each gene of `counts`, the number of chosen cells that have it.
    """

    counts: CellCounts
    chosen: Array
    depth: Array
    keys: Array
    detected: Array

    @classmethod
    def of(cls, counts: CellCounts, wanted: Array) -> Self:
        """Count the `wanted` cells, and leave out those that are empty."""
        weights = np.empty(len(counts.genes), np.uint64)
        random = np.random.default_rng(0).integers(1 << _KEY_BITS, size=len(weights))
        weights[by_name(counts.genes)] = random
        detected, lock = np.zeros(len(weights), np.int64), threading.Lock()

        def count(piece: sparse.csr_array, _: slice) -> tuple[Array, Array]:
            seen = np.bincount(piece.indices, minlength=len(weights))
            with lock:
                np.add(detected, seen, out=detected)
            whole = sparse.csr_array(
                (piece.data.astype(np.uint64), piece.indices, piece.indptr), piece.shape
            )
            return whole @ np.ones_like(weights), whole @ weights % (1 << _KEY_BITS)

        depth, keys = map(np.concatenate, zip(*over_pieces(counts, wanted, count), strict=True))
        chosen = wanted.copy()
        chosen[wanted] = depth > 0
        return cls(counts, chosen, depth[depth > 0].astype(float), keys[depth > 0], detected)

    def __len__(self) -> int:
        return len(self.depth)

    def rows(self, cells: Array, genes: Array) -> sparse.csr_array:
        """The counts of some of the chosen cells and of some genes, both in the given order."""
        wanted = np.zeros(len(self.chosen), bool)
        wanted[np.flatnonzero(self.chosen)[cells]] = True
        parts = over_pieces(self.counts, wanted, lambda piece, _: columns(piece, genes))
        stacked = sparse.vstack(parts, format="csr")
        del parts
        return stacked[np.argsort(np.argsort(cells))]

    def sums(self, labels: Array, genes: Array) -> Array:
        """The genes' total counts in each group of cells: float64 (genes, groups), and exact."""
        totals, lock = np.zeros((labels.max() + 1, len(self.detected))), threading.Lock()

        def add(piece: sparse.csr_array, cells: slice) -> None:
            own = labels[cells]
            shape = len(totals), len(own)
            part = sparse.csr_array((np.ones(len(own)), (own, np.arange(len(own)))), shape) @ piece
            with lock:
                totals[owners_of(part.indptr), part.indices] += part.data

        over_pieces(self.counts, self.chosen, add)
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
