"""Similarities between the rows of a table, as in R's apcluster.

Each family takes `x` (items, features) and returns float64 (items, items), or (items, columns)
if `columns` gives the indices of some items. Wrap a square one in `coexa.Similarity` to cluster it.

`metric` is "euclidean", "maximum", "manhattan", "canberra", "binary" or "minkowski" (of order
`p`), as in R's ``dist``.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from coexa._arrays import Array
from coexa._parallel import thread_pool
from coexa.derive import Derived
from coexa.methods import affinity
from coexa.model import Choice, CoexaError, Real, Similarity
from coexa.prepare.profiles import correlation_vectors, unit_length

__all__ = [
    "correlation",
    "dot_product",
    "exponential",
    "linear",
    "negative_distance",
    "preference_range",
]

_SCIPY_NAMES = {
    "euclidean": "euclidean",
    "maximum": "chebyshev",
    "manhattan": "cityblock",
    "canberra": "canberra",
    "binary": "jaccard",
    "minkowski": "minkowski",
}
_METRIC = Choice("metric", choices=tuple(_SCIPY_NAMES), help="")
_KIND = Choice("kind", choices=("pearson", "spearman", "bicor"), help="")


def negative_distance(
    x: ArrayLike,
    columns: ArrayLike | None = None,
    *,
    power: float = 1,
    metric: str = "euclidean",
    p: float = 2,
) -> Array:
    """−d^power. Frey and Dueck use ``power=2``.

    Examples
    --------
    >>> float(coexa.similarities.negative_distance([[0], [3]], power=2)[0, 1])
    -9.0
    """
    return -(_distances(x, columns, metric, p) ** _positive("power", power))


def exponential(
    x: ArrayLike,
    columns: ArrayLike | None = None,
    *,
    power: float = 2,
    width: float = 1,
    metric: str = "euclidean",
    p: float = 2,
) -> Array:
    """exp(−(d / width)^power): the Gaussian kernel, or Laplace's with ``power=1``.

    Examples
    --------
    >>> coexa.similarities.exponential([[0], [1]]).round(2).tolist()
    [[1.0, 0.37], [0.37, 1.0]]
    """
    scaled = _distances(x, columns, metric, p) / _positive("width", width)
    return np.exp(-(scaled ** _positive("power", power)))


def linear(
    x: ArrayLike,
    columns: ArrayLike | None = None,
    *,
    width: float = 1,
    metric: str = "euclidean",
    p: float = 2,
) -> Array:
    """max(0, 1 − d / width).

    Examples
    --------
    >>> coexa.similarities.linear([[0], [1]], width=4).tolist()
    [[1.0, 0.75], [0.75, 1.0]]
    """
    return np.maximum(1 - _distances(x, columns, metric, p) / _positive("width", width), 0)


def dot_product(x: ArrayLike, columns: ArrayLike | None = None, *, cosine: bool = False) -> Array:
    """x·y, or the cosine, which is 0 for a row of zeros.

    Examples
    --------
    >>> coexa.similarities.dot_product([[1, 2], [3, 4]]).tolist()
    [[5.0, 11.0], [11.0, 25.0]]
    """
    rows = unit_length(_table(x)) if cosine else _table(x)
    return rows @ _picked(rows, columns).T


def correlation(
    x: ArrayLike,
    columns: ArrayLike | None = None,
    *,
    power: float = 1,
    signed: bool = True,
    kind: str = "pearson",
) -> Array:
    """sign(r)·|r|^power, or |r|^power; `kind` is "pearson", "spearman" or "bicor".

    Examples
    --------
    >>> coexa.similarities.correlation([[1, 2, 3], [1, 3, 2]]).round(2).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    r = dot_product(correlation_vectors(_table(x), _KIND.check(kind)), columns).clip(-1, 1)
    strength = np.abs(r) ** _positive("power", power)
    return np.copysign(strength, r) if signed else strength


def preference_range(similarity: Any, *, exact: bool = False) -> tuple[float, float]:
    """The preferences between which affinity propagation gives from one or two clusters to all.

    `similarity` is a `Similarity`, or what that takes. The lower end is only a lower bound, unless
    `exact`, which takes time n³.

    Examples
    --------
    >>> points = [[0], [1], [3], [10], [11], [13], [30]]
    >>> similarity = coexa.similarities.negative_distance(points, power=2)
    >>> coexa.similarities.preference_range(similarity)
    (-632.0, -1.0)
    """
    if not isinstance(similarity, Similarity):
        similarity = Similarity(similarity)
    with thread_pool():
        return affinity.preference_range(Derived(similarity), exact)


def _distances(x: ArrayLike, columns: ArrayLike | None, metric: str, p: float) -> Array:
    rows, name = _table(x), _SCIPY_NAMES[_METRIC.check(metric)]
    rows = rows != 0 if metric == "binary" else rows
    others = _picked(rows, columns)
    distances = cdist(rows, others, name, **{"p": _positive("p", p)} if name == "minkowski" else {})
    if metric == "canberra":  # R drops the terms that are 0/0, and scales the rest up
        terms = rows.shape[1] - (rows == 0).astype(float) @ (others == 0).T
        distances *= rows.shape[1] / np.maximum(terms, 1)
    return distances


def _table(x: ArrayLike) -> Array:
    try:
        rows = np.asarray(x, np.float64)
    except (TypeError, ValueError) as error:
        raise CoexaError(f"The table must hold only numbers: {error}") from None
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or not rows.size:
        raise CoexaError(f"Expected an items × features table, not the shape {rows.shape}.")
    for row, column in np.argwhere(~np.isfinite(rows)):
        raise CoexaError(f"Row {row}, column {column} is {rows[row, column]}; fill it or drop it.")
    return rows


def _picked(rows: Array, columns: ArrayLike | None) -> Array:
    try:
        return rows if columns is None else rows[np.ravel(columns)]
    except IndexError:
        raise CoexaError(f"columns must be indices of the {len(rows):,} items.") from None


def _positive(name: str, value: float) -> float:
    if (number := Real(name, help="").check(value)) <= 0:
        raise CoexaError(f"{name} must be above 0, not {value!r}.")
    return number
