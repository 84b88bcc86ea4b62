import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances
from sklearn.utils.estimator_checks import check_estimator

from coexa.estimators import PAM, Affinity, Clusterer, KMeans
from coexa.similarities import negative_distance
from tests.support import POINTS, partition, planted


@pytest.mark.parametrize("estimator", [Affinity, KMeans, PAM])
def test_passes_scikit_learns_checks(estimator):
    check_estimator(estimator(), on_skip=None)


def test_affinity_takes_points_or_their_similarity():
    points = Affinity().fit(POINTS)
    given = Affinity(metric="precomputed").fit(negative_distance(POINTS, power=2))
    assert points.cluster_centers_.ravel().tolist() == [1, 11, 30]
    assert given.cluster_centers_indices_.tolist() == [1, 4, 6]
    assert points.predict([[2], [25]]).tolist() == [0, 2]


def test_any_method_becomes_an_estimator():
    class Ward(Clusterer, method="ward"):
        pass

    values, truth = planted()
    scaled = values * np.random.default_rng(0).uniform(1, 100, (len(values), 1))
    ward = clone(Ward(metric="correlation")).set_params(n_clusters=4)
    assert partition(ward.fit_predict(scaled)) == partition(truth)
    with pytest.raises(TypeError, match="damping"):
        Ward(damping=0.5)


def test_no_exemplars_warns_and_labels_nothing():
    with pytest.warns(ConvergenceWarning, match="max_iterations"):
        fitted = Affinity(preference=-999, max_iterations=1).fit(POINTS)
    assert {*fitted.labels_, *fitted.predict(POINTS)} == {-1}


@pytest.mark.parametrize(("method", "options"), [("average", {"n_clusters": 3}), ("qt", {})])
def test_the_euclidean_metric_holds_for_methods_that_otherwise_correlate(method, options):
    class Estimator(Clusterer, method=method):
        pass

    truth = np.repeat(range(3), 10)
    points = 100 * truth[:, None] + np.random.default_rng(0).normal(size=(30, 5))
    assert partition(Estimator(**options).fit_predict(points)) == partition(truth)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_precomputed_distances_are_refused_and_their_negatives_cluster(metric):
    values, truth = planted()
    distances = pairwise_distances(np.vstack([values, values[:1]]), metric=metric)
    estimator = PAM(n_clusters=4, metric="precomputed")
    with pytest.raises(ValueError, match=r"looks like distances.*Pass -X"):
        estimator.fit(distances)
    assert partition(estimator.fit_predict(-distances)[:-1]) == partition(truth)


def test_a_graph_without_loops_is_still_a_similarity():
    truth = np.repeat(range(2), 5)
    links = (truth[:, None] == truth) - np.eye(10)
    assert partition(PAM(n_clusters=2, metric="precomputed").fit_predict(links)) == partition(truth)


@pytest.mark.parametrize(
    ("method", "distance"),
    [("pam", "correlation"), ("pam", None), ("average", "correlation"), ("hopach", "cosine")],
)
def test_predict_uses_the_distance_that_was_fitted(method, distance):
    class Estimator(Clusterer, method=method):
        pass

    values, _ = planted()
    scaled = values * np.random.default_rng(0).uniform(0.01, 100, (len(values), 1))
    scaled += 50 * np.arange(len(values))[:, None] * (distance == "correlation")
    fitted = Estimator(distance=distance, **({} if method == "hopach" else {"n_clusters": 4}))
    assert (fitted.fit_predict(scaled) == fitted.predict(scaled)).all()


def test_without_scikit_learn_the_import_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "coexa.estimators")
    with pytest.raises(ImportError, match=r"extra: .*sklearn"):
        import_module("coexa.estimators")


def test_without_scikit_learn_the_package_can_be_listed():
    code = "import sys; sys.modules['sklearn'] = None; from coexa import *; help('coexa')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"read_expression" in done.stdout
