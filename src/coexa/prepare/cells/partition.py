"""Cut each stratum of cells into metacells of similar cells."""

import numpy as np
from scipy import sparse

from coexa._arrays import Array, blocks, offsets_of
from coexa._parallel import checkpoint, parallel_map

MAX_METACELLS = 4000
_MIN_TARGET, _MAX_TARGET, _PER_STRATUM = 100, 300, 8
_MIN_MEAN_SIZE = 4
_CELLS_TO_FIT, _ITERATIONS = 30_000, 8
_BLOCK = 4096


def metacells(states: Array, strata: Array, keys: Array) -> Array:
    """Each cell's metacell, numbered stratum by stratum. `keys` give the cells' order."""
    sizes = np.bincount(strata)
    total = np.clip(2 * len(strata) ** 0.5, _MIN_TARGET, _MAX_TARGET)
    total = min(max(total, _PER_STRATUM * len(sizes)), MAX_METACELLS, len(strata) / _MIN_MEAN_SIZE)
    counts = np.maximum(1, np.rint(total * sizes / len(strata))).astype(int)
    members = np.split(np.lexsort((keys, strata)), np.cumsum(sizes)[:-1])
    found = parallel_map(lambda s: _cut(states[members[s]], counts[s]), range(len(sizes)))
    labels = np.empty(len(strata), np.int32)
    for cells, own, first in zip(members, found, offsets_of(counts), strict=False):
        labels[cells] = own + first
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def _cut(points: Array, count: int) -> Array:
    """k-means on cells in random order; without coordinates, equal groups at random."""
    if not points.shape[1]:
        return np.arange(len(points)) % count
    fitted = points[:_CELLS_TO_FIT]
    centres = _seeds(fitted, count)
    for _ in range(_ITERATIONS):
        labels = np.unique(_nearest(fitted, centres), return_inverse=True)[1]
        centres = group_sums(fitted, labels) / np.bincount(labels)[:, None].astype(np.float32)
    return _nearest(points, centres)


def group_sums(rows: Array, labels: Array) -> Array:
    """The sum of the rows that have each label."""
    ones = np.ones(len(labels), rows.dtype)
    return sparse.csr_array((ones, (labels, np.arange(len(labels))))) @ rows


def _seeds(points: Array, count: int) -> Array:
    """k-means++, which gives rare and distinct cells more than their share of centres."""
    rng, norms = np.random.default_rng(0), np.square(points).sum(axis=1)
    chosen, distances = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        checkpoint()
        latest = norms - 2 * (points @ points[chosen[-1]]) + norms[chosen[-1]]
        np.minimum(distances, np.maximum(latest, 0), out=distances)
        totals = np.cumsum(distances)
        chosen.append(int(np.searchsorted(totals, rng.random() * totals[-1])))
    return points[chosen]


def _nearest(points: Array, centres: Array) -> Array:
    halves = np.square(centres).sum(axis=1) / 2

    def nearest(part: slice) -> Array:
        return (points[part] @ centres.T - halves).argmax(axis=1)

    return np.concatenate(parallel_map(nearest, blocks(len(points), _BLOCK)))
