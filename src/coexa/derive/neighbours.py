"""Exact nearest neighbours, from tiles of a symmetric similarity."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from coexa._arrays import Array, blocks, owners_of, readonly
from coexa._parallel import checkpoint, parallel_map
from coexa.derive.derived import Derived, shared

TILE = 512
_SEARCH_WIDTH = 32
_LEAST = np.finfo(np.float32).min  # anything above −∞ is a link


class Neighbours(NamedTuple):
    """Each gene's nearest other genes, nearest first and ties to the lowest index.

    Attributes
    ----------
    indices, similarities
        Read-only int32 and float32 (genes, k). Where links run out, they hold −1 and −∞.
    """

    indices: Array
    similarities: Array

    def first(self, k: int) -> "Neighbours":
        """The nearest `k` of them; at most n − 1."""
        kept = np.s_[:, : min(k, len(self.indices) - 1)]
        return Neighbours(
            readonly(self.indices[kept], np.int32), readonly(self.similarities[kept], np.float32)
        )


def nearest(unit_rows: Array, k: int) -> Neighbours:
    """The `k` rows with which each row has the greatest float32 dot product; at most n − 1."""
    vectors = np.ascontiguousarray(unit_rows, np.float32)
    parts = blocks(len(vectors), TILE)
    return search(lambda rows, columns: vectors[rows] @ vectors[columns].T, parts, k).first(k)


def neighbours(derived: Derived, k: int) -> Neighbours:
    """Each gene's `k` most similar genes; at most n − 1. One search serves all small `k`."""
    return _shared_search(derived, min(k + -k % _SEARCH_WIDTH, derived.n_genes)).first(k)


@shared
def _shared_search(derived: Derived, k: int) -> Neighbours:
    if derived.supplied is not None and derived.supplied.is_sparse:
        return _of_stored_links(derived.supplied.values, k)
    return search(derived.similarity_tile, derived.blocks, k)


def search(tile_of: Callable[[slice, slice], Array], parts: list[slice], k: int) -> Neighbours:
    """`k` places for each item, filled from each tile on or above the diagonal."""
    from coexa._kernels.neighbours import LAST, offer_tile, ordered

    count = parts[-1].stop
    floors = np.full(count, _LEAST)
    keys = np.full((count, k + 1), np.int64(ordered(_LEAST.view(np.int32))) << 32)
    keys[:, -1] = np.iinfo(np.int64).max
    locks = [threading.RLock() for _ in parts]

    def sweep(index: int) -> None:
        rows = parts[index]
        for other, columns in enumerate(parts[index:], index):
            checkpoint()
            tile = readonly(tile_of(rows, columns), np.float32)
            words = np.zeros(-(-tile.shape[1] // 8), np.int64)
            with locks[index], locks[other]:
                offer_tile(tile, rows.start, columns.start, keys, floors, words, words.view("u1"))

    parallel_map(sweep, range(len(parts)))
    best = keys[:, -2::-1]
    indices, values = LAST - best.astype(np.int32), ordered((best >> 32).astype(np.int32))
    vacant = indices == LAST
    return Neighbours(
        np.where(vacant, -1, indices), np.where(vacant, -np.inf, values.view(np.float32))
    )


def _of_stored_links(matrix: Any, k: int) -> Neighbours:
    genes, others, values = owners_of(matrix.indptr), matrix.indices, matrix.data.astype(np.float32)
    order = np.lexsort((others, -values, genes))
    order = order[((genes != others) & (values > -np.inf))[order]]
    places = np.arange(len(order)) - np.searchsorted(genes[order], genes[order])
    order, places = order[places < k], places[places < k]
    shape = matrix.shape[0], k
    found = Neighbours(np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32))
    found.indices[genes[order], places] = others[order]
    found.similarities[genes[order], places] = values[order]
    return found
