"""Partitioning around medoids."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa._parallel import available_cores, parallel_map
from coexa.derive import Derived, shared
from coexa.methods._counts import counts_around, planned_k
from coexa.methods._distances import distance_matrix
from coexa.methods._medoids import around_medoids
from coexa.model import Choice, Clustering, CoexaError, Integer, Method, ModuleCount, Needs, Shape


@shared
def _distances(derived: Derived, distance: str) -> Array:
    return distance_matrix(derived, distance)


def _run(
    derived: Derived, *, k: int, starts: int, distance: str, rng: np.random.Generator
) -> Clustering:
    distances = _distances(derived, distance)
    drawn = [rng.choice(derived.n_genes, k, replace=False) for _ in range(starts - 1)]
    found = parallel_map(lambda start: around_medoids(distances, k, start), [None, *drawn])
    if (distinct := len(found[0].medoids)) < k:
        raise CoexaError(f"k is {k:,}, but only {distinct:,} of the genes are distinct. Lower it.")
    best = min(found, key=lambda partition: partition.cost)
    details = {"total_distance": best.cost}
    return Clustering.from_labels(best.labels, exemplars=best.medoids, details=details).by_size()


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    k = planned_k(shape, parameters)
    searches = 8 * shape.genes * (parameters["starts"] + (k + 5) * available_cores())
    return shape.square_bytes + 6 * shape.profile_bytes + searches


METHOD = Method(
    name="pam",
    summary="Groups the genes around k representative genes, the medoids.",
    run=_run,
    parameters=(
        ModuleCount(),
        Integer(
            "starts",
            low=1,
            default=2,
            help="Searches to try: the first from PAM's own greedy start, the rest at random.",
        ),
        Choice(
            "distance",
            choices=("euclidean", "correlation"),
            default="euclidean",
            help="Euclidean, or 1 − similarity, which a supplied similarity always uses.",
        ),
    ),
    grid=lambda shape: counts_around(shape, 0.25, 0.5, 1, 2, 4),
    memory=_memory,
    needs=Needs.SYMMETRIC,
    family="partitioning",
    random=True,
    cost="Time n²·d for the distances, then about n² + k²·n per start; memory 4n² bytes.",
    notes="""\
Choose it over `kmeans` when each module should be represented by a real gene, when outliers pull
the means about, or when you have only a similarity. Every gene is assigned.

- It minimises the total distance of genes to their medoids, reported as `total_distance`.
- `starts=1` is BUILD and SWAP, as in R's `cluster::pam`. Further starts draw their medoids at
  random and use the same SWAP: always the best of all exchanges, until none helps.
- Distances are stored in single precision. Ties go to the lowest gene, where R's BUILD takes the
  highest.
- A supplied similarity above 1 is subtracted from its maximum instead of from 1. A pair with no
  link counts as twice as far apart as the weakest link, or as a similarity of 0 if that is weaker.
""",
    citation="Kaufman and Rousseeuw 1990, Finding Groups in Data, chapter 2",
)
