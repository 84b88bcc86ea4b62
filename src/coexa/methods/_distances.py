"""The whole matrix of distances between genes, for the methods that work from medoids."""

import math
from collections.abc import Callable

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.derive.correlation import symmetric_matrix
from coexa.prepare.profiles import unit_length

_Tiles = Callable[[slice, slice], Array]


def distance_matrix(derived: Derived, distance: str) -> Array:
    """Read-only, symmetric float32 (genes, genes), with 0 between a gene and its duplicates.

    `distance` is "euclidean", "cosine" or "correlation"; a supplied similarity uses the last.
    """
    if derived.supplied is not None:
        tile_of = _below_ceiling(derived)
    elif distance == "correlation":
        tile_of = _one_minus_similarity(derived)
    elif distance == "cosine":
        tile_of = _squared(unit_length(derived.profiles()) * 0.5**0.5)
    else:
        tile_of = _euclidean(derived.profiles())

    def tile(rows: slice, columns: slice) -> Array:
        values = tile_of(rows, columns)
        if rows == columns:
            values = np.triu(values, 1)
            values += values.T
        return values

    return symmetric_matrix(derived.blocks, tile)


def _squared(points: Array) -> _Tiles:
    points = points - points.mean(axis=0)
    lengths, ones = (points**2).sum(axis=1, keepdims=True), np.ones((len(points), 1))
    left, right = np.hstack([-2 * points, lengths, ones]), np.hstack([points, ones, lengths])
    rounding = (1e-13 * lengths).astype(np.float32)

    def tile(rows: slice, columns: slice) -> Array:
        squares = (left[rows] @ right[columns].T).astype(np.float32)
        squares[squares <= rounding[rows]] = 0
        return squares

    return tile


def _euclidean(points: Array) -> _Tiles:
    unit = 2.0 ** math.frexp(np.ptp(points))[1]  # keeps the squares in float32's range, exactly
    squared = _squared(points / unit)

    def tile(rows: slice, columns: slice) -> Array:
        squares = squared(rows, columns)
        return np.multiply(np.sqrt(squares, out=squares), unit, out=squares)

    return tile


def _one_minus_similarity(derived: Derived) -> _Tiles:
    def tile(rows: slice, columns: slice) -> Array:
        distances = 1 - derived.similarity_tile(rows, columns)
        distances[distances < 1e-6] = 0  # what float32 leaves of a perfect correlation
        return distances

    return tile


def _below_ceiling(derived: Derived) -> _Tiles:
    """1 − similarity, shifted if that would be negative; no link is farther than any link."""

    def extremes(rows: slice) -> tuple[float, float]:
        band = derived.similarity_rows(rows)
        return band.min(initial=0, where=np.isfinite(band)), band.max(initial=1)

    lows, highs = zip(*parallel_map(extremes, derived.blocks), strict=True)
    ceiling = max(highs)
    no_link = 2 * (ceiling - min(lows))
    return lambda rows, columns: np.minimum(
        ceiling - derived.similarity_tile(rows, columns), no_link
    )
