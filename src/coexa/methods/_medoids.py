"""Partitioning around medoids (Kaufman and Rousseeuw 1990), on a matrix of distances."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint

_WORK_PER_CALL = 10**9


class Partition(NamedTuple):
    """The medoids, each gene's index among them, and the total distance of genes to theirs."""

    medoids: Array
    labels: Array
    cost: float


def around_medoids(distances: Array, k: int, start: Array | None = None) -> Partition:
    """Run BUILD, unless `start` gives the k medoids, and then SWAP until no exchange helps.

    `distances` is read-only float32 (genes, genes). BUILD ends with fewer than k medoids if those
    already lie at distance 0 from every gene.
    """
    from coexa._kernels.medoids import advance

    n = len(distances)
    medoids, count = (np.zeros(k, np.int32), 0) if start is None else (start.astype(np.int32), k)
    labels, reach, costs = np.zeros(n, np.int32), np.zeros((2, n), np.float32), np.zeros((k + 1, n))
    steps, done = max(1, _WORK_PER_CALL // n**2), False
    while not done:
        checkpoint()
        count, done = advance(distances, medoids, count, steps, labels, reach, costs)
    labels[medoids[:count]] = np.arange(count)  # even one at distance 0 from another medoid
    return Partition(medoids[:count], labels, float(reach[0].sum(dtype=np.float64)))
