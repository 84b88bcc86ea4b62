"""Ward's tree of points, in memory linear in their number.

A pass over tiles of distances lists each cluster's nearest others. Those lists prove most merges,
and the next pass searches only among the clusters that are left.
"""

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint
from coexa.derive.derived import Derived, shared
from coexa.derive.neighbours import TILE, neighbours, search
from coexa.derive.trees.assemble import assemble
from coexa.model import Tree

_WORK_PER_CALL = 4_000_000  # merges × dimensions
_WIDEST = 32
_MIN_GENES_TO_SHARE = 3000


@shared
def euclidean_tree(derived: Derived) -> Tree:
    """The `ward_tree` of `Derived.profiles`."""
    return ward_tree(derived.profiles(), _by_correlation(derived))


def _by_correlation(derived: Derived) -> tuple[Array, Array] | None:
    """`ward_tree`'s first lists from the search that other methods share, if it orders genes alike.

    For standardised genes without gaps, the squared distance is 2 (d − 1) (1 − r).
    """
    recipe, samples = derived.recipe, derived.shape.samples
    alike = recipe.signed and recipe.standardise and recipe.correlation == "pearson"
    if not alike or derived.n_genes < _MIN_GENES_TO_SHARE:
        return None
    if not (np.ptp(derived.values, axis=1) > 0).all():  # a constant gene, or a gap
        return None
    indices, correlations = neighbours(derived, _WIDEST)
    return indices, 2 * (samples - 1) * (1 - _rounding(samples) - correlations.astype(np.float64))


def _rounding(dimensions: int) -> float:
    """More than the relative error of a float32 product."""
    return 2e-7 * (4 + dimensions**0.5)


def ward_tree(points: Array, nearest: tuple[Array, Array] | None = None) -> Tree:
    """The exact Euclidean Ward tree of finite points (n, d), with the heights of R's ward.D2.

    `nearest` spares the first pass: each point's nearest others, and lower limits of their squared
    distances, in rising order.
    """
    centroids = np.array(points, np.float64, order="C")
    # Products round least near the origin, so that goes among the bulk of the points.
    centroids -= np.median(centroids[:: 1 + len(centroids) // 32], axis=0)
    # A power of two rounds nothing, and keeps the squares within the range of float32.
    unit = 2.0 ** np.frexp(max(centroids.max(), -centroids.min()))[1]
    centroids /= unit
    names, sizes = np.arange(len(centroids)), np.ones(len(centroids))
    found, precise = [np.empty((0, 4))], False
    while len(names) > 1:
        if nearest is None:
            candidates, costs = _search(centroids, sizes, precise)
        else:
            candidates, costs, nearest = nearest[0], nearest[1] / unit**2, None
        merges, left = _merge(centroids, sizes, candidates, costs, precise)
        merges[:, :2] = names[merges[:, :2].astype(np.intp)]
        merges[:, 2] = unit * np.sqrt(merges[:, 2])
        found.append(merges)
        precise = 16 * len(merges) < len(names)  # float32 cannot tell some neighbours apart
        centroids, sizes, names = centroids[left], sizes[left], names[left]
    return assemble(np.vstack(found))


def _search(centroids: Array, sizes: Array, precise: bool) -> tuple[Array, Array]:
    """Each cluster's candidates, and lower limits of their costs."""
    count, dimensions = centroids.shape
    # Bending the norms by more than the rounding makes float32 err only low, which proves nothing
    # false. float64 errs only high: what it cannot tell apart is a tie, and merging goes on.
    bend = 1 + 1e-13 if precise else 1 - _rounding(dimensions)
    terms: Array = np.ones((count, dimensions + 2), np.float64 if precise else np.float32)
    terms[:, :-2], terms[:, -1] = centroids, bend * np.einsum("ij,ij->i", centroids, centroids)
    mirror = np.hstack([2 * terms[:, :-2], -terms[:, :-3:-1]])
    shares, weighted = (0.5 / sizes).astype(np.float32), sizes.max() > 1

    def negated_costs(rows: slice, columns: slice) -> Array:
        tile = terms[rows] @ mirror[columns].T
        if weighted:
            tile /= shares[rows, None] + shares[columns]
        return tile

    # Longer lists take longer to fill and save passes, which pays when a pass is dear.
    width = int(np.clip(centroids.size**0.5 / 60, 16, _WIDEST))
    candidates, negated = search(negated_costs, blocks(count, TILE), width)
    return candidates, -negated


def _merge(
    centroids: Array, sizes: Array, candidates: Array, costs: Array, precise: bool
) -> tuple[Array, Array]:
    """Make in place all the merges that the lists prove; return them, and who is left."""
    from coexa._kernels.ward import merge_proven

    count, dimensions = centroids.shape
    candidates = candidates.astype(np.int64, order="C")
    costs = np.maximum(costs, 0, dtype=np.float64, order="C")
    bounds = costs[:, -1] * (1 + 1e-6 * precise)  # of the costs of all that are not listed
    parents, merges = np.arange(count, dtype=np.int64), np.empty((count, 4))
    clusters, lists = (centroids, sizes, parents), (candidates, costs, bounds, np.zeros_like(costs))
    walk = np.zeros_like(parents), np.empty_like(parents), np.full_like(parents, -1)
    made = limit = 0
    while made == limit:
        checkpoint()
        limit += 1 + _WORK_PER_CALL // dimensions
        made = merge_proven(clusters, lists, walk, merges, made, limit)
    return merges[:made], parents == np.arange(count)
