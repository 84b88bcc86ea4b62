"""What all of a data set's mixtures share: its coordinates, its volume and the starting trees."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.derive.trees import euclidean_tree, ward_tree
from coexa.methods.model_based.families import SINGULAR, Observations
from coexa.model import CoexaError, Tree

NOISE_SHARES = (0.0, 0.1, 0.3, 0.5, 0.7)
_NEIGHBOUR = 5
_GENES_PER_AXIS = 3


class Space(NamedTuple):
    """The genes in coordinates of full rank, and the log volume of the box that holds them."""

    points: Observations
    log_volume: float


@shared
def space_of(derived: Derived) -> Space:
    """Centre the profiles, and turn them onto their principal axes if they lack full rank."""
    profiles = derived.profiles()
    if (profiles == profiles[0]).all():
        raise CoexaError("A mixture needs at least two genes with different profiles.")
    rows = profiles - profiles.mean(axis=0)
    rotated = rows @ _principal_axes(rows).T
    if rotated.shape != rows.shape:
        rows = rotated
    log_volume = min(np.log(np.ptp(box, axis=0)).sum() for box in (rows, rotated))
    if len(rows) < _GENES_PER_AXIS * rows.shape[1]:
        # Axes fitted to so few genes hug them, and noise in that box would outscore any module.
        log_volume = rows.shape[1] / 2 * np.log(np.mean(np.ptp(rotated, axis=0) ** 2))
    return Space(Observations(rows), float(log_volume))


def start_labels(derived: Derived, k: int, noise_share: float) -> Array | None:
    """The most isolated genes as noise (−1), and the rest cut in k; None if too few are left."""
    noise = round(noise_share * derived.n_genes)
    if derived.n_genes - noise < k:
        return None
    kept, tree = _tree_without(derived, noise)
    labels = np.full(derived.n_genes, -1)
    labels[kept] = tree.cut(k)
    return labels


def _principal_axes(rows: Array) -> Array:
    parts = parallel_map(lambda part: rows[part].T @ rows[part], blocks(len(rows), 4096))
    variances, axes = np.linalg.eigh(sum(parts))
    return axes.T[variances > SINGULAR * variances[-1]]


@shared
def _tree_without(derived: Derived, noise: int) -> tuple[Array, Tree]:
    if not noise:
        return np.arange(derived.n_genes), euclidean_tree(derived)
    kept = np.sort(_by_isolation(derived)[:-noise])
    return kept, ward_tree(space_of(derived).points.rows[kept])


@shared
def _by_isolation(derived: Derived) -> Array:
    """The genes by rising distance to their fifth neighbour."""
    rows = space_of(derived).points.rows
    rows = (rows / np.abs(rows).max()).astype(np.float32)
    lengths, rank = (rows**2).sum(axis=1), min(_NEIGHBOUR, len(rows) - 1)
    others = np.vstack([-2 * rows.T, lengths])

    def reach(block: slice) -> Array:
        squares = np.insert(rows[block], rows.shape[1], 1, axis=1) @ others
        squares.partition(rank, axis=1)  # rank 0 is the gene itself
        return squares[:, rank] + lengths[block]

    return np.argsort(np.concatenate(parallel_map(reach, blocks(len(rows), 128))), kind="stable")
