import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from coexa._arrays import readonly
from coexa.methods import _medoids
from coexa.methods._distances import distance_matrix
from coexa.methods._medoids import around_each_count, around_medoids
from coexa.model import CoexaError, Similarity
from tests.support import POINTS, as_sets, derive, partition, planted, recorded, run

R = recorded("mixtures")


def naive_pam(distances, k, start=None):
    def cost(medoids):
        return distances[medoids].min(axis=0).sum()

    genes, medoids = range(len(distances)), [] if start is None else list(start)
    while len(medoids) < k:
        medoids = min(([*medoids, gene] for gene in genes), key=cost)
    while True:
        swaps = ([*medoids[:m], gene, *medoids[m + 1 :]] for m in range(k) for gene in genes)
        if cost(best := min(swaps, key=cost)) >= cost(medoids):
            return medoids, cost(medoids)
        medoids = best


def test_seven_points_by_hand():
    modules = run("pam", derive(POINTS, standardise=False), k=2, starts=1)
    assert sorted(modules.exemplars) == [1, 4]
    assert modules.details["total_distance"] == pytest.approx(25)


@pytest.mark.parametrize("peer", R["pam"], ids=lambda peer: str(peer["k"]))
def test_one_start_is_r_pam(peer):
    modules = run("pam", derive(np.array(R["points"]), standardise=False), k=peer["k"], starts=1)
    assert as_sets(modules) == partition(peer["labels"])
    mean = modules.details["total_distance"] / modules.n_genes
    assert mean == pytest.approx(peer["mean_distance"], rel=1e-6)  # single precision


@given(
    upper=arrays(np.float32, (12, 12), elements=st.integers(1, 6)),  # many ties, and no metric
    k=st.integers(1, 12),
    order=st.none() | st.permutations(range(12)),
)
@settings(deadline=None, derandomize=True)
def test_every_step_is_that_of_the_definition(upper, k, order):
    distances = readonly(np.triu(upper, 1) + np.triu(upper, 1).T, np.float32)
    start = order and np.array(order[:k])
    found = around_medoids(distances, k, start)
    assert (found.medoids.tolist(), found.cost) == naive_pam(distances, k, start)
    assert distances[found.medoids[found.labels], range(12)].sum() == found.cost


@given(points=arrays(np.float32, (12, 2), elements=st.integers(0, 3)), most=st.integers(0, 11))
@settings(deadline=None, derandomize=True)
def test_sharing_one_build_changes_nothing(points, most):
    distances = readonly(cdist(points, points, "cityblock"), np.float32)
    counts = range(2, min(most, len(np.unique(points, axis=0))) + 1)
    for k, found in zip(counts, around_each_count(distances, most), strict=True):
        assert all(map(np.array_equal, found, around_medoids(distances, k)))


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_distances_hold_where_their_squares_would_leave_single_precision(scale):
    derived = derive(POINTS * scale, standardise=False, input_scale="log")
    assert distance_matrix(derived, "euclidean") / scale == pytest.approx(cdist(POINTS, POINTS))


def test_pausing_after_each_step_changes_nothing(monkeypatch):
    distances = distance_matrix(derive(planted(noise=2)[0]), "euclidean")
    expected = around_medoids(distances, 9)
    monkeypatch.setattr(_medoids, "_WORK_PER_CALL", 1)
    assert np.array_equal(around_medoids(distances, 9).labels, expected.labels)


def test_more_starts_find_a_lower_total():
    derived = derive(np.random.default_rng(0).normal(size=(300, 4)), standardise=False)
    one, many = (run("pam", derived, k=20, starts=starts) for starts in (1, 50))
    assert many.details["total_distance"] < one.details["total_distance"]


@pytest.mark.parametrize("distance", ["euclidean", "cosine", "correlation"])
def test_distances_match_scipy(distance):
    values = np.random.default_rng(0).normal(1, size=(300, 7))
    values[299] = values[0]
    matrix = distance_matrix(derive(values, standardise=False), distance)
    assert matrix == pytest.approx(cdist(values, values, distance), abs=1e-5)
    assert np.array_equal(matrix, matrix.T)
    assert matrix[0, 299] == 0


def test_a_supplied_similarity_is_treated_as_the_correlation_is():
    values, _ = planted(noise=1.5)
    supplied = run("pam", Similarity(np.corrcoef(values)), k=6, starts=1)
    assert as_sets(supplied) == as_sets(run("pam", values, k=6, starts=1, distance="correlation"))


def test_missing_links_and_large_similarities():
    edges = [(0, 1, 9), (1, 2, 5), (3, 4, 7), (4, 5, 2)]
    assert as_sets(run("pam", Similarity.from_edges(edges), k=2)) == partition([0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("distance", ["euclidean", "correlation"])
def test_more_modules_than_distinct_genes_is_refused(distance):
    values = np.repeat(planted()[0][::40], 5, axis=0)
    assert run("pam", values, k=3, distance=distance).sizes.tolist() == [5, 5, 5]
    with pytest.raises(CoexaError, match="only 3 "):
        run("pam", values, k=4, distance=distance)
