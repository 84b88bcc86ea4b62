"""How far two partitions of the same genes agree. The label −1 means unassigned."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from coexa._arrays import Array, blocks, equal_runs, joined_pairs
from coexa._parallel import parallel_map

Unassigned = Literal["singletons", "group", "drop"]

_LABELS_PER_STEP = 200_000


def adjusted_rand(first: Array, second: Array) -> float:
    """The adjusted Rand index, with each side's unassigned genes as one more cluster."""
    in_first, in_second, both = joined_pairs(first, second)
    total = len(first) * (len(first) - 1) // 2
    denominator = total * (in_first + in_second) - 2 * in_first * in_second
    return 2 * (total * both - in_first * in_second) / denominator if denominator else 1.0


def weighted_rand(first: Array, second: Array) -> float:
    """The weighted Rand index of Thalamuthu et al. 2006.

    It blends the adjusted index of all genes with that of the genes clustered on both sides, by
    the share of genes that either side leaves out.
    """
    clustered = (first >= 0) & (second >= 0)
    of_all = adjusted_rand(first, second)
    if of_all == 1 and np.array_equal(first < 0, second < 0):
        return 1.0
    of_clustered = adjusted_rand(first[clustered], second[clustered]) if clustered.sum() > 1 else 0
    return float((1 - clustered.mean()) * of_all + clustered.mean() * of_clustered)


def with_singletons(labels: Array) -> Array:
    """Give each unassigned gene a label of its own."""
    return np.where(labels < 0, labels.max() + np.cumsum(labels < 0), labels)


def variation_of_information(
    first: Array, second: Array, unassigned: Unassigned = "singletons"
) -> float:
    """2·H(U,V) − H(U) − H(V), in nats: 0 for the same partition.

    Unassigned genes are each a cluster, are one shared group, or are dropped from both sides.
    """
    if unassigned == "singletons":
        first, second = with_singletons(first), with_singletons(second)
    elif unassigned == "drop":
        clustered = (first >= 0) & (second >= 0)
        first, second = first[clustered], second[clustered]
    return float(_variations(np.stack([first, second]) + 1)[1, 0]) if len(first) else 0.0


def variation_matrix(partitions: Sequence[Array]) -> Array:
    """`variation_of_information` between every two of many partitions, with singletons."""
    if not partitions:
        return np.empty((0, 0))
    return _variations(np.array([with_singletons(labels) for labels in partitions]))


def _variations(labels: Array) -> Array:
    """The same between the rows of (partitions, genes), whose labels are not negative."""
    (count, n_genes), width = labels.shape, int(labels.max()) + 1
    labels = labels.astype(np.int32 if width**2 < 2**31 else np.int64)  # int32 sorts faster
    shares = np.arange(1, n_genes + 1) / n_genes
    terms, joint = -shares * np.log(shares), np.zeros((count, count))

    def fill(row: int) -> None:
        for others in blocks(row + 1, 1 + _LABELS_PER_STEP // n_genes):
            keys = labels[others] + labels[row] * width
            keys.sort(axis=1)
            starts, lengths = equal_runs(keys)
            firsts = np.searchsorted(starts, np.arange(0, keys.size, n_genes))
            joint[row, others] = joint[others, row] = np.add.reduceat(terms[lengths - 1], firsts)

    parallel_map(fill, range(count))
    return np.maximum(2 * joint - np.add.outer(joint.diagonal(), joint.diagonal()), 0)
