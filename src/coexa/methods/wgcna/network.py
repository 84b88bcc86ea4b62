"""The weighted network, and the topological overlap of its genes."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, blocks, frozen
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.derive.correlation import symmetric_matrix

KINDS = ("signed", "unsigned", "signed-hybrid")

FAINTEST = 1e-18
"""Weaker links are raised to this, as their products would be denormal, and very slow."""

BAND = 768
"""How many rows of the overlap are computed at a time."""

_STRIP = 128


class Network(NamedTuple):
    """All that decides the topological overlap."""

    kind: str
    power: float
    signed_overlap: bool


def link_strengths(correlations: Array, kind: str) -> Array:
    """A new array of the adjacencies at power 1."""
    if kind == "signed":
        return (1 + correlations) / 2
    return np.abs(correlations) if kind == "unsigned" else np.maximum(correlations, 0)


def adjacency(derived: Derived, network: Network) -> Array:
    """A new float32 (genes, genes) with a zero diagonal; a signed overlap keeps the signs of r."""

    def tile(rows: slice, columns: slice) -> Array:
        correlations = derived.correlation_tile(rows, columns)
        links = link_strengths(correlations, network.kind)
        np.clip(links, FAINTEST ** (1 / network.power), 1, out=links)
        links **= network.power
        return np.copysign(links, correlations, out=links) if network.signed_overlap else links

    matrix = symmetric_matrix(derived.blocks, tile)
    matrix.flags.writeable = True
    np.fill_diagonal(matrix, 0)
    return matrix


def into_overlap(matrix: Array) -> Array:
    """Overwrite an `adjacency` with its topological overlap. The diagonal stays zero.

    From the diagonal on, a band of rows depends on no earlier row. So one matrix is enough, and
    half of its product with itself.
    """
    parts = blocks(len(matrix), _STRIP)
    connectivity = np.hstack(parallel_map(lambda rows: np.abs(matrix[rows]).sum(axis=1), parts))

    def overlap(tile: tuple[slice, slice]) -> Array:
        rows, columns = tile
        links, values = matrix[tile], matrix[rows] @ matrix[columns].T
        values += links
        most = np.minimum(connectivity[rows, None], connectivity[columns])
        most += 1 - np.abs(links)
        return np.divide(np.abs(values, out=values), most, out=values)

    def mirror(rows: slice) -> None:
        for columns in parts[: rows.start // _STRIP]:
            matrix[rows, columns] = matrix[columns, rows].T
        upper = np.triu(matrix[rows, rows], 1)
        matrix[rows, rows] = upper + upper.T

    bands = blocks(len(matrix), BAND)
    for index, rows in enumerate(bands):
        tiles = [(rows, columns) for columns in bands[index:]]
        for tile, values in zip(tiles, parallel_map(overlap, tiles), strict=True):
            matrix[tile] = values
    parallel_map(mirror, parts[::-1])
    return frozen(matrix)
