"""The criteria that compare a method's own clusterings at many k."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.methods._distances import distance_matrix
from coexa.methods._estimate_k.estimate import Estimate, candidates
from coexa.methods._kmeans import points_of
from coexa.methods._silhouette import silhouettes
from coexa.model import Clustering, CoexaError
from coexa.prepare.profiles import correlation_vectors

Fitter = Callable[[int], Clustering]

_BIC_PATIENCE = 6
_SILHOUETTE_GENES, _BAND = 8000, 64


def by_bic(derived: Derived, fit: Fitter) -> Estimate:
    """The k of the largest ``details["bic"]``. The search ends six counts after it."""
    scores: dict[int, float] = {}
    for k, modules in _fits(fit, candidates(derived.n_genes)):
        scores[k] = modules.details["bic"]
        if len(scores) - np.argmax(list(scores.values())) > _BIC_PATIENCE:
            break
    return _largest("bic", scores)


def by_silhouette(derived: Derived, fit: Fitter, seed: int, unsigned: bool) -> Estimate:
    """The k of the largest mean silhouette."""
    fits = _fits(fit, candidates(derived.n_genes)[1:])
    labels = {k: modules.labels for k, modules in fits if len(modules) > 1}
    if not labels:
        raise CoexaError("No k gave two modules for the silhouette to compare. Give k as a number.")
    scores = mean_silhouettes(derived, list(labels.values()), seed, unsigned)
    return _largest("silhouette", dict(zip(labels, scores, strict=True)))


def _fits(fit: Fitter, counts: list[int]) -> Iterator[tuple[int, Clustering]]:
    """Each count and its clustering, skipping those that fail. If all do, raise the error."""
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


def mean_silhouettes(
    derived: Derived, partitions: list[Array], seed: int, unsigned: bool
) -> list[float]:
    """The mean silhouette of each labelling, from one pass over bands of distances.

    An unassigned gene scores 0. Of very many genes, a sample stands for all.
    """
    genes = np.sort(np.random.default_rng(seed).permutation(derived.n_genes)[:_SILHOUETTE_GENES])
    partitions = [labels[genes] for labels in partitions]
    holders = [_indicator(labels) for labels in partitions]
    by_module = sparse.vstack(holders, format="csc")
    band_of = _distance_bands(derived, genes, unsigned)
    totals = np.hstack(parallel_map(lambda b: by_module @ band_of(b), blocks(len(genes), _BAND)))
    parts = np.split(totals, np.cumsum([holder.shape[0] for holder in holders])[:-1])
    return [_mean_width(part, labels) for part, labels in zip(parts, partitions, strict=True)]


def _distance_bands(derived: Derived, genes: Array, unsigned: bool) -> Callable[[slice], Array]:
    """Gives the distances of all these genes to a slice of them."""
    if derived.supplied is not None:
        matrix = distance_matrix(derived, "correlation")
        return lambda band: matrix[np.ix_(genes, genes[band])]
    if unsigned:
        vectors = correlation_vectors(derived.imputed()[genes], derived.recipe.correlation)
        return lambda band: np.maximum(1 - np.abs(vectors @ vectors[band].T), 0)
    points = points_of(derived).take(genes)

    def euclidean(band: slice) -> Array:
        squares = points.rows @ (-2 * points.rows[band].T)
        squares += points.norms[:, None] + points.norms[band]
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)

    return euclidean


def _indicator(labels: Array) -> sparse.csr_array:
    genes = np.flatnonzero(labels >= 0)
    entries = np.ones(len(genes), np.float32), (labels[genes], genes)
    return sparse.csr_array(entries, shape=(labels.max() + 1, len(labels)))


def _mean_width(totals: Array, labels: Array) -> float:
    """From each gene's summed distances to each module: (modules, genes)."""
    assigned = labels >= 0
    modules, own = np.unique(labels[assigned], return_inverse=True)
    if len(modules) < 2:
        return 0.0
    return float(silhouettes(totals[modules][:, assigned].T, own).sum() / len(labels))
