"""The graph that joins genes whose similarity reaches a threshold, built tile by tile."""

import math
import threading
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy import sparse

from coexa._arrays import Array, frozen
from coexa._parallel import checkpoint, parallel_map
from coexa.derive.derived import Derived, shared
from coexa.model import CoexaError

MAX_EDGES = 10_000_000
"""The most edges that a graph may have."""

BYTES_PER_EDGE = 64
"""The peak memory of building a graph."""

SHARED_DEGREE = 64
"""One scan of the similarity serves every graph up to this mean degree."""

_DEFAULT_DEGREE = 10
_FEW_EDGES = 10_000  # a graph this small is searched quickly, whatever its mean degree
_CHANCE_NEIGHBOURS = 0.1


class _Edges(NamedTuple):
    """Every pair, once, whose similarity is over `floor`."""

    first: Array
    second: Array
    weights: Array
    floor: float

    def over(self, floor: float) -> "_Edges":
        kept = self.weights > floor
        return _Edges(self.first[kept], self.second[kept], self.weights[kept], floor)


@shared
def graph(derived: Derived, threshold: float) -> sparse.csr_array:
    """The symmetric graph of the pairs whose similarity is at least `threshold`.

    Its `data` are the float32 similarities, its `indices` ascend within a row, and it has no loops.
    """
    limit = np.finfo(np.float32).max
    floor = float(np.nextafter(np.float32(np.clip(threshold, -limit, limit)), np.float32(-np.inf)))
    edges = _strongest(derived, _edge_count(derived, SHARED_DEGREE))
    if edges.floor > floor:
        edges = _scan(derived, floor, MAX_EDGES)
    if edges.floor > floor:
        raise CoexaError(
            f"Over {MAX_EDGES:,} pairs reach a similarity of {threshold:g}, too many for a graph. "
            f"Choose a threshold above {edges.floor:.3g}, or keep fewer genes."
        )
    first, second, weights, _ = edges.over(floor)
    ends = np.concatenate([first, second]), np.concatenate([second, first])
    checkpoint()
    matrix = sparse.csr_array((np.tile(weights, 2), ends), shape=(derived.n_genes,) * 2)
    for array in matrix.data, matrix.indices, matrix.indptr:
        frozen(array)
    return matrix


def threshold_for_degree(derived: Derived, degree: float) -> float:
    """The lowest threshold that leaves genes at most `degree` neighbours on average.

    If the strongest pairs tie and are already too many, it is their similarity.
    """
    count = _edge_count(derived, degree)
    edges = _strongest(derived, max(count, _edge_count(derived, SHARED_DEGREE)))
    floor = max(edges.floor, _floor_leaving(edges.weights, count))
    weights = edges.weights[edges.weights > floor]
    if len(weights):
        return float(weights.min())
    return floor if math.isfinite(floor) else 0.0


def default_threshold(derived: Derived) -> float:
    """A threshold that leaves the graph sparse and, for correlations, nearly free of chance edges.

    An edge list is a graph already, so all of it is kept.
    """
    n, supplied = derived.n_genes, derived.supplied
    if supplied is not None and supplied.is_sparse:
        return threshold_for_degree(derived, n)
    degree = max(_DEFAULT_DEGREE, 2 * _FEW_EDGES / n)
    if supplied is not None:
        return threshold_for_degree(derived, min(degree, n / 3))
    return max(threshold_for_degree(derived, degree), _beyond_chance(derived))


def _beyond_chance(derived: Derived) -> float:
    """The correlation that an unrelated gene rarely reaches with any other, by Fisher's z."""
    tails = 1 if derived.recipe.signed else 2
    z = -NormalDist().inv_cdf(_CHANCE_NEIGHBOURS / (tails * derived.n_genes))
    return math.tanh(z / math.sqrt(max(derived.shape.samples - 3, 1)))


def _edge_count(derived: Derived, degree: float) -> int:
    return int(min(derived.n_genes * degree / 2, MAX_EDGES))


def _floor_leaving(weights: Array, count: int) -> float:
    """The lowest value that at most `count` weights exceed."""
    return float(np.partition(weights, -count - 1)[-count - 1]) if len(weights) > count else -np.inf


@shared
def _strongest(derived: Derived, count: int) -> _Edges:
    return _scan(derived, -np.inf, count)


def _scan(derived: Derived, floor: float, count: int) -> _Edges:
    """The pairs over `floor`, which rises as far as it must to leave at most `count`."""
    pool = _StrongestEdges(floor, count)

    def scan_band(index: int) -> None:
        rows = derived.blocks[index]
        for columns in derived.blocks[index:]:
            checkpoint()
            tile = derived.similarity_tile(rows, columns)
            hits = tile > pool.floor
            hits = np.triu(hits, 1) if rows == columns else hits
            i, j = np.divmod(np.flatnonzero(hits).astype(np.int32), tile.shape[1])
            pool.add(i + rows.start, j + columns.start, tile[i, j])

    if derived.supplied is not None and derived.supplied.is_sparse:
        upper = sparse.triu(derived.supplied.values, 1)
        pool.add(upper.row, upper.col, np.fmax(upper.data, -np.inf, dtype=np.float32))
    else:
        parallel_map(scan_band, range(len(derived.blocks)))
    return pool.thinned()


class _StrongestEdges:
    """Collects edges from any thread and sheds the weakest, to the same end in any order."""

    def __init__(self, floor: float, count: int) -> None:
        self.floor, self._count = floor, count
        self._parts: list[_Edges] = []
        self._size = 0
        self._lock = threading.Lock()

    def add(self, first: Array, second: Array, weights: Array) -> None:
        with self._lock:
            self._parts.append(_Edges(first, second, weights, self.floor))
            self._size += len(weights)
            if self._size > 1.5 * self._count:
                self.thinned()

    def thinned(self) -> _Edges:
        first, second, weights = (np.concatenate([p[i] for p in self._parts]) for i in range(3))
        self.floor = max(self.floor, _floor_leaving(weights, self._count))
        edges = _Edges(first, second, weights, self.floor).over(self.floor)
        self._parts, self._size = [edges], len(edges.weights)
        return edges
