"""What follows the cut: pruning, reassignment and merging, all by the modules' eigengenes.

With several data sets, each correlation is the lowest in any of them.
"""

import math

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.derive.eigengenes import eigengene
from coexa.derive.impute import impute
from coexa.derive.trees import similarity_tree
from coexa.model import Clustering
from coexa.prepare.profiles import correlation_vectors, standardise

_erfc = np.vectorize(math.erfc, otypes=[float])


def pruned(
    datasets: list[Derived],
    labels: Array,
    *,
    signed: bool,
    min_size: int,
    min_core_kme: float,
    min_kme: float,
    reassign: float,
) -> Array:
    """Release genes and modules that follow their eigengene poorly, and move misplaced genes."""
    modules = Clustering.from_labels(labels)
    if not len(modules):
        return labels
    genes, own = modules.members, modules.labels[modules.members]
    kmes = [_correlations(d, d.values[genes], _eigengenes(d, modules)) for d in datasets]
    kme = np.min(kmes if signed else np.abs(kmes), axis=0)
    own_kme = kme[np.arange(len(genes)), own]

    def count(chosen: Array) -> Array:
        return np.bincount(own[chosen], minlength=len(modules))

    stays = own_kme >= min_kme
    kept = (count(own_kme > min_core_kme) >= min_size / 3) & (count(stays) >= min_size)
    stays &= kept[own]
    best_kme = kme.max(axis=1, where=kept, initial=-1)
    best = ((kme == best_kme[:, None]) & kept).argmax(axis=1)
    p_own, p_best = (_p_values(r, datasets[0].shape.samples) for r in (own_kme, best_kme))
    moves = stays & (p_best < reassign * p_own)
    kept &= count(stays & ~moves) >= min_size
    chosen = np.where(moves, best, own)
    labels = np.full(len(labels), -1)
    labels[genes] = np.where(stays & kept[chosen], chosen, -1)
    return labels


def merged(datasets: list[Derived], labels: Array, height: float) -> Array:
    """Unite the modules whose eigengenes join within `height` by average linkage, until none do."""
    while height and len(modules := Clustering.from_labels(labels)) > 1:
        summaries = [_eigengenes(dataset, modules) for dataset in datasets]
        alike = [_correlations(d, own, own) for d, own in zip(datasets, summaries, strict=True)]
        tree = similarity_tree(np.min(alike, axis=0), "average")
        count = 1 + int((tree.merges[:, 2] > height).sum())
        if count == len(modules):
            break
        labels = np.append(tree.cut(count), -1)[modules.labels]
    return labels


def _eigengenes(derived: Derived, modules: Clustering) -> Array:
    return np.array(parallel_map(lambda genes: _eigengene(derived, genes.tobytes()), modules))


@shared
def _eigengene(derived: Derived, genes: bytes) -> Array:
    """As in WGCNA, a module fills its gaps from its own genes. Most outlast a step unchanged."""
    return eigengene(standardise(impute(derived.values[np.frombuffer(genes, np.int32)])))


def _correlations(derived: Derived, rows: Array, summaries: Array) -> Array:
    """Each row's correlation with each summary, over the samples that the row has."""
    present = ~np.isnan(rows)
    rows, summaries = (
        correlation_vectors(x, derived.recipe.correlation) for x in (rows, summaries)
    )
    spread = present @ summaries.T**2
    if derived.recipe.correlation != "bicor":
        spread -= (present @ summaries.T) ** 2 / present.sum(axis=1, keepdims=True)
    return np.nan_to_num(rows) @ summaries.T / np.sqrt(np.maximum(spread, 1e-12))


def _p_values(correlations: Array, n_samples: int) -> Array:
    """Two-sided, by Fisher's transformation."""
    return _erfc(
        np.arctanh(np.minimum(np.abs(correlations), 1 - 1e-15)) * ((n_samples - 3) / 2) ** 0.5
    )
