"""Least squares by orthonormal bases, so that redundant columns do no harm."""

import numpy as np

from coexa._arrays import Array

_TOLERANCE = 1e-8


def basis_of(columns: Array, tolerance: float = _TOLERANCE) -> Array:
    """An orthonormal basis of columns whose entries are of order 1, or are rounding error."""
    vectors, strengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, strengths > tolerance]


def residuals(columns: Array, basis: Array) -> Array:
    """What an orthonormal basis leaves of each column."""
    return columns - basis @ (basis.T @ columns)
