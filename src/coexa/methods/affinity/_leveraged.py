"""Leveraged affinity propagation: only a sample of the items can be exemplars."""

import math
from dataclasses import replace

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.methods.affinity._links import DenseLinks
from coexa.methods.affinity._propagate import Propagation
from coexa.model import Clustering, CoexaError


def sample_size(n_items: int, fraction: float) -> int:
    """How many possible exemplars a sweep draws."""
    return min(max(2, math.ceil(fraction * n_items)), n_items)


def leveraged(
    derived: Derived,
    propagate: Propagation,
    preference: float | Array | None,
    quantile: float,
    fraction: float,
    sweeps: int,
    rng: np.random.Generator,
) -> Clustering:
    """The best of several sweeps, each of which keeps the best exemplars so far and redraws."""
    if derived.supplied is not None and derived.supplied.is_sparse:
        raise CoexaError("fraction is for dense similarities; a sparse one needs no sampling.")
    items, size = np.arange(derived.n_genes), sample_size(derived.n_genes, fraction)
    best, kept, scores = None, items[:0], []
    for _ in range(sweeps):
        drawn = np.append(kept, rng.permutation(np.setdiff1d(items, kept)))[:size]
        order = np.append(np.sort(drawn), np.setdiff1d(items, drawn))
        links = DenseLinks(_first_columns(derived, order, size))
        if preference is None:
            preference = links.quantile(quantile)
        ordered = preference[order] if isinstance(preference, np.ndarray) else preference
        modules = propagate(links, ordered).placed(order, derived.genes)
        del links  # or two blocks of columns would be held at once
        scores.append(modules.details["net_similarity"])
        if best is None or not len(best) or scores[-1] > best.details["net_similarity"]:
            best, kept = modules, np.asarray(modules.exemplars)
    assert best is not None
    details = {**best.details, "net_similarity_by_sweep": np.array(scores)}
    return replace(best.select(np.argsort(kept)), details=details, genes=())


def _first_columns(derived: Derived, order: Array, count: int) -> Array:
    """The first `count` columns of the similarity of the items in this order, and no others."""
    if derived.supplied is not None:
        return derived.supplied.values[np.ix_(order, order[:count])]
    reordered = Derived.of_profiles(derived.values[order], derived.recipe)
    matrix = np.empty((len(order), count), np.float32)

    def fill(rows: slice) -> None:
        for columns in reordered.blocks:
            if columns.start < count:
                tile = reordered.similarity_tile(rows, columns)
                matrix[rows, columns] = tile[:, : count - columns.start]

    parallel_map(fill, reordered.blocks)
    return matrix
