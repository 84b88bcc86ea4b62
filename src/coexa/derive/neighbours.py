"""Exact nearest neighbours, from tiles of a symmetric similarity."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from coexa._arrays import Array, blocks, owners_of, readonly
from coexa._parallel import checkpoint, parallel_map
from coexa.derive.derived import Derived, shared

_TILE = 512
_SEARCH_WIDTH = 32


class Neighbours(NamedTuple):
    """Each gene's nearest other genes, nearest first and ties to the lowest index.

    Attributes
    ----------
    indices, similarities
        Read-only int32 and float32 (genes, k). Where links run out, they hold −1 and −∞.
    """

    indices: Array
    similarities: Array


def nearest(unit_rows: Array, k: int) -> Neighbours:
    """The `k` rows with which each row has the greatest float32 dot product; at most n − 1."""
    vectors = np.ascontiguousarray(unit_rows, np.float32)
    return _search(
        lambda rows, columns: vectors[rows] @ vectors[columns].T, blocks(len(vectors), _TILE), k
    )


def neighbours(derived: Derived, k: int) -> Neighbours:
    """Each gene's `k` most similar genes; at most n − 1. One search serves all small `k`."""
    indices, similarities = _shared_search(derived, k + -k % _SEARCH_WIDTH)
    return Neighbours(readonly(indices[:, :k], np.int32), readonly(similarities[:, :k], np.float32))


@shared
def _shared_search(derived: Derived, k: int) -> Neighbours:
    if derived.supplied is not None and derived.supplied.is_sparse:
        return _of_stored_links(derived.supplied.values, k)
    return _search(derived.similarity_tile, derived.blocks, k)


def _vacant(n: int, k: int) -> tuple[Array, Array]:
    shape = n, min(k, n - 1)
    return np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32)


def _finished(best: Array, values: Array) -> Neighbours:
    return Neighbours(readonly(best, np.int32), readonly(values, np.float32))


def _of_stored_links(matrix: Any, k: int) -> Neighbours:
    from coexa._kernels.neighbours import offer

    best, values = _vacant(matrix.shape[0], k)
    genes, others = owners_of(matrix.indptr).astype(np.int64), matrix.indices.astype(np.int64)
    links = (genes != others) & (matrix.data > -np.inf)
    offer(genes[links], others[links], matrix.data[links].astype(np.float32), best, values)
    return _finished(best, values)


def _search(tile_of: Callable[[slice, slice], Array], parts: list[slice], k: int) -> Neighbours:
    """Compute each tile on or above the diagonal once, and offer it to its rows and columns."""
    from coexa._kernels.neighbours import offer

    best, values = _vacant(parts[-1].stop, k)
    if not best.size:
        return _finished(best, values)
    # A gene's worst neighbour so far only ever improves, so a stale floor is merely too lenient.
    floors = np.full(len(best), np.finfo(np.float32).min)
    locks = {part.start: threading.Lock() for part in parts}

    def keep(part: slice, genes: Array, others: Array, similarities: Array) -> None:
        with locks[part.start]:
            offer(genes, others, similarities, best, values)
            np.maximum(floors[part], values[part, -1], out=floors[part])

    def within(part: slice) -> None:
        tile = tile_of(part, part)
        i, j = np.nonzero(~np.eye(len(tile), dtype=bool))
        keep(part, i + part.start, j + part.start, tile[i, j])

    def beyond(index: int) -> None:
        rows = parts[index]
        for columns in parts[index + 1 :]:
            checkpoint()
            tile = tile_of(rows, columns)
            hits = np.flatnonzero((tile >= floors[rows, None]) | (tile >= floors[columns]))
            i, j = np.divmod(hits, tile.shape[1])
            genes, others, similarities = i + rows.start, j + columns.start, tile[i, j]
            keep(rows, genes, others, similarities)
            keep(columns, others, genes, similarities)

    parallel_map(within, parts)
    parallel_map(beyond, range(len(parts)))
    return _finished(best, values)
