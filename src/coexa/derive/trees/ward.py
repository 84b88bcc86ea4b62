"""Ward's tree of points, in memory linear in their number.

A pass over tiles of distances lists each cluster's nearest others. Those lists prove most merges,
and the next pass searches only among the clusters that are left.
"""

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint, parallel_map
from coexa.derive.derived import Derived, shared
from coexa.derive.trees.assemble import assemble
from coexa.model import Tree

_NO_CANDIDATE = np.int64(np.float32(np.inf).view(np.int32)) << 32
_TILE = 384
_WORK_PER_CALL = 4_000_000  # merges × dimensions


@shared
def euclidean_tree(derived: Derived) -> Tree:
    """The `ward_tree` of `Derived.profiles`."""
    return ward_tree(derived.profiles())


def ward_tree(points: Array) -> Tree:
    """The exact Euclidean Ward tree of finite points (n, d), with the heights of R's ward.D2."""
    centroids = np.array(points, np.float64, order="C")
    # Products round least near the origin, so that goes among the bulk of the points.
    centroids -= np.median(centroids[:: 1 + len(centroids) // 32], axis=0)
    # A power of two rounds nothing, and keeps the squares within the range of float32.
    unit = 2.0 ** np.frexp(max(centroids.max(), -centroids.min()))[1]
    centroids /= unit
    names, sizes = np.arange(len(centroids)), np.ones(len(centroids))
    found, precise = [np.empty((0, 4))], False
    while len(names) > 1:
        merges, left = _merge(centroids, sizes, *_search(centroids, sizes, precise))
        merges[:, :2] = names[merges[:, :2].astype(np.intp)]
        found.append(merges)
        precise = 16 * len(merges) < len(names)  # float32 cannot tell some neighbours apart
        centroids, sizes, names = centroids[left], sizes[left], names[left]
    merges = np.vstack(found)
    return assemble(merges[:, :2], np.sqrt(merges[:, 2]) * unit, merges[:, 3])


def _search(centroids: Array, sizes: Array, precise: bool) -> tuple[Array, Array, Array]:
    """Each cluster's candidates, lower limits of their costs, and a bound for all the others."""
    from coexa._kernels.ward import collect

    count, dimensions = centroids.shape
    # Bending the norms by more than the rounding makes float32 err only low, which proves nothing
    # false. float64 errs only high: what it cannot tell apart is a tie, and merging goes on.
    bend = 1 + 1e-13 if precise else 1 - 2e-7 * (4 + dimensions**0.5)
    terms = np.ones((count, dimensions + 2), np.float64 if precise else np.float32)
    terms[:, :-2], terms[:, -1] = centroids, bend * np.einsum("ij,ij->i", centroids, centroids)
    mirror = np.hstack([terms[:, :-2], terms[:, :-3:-1]])
    mirror[:, :-2] *= -2
    shares = (0.5 / sizes).astype(np.float32)
    # Longer lists take longer to fill and save passes, which pays when a pass is dear.
    width = int(np.clip(centroids.size**0.5 / 100, 8, 32))
    keys = np.full((count, width), _NO_CANDIDATE)
    bounds = np.full(count, np.inf, np.float32)

    def visit(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        squares = (terms[rows] @ mirror[columns].T).astype(np.float32, copy=False)
        flags = np.zeros(_TILE, np.uint8)
        collect(squares, rows.start, columns.start, shares, keys, bounds, flags, flags.view("<i8"))

    for tiles in _disjoint_tiles(blocks(count, _TILE)):
        checkpoint()
        parallel_map(visit, tiles)
    costs = (keys >> 32).astype(np.int32).view(np.float32).astype(np.float64)
    return keys & 0xFFFFFFFF, costs, costs[:, -1] * (1 + 1e-6 * precise)


def _disjoint_tiles(parts: list[slice]) -> list[list[tuple[slice, slice]]]:
    """Every pair of parts once, in rounds that use no part twice, so threads share no list."""
    rounds: list[list[tuple[slice, slice]]] = [[] for _ in parts]
    for i, rows in enumerate(parts):
        for j, columns in enumerate(parts[: i + 1]):
            rounds[(i + j) % len(parts)].append((rows, columns))
    return rounds


def _merge(
    centroids: Array, sizes: Array, candidates: Array, costs: Array, bounds: Array
) -> tuple[Array, Array]:
    """Make in place all the merges that the lists prove; return them, and who is left."""
    from coexa._kernels.ward import merge_proven

    count, dimensions = centroids.shape
    parents, merges = np.arange(count, dtype=np.int64), np.empty((count, 4))
    clusters, lists = (centroids, sizes, parents), (candidates, costs, bounds, np.zeros_like(costs))
    walk = np.zeros_like(parents), np.empty_like(parents), np.full_like(parents, -1)
    made = limit = 0
    while made == limit:
        checkpoint()
        limit += 1 + _WORK_PER_CALL // dimensions
        made = merge_proven(clusters, lists, walk, merges, made, limit)
    return merges[:made], parents == np.arange(count)
