"""coexa's methods as scikit-learn estimators, which cluster the rows of ``X``."""

import warnings
from inspect import Parameter, Signature
from typing import Any, ClassVar, Self

import numpy as np

from coexa._arrays import Array
from coexa._parallel import thread_pool
from coexa.derive import Derived
from coexa.methods import execute, get_method
from coexa.model import Choice, CoexaError, Method, ModuleCount, Needs, Similarity, Status
from coexa.prepare.profiles import standardise, unit_length
from coexa.similarities import negative_distance

try:
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.utils import Tags, check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "coexa.estimators needs scikit-learn 1.7 or later. Install coexa with its extra: "
        "'.[sklearn]'.",
        name="sklearn",
    ) from error

__all__ = ["PAM", "Affinity", "Clusterer", "KMeans"]

_METRIC = Choice("metric", choices=("euclidean", "correlation", "precomputed"), help="")


class Clusterer(ClusterMixin, BaseEstimator):
    """The adapter. ``class Som(Clusterer, method="som")`` makes an estimator of any method.

    An estimator takes its method's parameters as keywords, with a number of modules called
    ``n_clusters``, and these two.

    Parameters
    ----------
    metric
        "euclidean": the rows as they are; a method that works from a similarity gets −distance².
        "correlation": the rows standardised, as genes are. "precomputed": ``X`` is a similarity,
        as for scikit-learn's AffinityPropagation. A matrix of distances is refused; pass ``-X``.
    random_state
        The seed.

    Attributes
    ----------
    labels_
        Each row's cluster, or −1.
    clustering_
        The whole `coexa.Clustering`, with its status and details.
    cluster_centers_indices_
        The exemplars' rows, or None if the method has no exemplars.
    cluster_centers_
        The exemplars, or else the clusters' means; absent if the metric is "precomputed".

    Examples
    --------
    >>> from coexa.estimators import PAM
    >>> PAM(n_clusters=2).fit_predict([[0], [1], [2], [10], [11]]).tolist()
    [0, 0, 0, 1, 1]
    """

    _method: ClassVar[Method]
    _parameter_names: ClassVar[dict[str, str]]
    metric: str
    random_state: Any

    def __init_subclass__(cls, method: str | None = None, **options: Any) -> None:
        if method is not None:
            cls._method = get_method(method)
            own = {
                "n_clusters" if isinstance(p, ModuleCount) else p.name: p
                for p in cls._method.parameters
            }
            cls._parameter_names = {name: parameter.name for name, parameter in own.items()}
            defaults = {name: parameter.default for name, parameter in own.items()}
            if "distance" in defaults:
                defaults["distance"] = None  # it follows the metric
            cls.__init__ = _initialiser(**defaults, metric="euclidean", random_state=0)  # type: ignore[method-assign]
        super().__init_subclass__(**options)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = self.metric == "precomputed"
        return tags

    def fit(self, X: Any, y: None = None) -> Self:  # noqa: N803
        """Cluster the rows of ``X``; ``y`` is ignored."""
        precomputed = _METRIC.check(self.metric) == "precomputed"
        rows = self._rows(X, accept_sparse=precomputed, ensure_all_finite=not precomputed)
        if precomputed and _are_distances(rows):
            raise CoexaError(
                'With metric="precomputed", X is a similarity, but this one looks like distances: '
                "0 from each row to itself, and positive between different rows. Pass -X; or, if "
                "it is a similarity, put the largest values on its diagonal."
            )
        parameters = {own: getattr(self, name) for name, own in self._parameter_names.items()}
        derived = Derived(Similarity(rows)) if precomputed else Derived.of_profiles(rows)
        if self.metric == "euclidean" and "distance" in parameters:
            parameters["distance"] = parameters["distance"] or "euclidean"
        elif self.metric == "euclidean" and self._method.needs is not Needs.PROFILES:
            derived = Derived(Similarity(negative_distance(rows, power=2)))
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        with thread_pool():
            self.clustering_ = modules = execute(derived, self._method, parameters, seed)
        if modules.status is not Status.COMPLETE:
            warnings.warn(modules.reason, ConvergenceWarning, stacklevel=2)
        self.labels_, self.cluster_centers_indices_ = modules.labels, modules.exemplars
        if not precomputed:
            groups = modules if modules.exemplars is None else modules.exemplars[:, None]
            self.cluster_centers_ = np.array([rows[group].mean(axis=0) for group in groups])
            self._distance = modules.details.get("distance") or parameters.get("distance")
            points = self._as_compared(rows)
            self._centres = np.array([points[group].mean(axis=0) for group in groups])
        return self

    @available_if(lambda self: self.metric != "precomputed")
    def predict(self, X: Any) -> Array:  # noqa: N803
        """Each row's nearest cluster by the distance that was fitted, or −1 if there are none."""
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        if not len(self.cluster_centers_):
            return np.full(len(rows), -1)
        return pairwise_distances_argmin(self._as_compared(rows), self._centres)

    def _as_compared(self, rows: Array) -> Array:
        """Points whose Euclidean distances rank as the method's own distance does."""
        if self._distance == "correlation":
            return standardise(rows)
        return unit_length(rows) if self._distance == "cosine" else rows

    def _rows(self, table: Any, **checks: bool) -> Any:
        rows = validate_data(self, table, dtype=np.float64, **checks)
        return standardise(rows) if self.metric == "correlation" else rows


def _are_distances(matrix: Any) -> bool:
    """A graph's weights may also have a zero diagonal, but they have other zeros too."""
    if not isinstance(matrix, np.ndarray) or len(matrix) != matrix.shape[1]:
        return False
    rounding = 1e-6 * matrix.max(initial=0, where=np.isfinite(matrix))
    if not rounding or matrix.min() < -rounding or matrix.diagonal().max() > rounding:
        return False
    twins = (matrix <= rounding).argmax(axis=1)  # only duplicates are at no distance
    return np.allclose(matrix, matrix[twins], atol=10 * rounding)


def _initialiser(**defaults: Any) -> Any:
    """An ``__init__`` that stores these keywords, with the signature that scikit-learn reads."""
    keywords = [Parameter(n, Parameter.KEYWORD_ONLY, default=v) for n, v in defaults.items()]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def initialise(self: Clusterer, **given: Any) -> None:
        signature.bind(self, **given)
        for name, value in (defaults | given).items():
            setattr(self, name, value)

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    return initialise


class Affinity(Clusterer, method="affinity"):
    """Affinity propagation; see `Clusterer`."""


class KMeans(Clusterer, method="kmeans"):
    """k-means; see `Clusterer`."""


class PAM(Clusterer, method="pam"):
    """Partitioning around medoids; see `Clusterer`."""
