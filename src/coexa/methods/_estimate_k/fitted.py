"""The criteria that compare a method's own clusterings at many k."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy import sparse

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.methods._distances import distance_matrix
from coexa.methods._estimate_k.estimate import Estimate, candidates
from coexa.methods._kmeans import points_of
from coexa.model import Clustering, CoexaError

Fitter = Callable[[int], Clustering]

_BIC_PATIENCE = 6
_SILHOUETTE_BLOCKS = 32


def by_bic(derived: Derived, fit: Fitter) -> Estimate:
    """The k of the largest ``details["bic"]``. The search ends six counts after it."""
    scores: dict[int, float] = {}
    for k, modules in _fits(fit, candidates(derived.n_genes)):
        scores[k] = modules.details["bic"]
        if len(scores) - np.argmax(list(scores.values())) > _BIC_PATIENCE:
            break
    return _largest("bic", scores)


def by_silhouette(derived: Derived, fit: Fitter, seed: int) -> Estimate:
    """The k of the largest mean silhouette."""
    fits = _fits(fit, candidates(derived.n_genes)[1:])
    labels = {k: modules.labels for k, modules in fits if len(modules) > 1}
    if not labels:
        raise CoexaError("No k gave two modules for the silhouette to compare. Give k as a number.")
    scores = mean_silhouettes(derived, list(labels.values()), np.random.default_rng(seed))
    return _largest("silhouette", dict(zip(labels, scores, strict=True)))


def _fits(fit: Fitter, counts: list[int]) -> Iterator[tuple[int, Clustering]]:
    """Pass over the counts that the data cannot bear. If that is all of them, say why."""
    errors = []
    for k in counts:
        try:
            yield k, fit(k)
        except CoexaError as error:
            errors.append(error)
    if len(errors) == len(counts):
        raise errors[0]


def _largest(criterion: str, scores: dict[int, float]) -> Estimate:
    k = max(scores, key=scores.__getitem__)
    return Estimate(criterion, k, list(scores), np.array(list(scores.values())))


def mean_silhouettes(derived: Derived, partitions: list[Array], rng: Generator) -> Array:
    """The mean silhouette of each labelling, in one pass over tiles of distances.

    An unassigned gene scores 0, as does one that is alone. Of very many genes, a sample is scored,
    each against all the others.
    """
    tile_of = _distance_tiles(derived)
    holders = [_indicator(labels) for labels in partitions]
    by_module = sparse.vstack(holders, format="csc")
    ends = np.cumsum([holder.shape[0] for holder in holders])

    def widths(genes: slice) -> Array:
        totals = sum(by_module[:, others] @ tile_of(others, genes) for others in derived.blocks)
        parts = zip(np.split(totals, ends[:-1]), partitions, strict=True)
        return np.array([_widths(part, labels, genes) for part, labels in parts])

    scored = rng.permutation(len(derived.blocks))[:_SILHOUETTE_BLOCKS]
    return np.hstack(parallel_map(widths, [derived.blocks[b] for b in scored])).mean(axis=1)


def _distance_tiles(derived: Derived) -> Callable[[slice, slice], Array]:
    if derived.supplied is not None:
        matrix = distance_matrix(derived, "correlation")
        return lambda rows, columns: matrix[rows, columns]
    points = points_of(derived)

    def euclidean(rows: slice, columns: slice) -> Array:
        squares = points.norms[rows, None] + points.norms[columns]
        squares -= 2 * points.rows[rows] @ points.rows[columns].T
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)

    return euclidean


def _indicator(labels: Array) -> sparse.csr_array:
    genes = np.flatnonzero(labels >= 0)
    entries = np.ones(len(genes), np.float32), (labels[genes], genes)
    return sparse.csr_array(entries, shape=(labels.max() + 1, len(labels)))


def _widths(totals: Array, labels: Array, genes: slice) -> Array:
    """The silhouettes of `genes`, from their summed distances to each module (modules, genes)."""
    sizes, own = np.bincount(labels[labels >= 0]), labels[genes]
    at_own = own, np.arange(len(own))
    inside = totals[at_own] / np.maximum(sizes[own] - 1, 1)
    means = np.divide(
        totals, sizes[:, None], out=np.full(totals.shape, np.inf), where=sizes[:, None] > 0
    )
    means[at_own] = np.inf
    outside = means.min(axis=0)
    larger = np.maximum(inside, outside)
    judged = (own >= 0) & (sizes[own] > 1) & (larger > 0)
    return np.divide(outside - inside, larger, out=np.zeros(len(own)), where=judged)
