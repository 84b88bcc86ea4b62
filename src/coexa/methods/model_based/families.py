"""The six covariance families: each fits Gaussians to posteriors, and scores the points."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map

_BLOCK = 320
_LOG_2PI = np.log(2 * np.pi)
SINGULAR = 1e-12  # a variance below this share of the data's own is rounding error
_NEGLIGIBLE = 1e-10  # a posterior that adds nothing to a scatter matrix


class DegenerateError(Exception):
    """A fit cannot go on. The message names what it met."""


class Observations:
    """Centred rows (n, d), with the terms in which a Gaussian's log density is linear."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self.n, self.d = rows.shape
        self._floor = SINGULAR * np.vdot(rows, rows) / rows.size

    @cached_property
    def with_length(self) -> Array:
        """The columns x, 1 and ‖x‖²."""
        return np.column_stack([self.rows, np.ones(self.n), (self.rows**2).sum(axis=1)])

    @cached_property
    def with_squares(self) -> Array:
        """The columns x, 1 and x²."""
        return np.column_stack([self.rows, np.ones(self.n), self.rows**2])

    @cached_property
    def in_blocks(self) -> list[tuple[slice, Array]]:
        """The rows x and 1, as (d + 1, genes), for blocks of genes that stay in the cache."""
        return [(block, self.with_length[block, :-1].T.copy()) for block in blocks(self.n, _BLOCK)]

    def require_regular(self, variances: Array) -> None:
        """Raise unless all these variances are clearly above zero."""
        if not (variances > self._floor).all():
            raise DegenerateError("a singular covariance")

    def whitening(self, covariance: Array) -> tuple[Array, float]:
        """A matrix that rows multiply to get unit covariance, and the log determinant."""
        from scipy.linalg.lapack import dpotrf, dtrtri

        factor, failed = dpotrf(covariance)
        variances = factor.diagonal() ** 2
        self.require_regular(variances * (not failed))
        return dtrtri(factor)[0], np.log(variances).sum()


class Family(NamedTuple):
    """A form of covariance.

    Attributes
    ----------
    score
        ``score(points, posteriors, sizes, out)`` fits k Gaussians to posteriors (k, n) whose rows
        sum to `sizes`, and writes the log of size × density of each at each point to `out` (k, n).
    parameters
        The number of covariance parameters, for k components in d dimensions.
    """

    score: Callable[[Observations, Array, Array, Array], None]
    parameters: Callable[[int, int], int]


def _axis_aligned(*, spherical: bool, pooled: bool) -> Family:
    def score(points: Observations, posteriors: Array, sizes: Array, out: Array) -> None:
        terms, d = points.with_length if spherical else points.with_squares, points.d
        moments = posteriors @ terms / sizes[:, None]
        means, squares = moments[:, :d], moments[:, d + 1 :]
        if spherical:
            variances = (squares - (means**2).sum(axis=1, keepdims=True)) / d
        else:
            variances = squares - means**2
        if pooled:
            variances[:] = sizes @ variances / sizes.sum()
        points.require_regular(variances)
        spread = (_LOG_2PI + np.log(variances) + means**2 / variances).sum(axis=1)
        factors = [means / variances, np.log(sizes) - spread / 2, -0.5 / variances]
        np.matmul(np.column_stack(factors), terms.T, out=out)

    return Family(score, lambda k, d: (1 if pooled else k) * (1 if spherical else d))


def _common_ellipsoid(points: Observations, posteriors: Array, sizes: Array, out: Array) -> None:
    means = posteriors @ points.rows / sizes[:, None]
    weighted = points.rows * np.sqrt(posteriors.sum(axis=0))[:, None]
    scatter = weighted.T @ weighted - (means.T * sizes) @ means
    whitening, log_determinant = points.whitening(scatter / sizes.sum())
    rows, means = points.rows @ whitening, means @ whitening
    spread = points.d * _LOG_2PI + log_determinant + (means**2).sum(axis=1)
    np.matmul(means, rows.T, out=out)
    out += (np.log(sizes) - spread / 2)[:, None]
    out -= np.einsum("ij,ij->i", rows, rows) / 2


def _own_ellipsoids(points: Observations, posteriors: Array, sizes: Array, out: Array) -> None:
    def score(component: int) -> None:
        weights, size, d = posteriors[component], sizes[component], points.d
        members = np.flatnonzero(weights > _NEGLIGIBLE)
        terms = points.with_length.take(members, axis=0)
        terms *= np.sqrt(weights[members] / size)[:, None]
        moments = terms.T @ terms
        mean = moments[d, :d]
        whitening, log_determinant = points.whitening(moments[:d, :d] - np.outer(mean, mean))
        affine = np.column_stack([whitening.T, -mean @ whitening])
        for block, columns in points.in_blocks:
            whitened = affine @ columns
            np.einsum("ij,ij->j", whitened, whitened, out=out[component, block])
        out[component] += d * _LOG_2PI + log_determinant - 2 * np.log(size)

    parallel_map(score, range(len(sizes)))
    out *= -0.5


FAMILIES = {
    "EII": _axis_aligned(spherical=True, pooled=True),
    "VII": _axis_aligned(spherical=True, pooled=False),
    "EEI": _axis_aligned(spherical=False, pooled=True),
    "VVI": _axis_aligned(spherical=False, pooled=False),
    "EEE": Family(_common_ellipsoid, lambda k, d: d * (d + 1) // 2),
    "VVV": Family(_own_ellipsoids, lambda k, d: k * d * (d + 1) // 2),
}
