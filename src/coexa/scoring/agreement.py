"""How far two partitions of the same genes agree. The label −1 means unassigned."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from coexa._arrays import Array, joint_counts, pairs_within
from coexa._parallel import parallel_map

Unassigned = Literal["singletons", "group", "drop"]


def adjusted_rand(first: Array, second: Array) -> float:
    """The adjusted Rand index, with each side's unassigned genes as one more cluster."""
    both = pairs_within(joint_counts(first, second))
    in_first, in_second = (pairs_within(np.bincount(side + 1)) for side in (first, second))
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


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / max(counts.sum(), 1)
    return float(-(shares * np.log(shares)).sum())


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
    apart = _entropy(np.bincount(first + 1)) + _entropy(np.bincount(second + 1))
    return max(0.0, 2 * _entropy(joint_counts(first, second)) - apart)


def variation_matrix(partitions: Sequence[Array]) -> Array:
    """`variation_of_information` between every two of many partitions, with singletons."""
    partitions = [with_singletons(labels) for labels in partitions]
    own = [_entropy(np.bincount(labels)) for labels in partitions]

    def row(i: int) -> list[float]:
        joint = [_entropy(joint_counts(partitions[i], other)) for other in partitions[:i]]
        return [2 * h - own[i] - own[j] for j, h in enumerate(joint)] + [0.0] * (len(own) - i)

    lower = np.maximum(np.reshape(parallel_map(row, range(len(own))), (len(own), len(own))), 0)
    return lower + lower.T
