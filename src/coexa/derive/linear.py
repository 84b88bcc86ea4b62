"""The pieces of a linear model that is fitted to many genes at once."""

import numpy as np

from coexa._arrays import Array

_TOLERANCE = 1e-8


def group_numbers(*labels: Array) -> Array:
    """Number the distinct combinations of whole-number labels from 0, in order."""
    numbers = np.zeros(len(labels[0]), np.intp)
    for label in labels:
        keys = numbers * (label.max() + 2) + label + 1
        numbers = np.unique(keys, return_inverse=True)[1]
    return numbers


def indicators(groups: Array) -> Array:
    """1 where a sample is in a group: (samples, groups)."""
    return (groups[:, None] == np.arange(groups.max() + 1)).astype(float)


def mean_weights(groups: Array) -> Array:
    """The (samples, groups) matrix that turns values into the mean of each group."""
    return indicators(groups) / np.bincount(groups)


def basis_of(columns: Array) -> Array:
    """An orthonormal basis of columns whose entries are of order 1, or are rounding error."""
    vectors, strengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, strengths > _TOLERANCE]


def residuals(columns: Array, basis: Array) -> Array:
    """What an orthonormal basis leaves of each column."""
    return columns - basis @ (basis.T @ columns)
