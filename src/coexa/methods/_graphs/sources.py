"""The two graphs that methods start from: by a threshold, and by nearest neighbours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from coexa._arrays import offsets_of
from coexa.derive import Derived
from coexa.derive.graph import (
    BYTES_PER_EDGE,
    MAX_EDGES,
    SHARED_DEGREE,
    default_threshold,
    graph,
    threshold_for_degree,
)
from coexa.derive.neighbours import neighbours
from coexa.model import CoexaError, Real, Shape

THRESHOLD = Real(
    "threshold",
    help="Join genes whose similarity is at least this. Default: every edge of an edge list; "
    "otherwise a degree of 10, or more for few genes, less the edges that chance explains.",
)
DEGREE = Real(
    "degree",
    low=0,
    help="Choose the threshold that gives genes this many neighbours on average. "
    "Unlike a threshold, this carries over between data sets.",
)


def chosen_threshold(derived: Derived, threshold: float | None, degree: float | None) -> float:
    """The threshold that `THRESHOLD` and `DEGREE` ask for."""
    if threshold is not None and degree is not None:
        raise CoexaError("Give either threshold or degree, not both.")
    if degree is not None:
        return threshold_for_degree(derived, degree)
    return default_threshold(derived) if threshold is None else threshold


def threshold_details(derived: Derived, threshold: float) -> dict[str, Any]:
    """What a result records of its graph."""
    return {"threshold": threshold, "edges": graph(derived, threshold).nnz // 2}


def threshold_memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    """The peak bytes of building a thresholded graph and cutting it up."""
    degree = max(parameters["degree"] or 0, SHARED_DEGREE)
    if parameters["threshold"] is not None:
        # Dense expression data join up to this share of their pairs.
        degree = max(degree, shape.genes * np.clip(1 - parameters["threshold"], 0, 1) ** 3)
    return _memory(shape, min(shape.genes * min(degree, shape.genes) / 2, MAX_EDGES))


def neighbour_graph(derived: Derived, k: int) -> sparse.csr_array:
    """Positive weights from each gene to its `k` nearest, leaving out similarities of 0 or less.

    A supplied similarity with nothing positive, such as negated distances, gets weights of 1.
    """
    indices, weights = neighbours(derived, k)
    if derived.supplied is not None and not (weights > 0).any():
        weights = (indices >= 0).astype(np.float32)
    kept = weights > 0
    entries = weights[kept], indices[kept], offsets_of(kept.sum(axis=1))
    matrix = sparse.csr_array(entries, shape=(derived.n_genes,) * 2)
    matrix.sort_indices()
    return matrix


def neighbour_memory(shape: Shape, k: int) -> int:
    """The peak bytes of finding `k` neighbours and working on their graph."""
    return _memory(shape, 2 * shape.genes * min(k + 16, shape.genes))


def _memory(shape: Shape, edges: float) -> int:
    return int(BYTES_PER_EDGE * edges) + 5 * shape.profile_bytes
