"""Each gene's strongest correlations within its modules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, offsets_of, owners_of, readonly
from coexa._parallel import parallel_map
from coexa.derive.correlation import TILE, Correlation
from coexa.model import Dataset


class Edges(NamedTuple):
    """Pairs of the dataset's genes, each once, with their r and the first set that joins them."""

    first: Array
    second: Array
    r: Array
    sets: Array


def strongest_edges(dataset: Dataset, sets: Sequence[Array], per_gene: int) -> Edges:
    """Join each gene to its closest others within each of its sets.

    Every gene keeps its own best edges, so thinning isolates none, and a hub, which is among many
    genes' best, keeps the most. A pair is correlated once, however many sets share it.
    """
    from coexa._kernels.edges import closest_members

    listed = np.concatenate([*sets, np.empty(0, np.intp)])
    if not len(listed):
        return Edges(listed, listed, np.empty(0), listed)
    # In order of first appearance, a set's genes lie together, and most tiles are never needed.
    genes = listed[np.sort(np.unique(listed, return_index=True)[1])]
    places = np.empty(genes.max() + 1, np.int32)
    places[genes] = np.arange(len(genes))
    members, offsets = places[listed], offsets_of([len(each) for each in sets])
    owners, tiles = owners_of(offsets), members // TILE
    correlation = Correlation(dataset.expression.values[genes], dataset.recipe.correlation)

    def of_block(rows: slice) -> tuple[Array, Array, Array]:
        entries = np.flatnonzero(tiles == rows.start // TILE)
        band = np.empty((rows.stop - rows.start, len(genes)), np.float32)
        for tile in np.unique(tiles[np.isin(owners, owners[entries])]):
            band[:, correlation.blocks[tile]] = correlation.tile(rows, correlation.blocks[tile])
        closest = np.full((len(entries), per_gene), -1, np.int32)
        strengths = readonly(band if dataset.recipe.signed else np.abs(band), np.float32)
        closest_members(strengths, rows.start, entries, owners, offsets, members, closest)
        entries, others = entries.repeat(per_gene)[closest.ravel() >= 0], closest[closest >= 0]
        return entries, others, band[members[entries] - rows.start, others]

    found = zip(*parallel_map(of_block, correlation.blocks), strict=True)
    entries, others, r = map(np.concatenate, found)
    ends = genes[members[entries]], genes[others]
    first, second, in_order = np.minimum(*ends), np.maximum(*ends), np.argsort(entries, stable=True)
    pairs = (first * len(places) + second)[in_order]
    once = in_order[np.sort(np.unique(pairs, return_index=True)[1])]
    return Edges(first[once], second[once], r[once].astype(float), owners[entries[once]])
