"""Groupings of samples, each as one label per sample, counted from 0."""

import numpy as np

from coexa._arrays import Array


def labels_of(values: Array, known: Array | None = None) -> Array:
    """One label for each distinct value, and one of its own for each sample that is not `known`."""
    labels = np.unique(values, return_inverse=True)[1]
    if known is None:
        return labels
    return labels_of(np.where(known, labels, len(labels) + np.arange(len(labels))))


def crossed(first: Array, *others: Array) -> Array:
    """The groups of samples that agree in every grouping."""
    for other in others:
        first = labels_of(first * (other.max() + 1) + other)
    return first


def count(labels: Array) -> int:
    """The number of groups."""
    return int(labels.max()) + 1


def lies_within(fine: Array, coarse: Array) -> bool:
    """Whether each group of `fine` is inside one group of `coarse`."""
    return count(crossed(fine, coarse)) == count(fine)


def replicated_share(labels: Array) -> float:
    """The share of the samples that are in a group with another."""
    return float(np.mean(np.bincount(labels)[labels] > 1))
