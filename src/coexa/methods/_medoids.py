"""Partitioning around medoids (Kaufman and Rousseeuw 1990), on a matrix of distances."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint

_WORK_PER_CALL = 10**9


class Partition(NamedTuple):
    """The medoids, each gene's index among them, and the total distance of genes to theirs."""

    medoids: Array
    labels: Array
    cost: float


class _Tables(NamedTuple):
    """What the kernel keeps between calls, for up to k medoids."""

    labels: Array
    reach: Array
    costs: Array

    @classmethod
    def empty(cls, n: int, k: int) -> Self:
        return cls(np.zeros(n, np.int32), np.zeros((2, n), np.float32), np.zeros((k + 1, n)))


def around_medoids(distances: Array, k: int, start: Array | None = None) -> Partition:
    """Run BUILD, unless `start` gives the k medoids, and then SWAP until no exchange helps.

    `distances` is read-only float32 (genes, genes). BUILD ends with fewer than k medoids if those
    already lie at distance 0 from every gene.
    """
    medoids, count = (np.zeros(k, np.int32), 0) if start is None else (start.astype(np.int32), k)
    return _finish(distances, medoids, count, _Tables.empty(len(distances), k))


def around_each_count(distances: Array, most: int) -> Iterator[Partition]:
    """`around_medoids` for k = 2 to `most`, or as far as distinct genes allow, from one BUILD."""
    from coexa._kernels.medoids import advance

    medoids, tables = np.zeros(most + 1, np.int32), _Tables.empty(len(distances), most + 1)
    for k in range(most + 1):
        checkpoint()
        # A step brings the tables up to date for the k medoids so far, and then picks the next.
        _, done = advance(distances, medoids, k, 1, *tables)
        if k >= 2:
            yield _finish(distances, medoids[:k].copy(), k, _Tables(*map(np.copy, tables)))
        if done:
            return


def _finish(distances: Array, medoids: Array, count: int, tables: _Tables) -> Partition:
    from coexa._kernels.medoids import advance

    steps, done = max(1, _WORK_PER_CALL // distances.size), False
    while not done:
        checkpoint()
        count, done = advance(distances, medoids, count, steps, *tables)
    labels, reach, _ = tables
    labels[medoids[:count]] = np.arange(count)  # even one at distance 0 from another medoid
    return Partition(medoids[:count], labels, float(reach[0].sum(dtype=np.float64)))
