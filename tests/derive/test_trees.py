import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from coexa._parallel import thread_pool
from coexa.derive.trees import LINKAGES, euclidean_tree, linkage_tree, ward_tree
from tests.support import POINTS, derive, planted

RNG = np.random.default_rng(0)
TIED = arrays(float, st.tuples(st.integers(1, 40), st.integers(1, 3)), elements=st.integers(0, 3))


def updated(linkage, to_a, to_b, between, a, b, others):
    return {
        "single": np.minimum(to_a, to_b),
        "complete": np.maximum(to_a, to_b),
        "average": (a * to_a + b * to_b) / (a + b),
        "mcquitty": (to_a + to_b) / 2,
        "ward": ((a + others) * to_a + (b + others) * to_b - others * between) / (a + b + others),
    }[linkage.split(".")[0]]


def assert_merges_closest_pairs(tree, points, linkage, tolerance):
    """Replay the tree by the definition, which allows any choice among ties."""
    count, power = len(points), 2 if linkage == "ward.D2" else 1
    distances = np.full((2 * count, 2 * count), np.inf)
    distances[:count, :count] = squareform(pdist(points)) ** power
    np.fill_diagonal(distances, np.inf)
    sizes = np.ones(2 * count)
    assert len(tree.merges) == count - 1
    for node, (a, b, height, size) in enumerate(tree.merges, count):
        a, b = int(a), int(b)
        expected = pytest.approx(height**power, rel=tolerance, abs=1e-9)
        assert distances[a, b] == expected
        assert distances.min() == expected
        sizes[node] = sizes[a] + sizes[b]
        assert sizes[node] == size
        row = updated(linkage, *distances[[a, b]], distances[a, b], sizes[a], sizes[b], sizes)
        distances[node] = distances[:, node] = row
        distances[[a, b]] = distances[:, [a, b]] = np.inf


@pytest.mark.parametrize(
    "points",
    [
        planted(sizes=(400, 200, 30, 5), noise=0.6, scattered=400)[0],
        RNG.normal(size=(900, 1)),
        RNG.normal(size=(50, 400)),
        RNG.lognormal(sigma=3, size=(500, 4)),
        1e30 * RNG.normal(size=(100, 3)),
        np.repeat(RNG.normal(size=(4, 8)), 100, axis=0) + 1e-4 * RNG.normal(size=(400, 8)),
    ],
    ids=["modules", "line", "wide", "outliers", "huge", "tighter than float32"],
)
def test_ward_is_scipys(points):
    merges, expected = ward_tree(points).merges, hierarchy.linkage(points, "ward")
    assert np.array_equal(merges[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    assert np.allclose(merges[:, 2], expected[:, 2], rtol=1e-10, atol=1e-14)


@given(TIED)
def test_ward_merges_a_closest_pair_among_ties(points):
    assert_merges_closest_pairs(ward_tree(points), points, "ward.D2", 1e-9)


@pytest.mark.parametrize(
    "points",
    [
        np.zeros((200, 3)),
        np.eye(150),
        np.repeat(RNG.normal(size=(3, 5)), 70, axis=0) * (1 + 1e-15 * RNG.normal(size=(210, 1))),
        np.indices((14, 14)).reshape(2, -1).T,
    ],
    ids=["identical", "equidistant", "nearly identical", "lattice"],
)
def test_ward_survives_more_ties_than_a_list_holds(points):
    assert_merges_closest_pairs(ward_tree(points), points, "ward.D2", 1e-9)


def test_ward_breaks_ties_alike_on_any_number_of_threads():
    points = RNG.integers(0, 3, (2000, 6))
    with thread_pool(2):
        merges = ward_tree(points).merges
    assert np.array_equal(merges, ward_tree(points).merges)


@given(TIED, st.sampled_from(LINKAGES))
def test_each_linkage_merges_a_closest_pair_among_ties(points, linkage):
    tree = linkage_tree(squareform(pdist(points)), linkage)
    assert_merges_closest_pairs(tree, points, linkage, 1e-5)


@pytest.mark.parametrize(
    ("linkage", "name"),
    [(name, name) for name in ("single", "complete", "average")]
    + [("mcquitty", "weighted"), ("ward.D2", "ward")],
)
def test_each_linkage_is_scipys(linkage, name):
    distances = pdist(planted(noise=0.8, scattered=200)[0])
    merges = linkage_tree(squareform(distances), linkage).merges
    assert np.allclose(
        hierarchy.cophenet(merges), hierarchy.cophenet(hierarchy.linkage(distances, name))
    )


@pytest.mark.parametrize(
    ("linkage", "heights"),
    [
        ("single", [1, 1, 2, 2, 7, 17]),
        ("complete", [1, 1, 3, 3, 13, 30]),
        ("average", [1, 1, 2.5, 2.5, 10, 23.66667]),
        ("mcquitty", [1, 1, 2.5, 2.5, 10, 23.25]),
        ("ward.D", [1, 1, 3, 3, 26, 35.71429]),
        ("ward.D2", [1, 1, 2.88675, 2.88675, 17.32051, 30.98694]),
    ],
)
def test_heights_are_those_of_hclust(linkage, heights):
    assert np.allclose(linkage_tree(abs(POINTS - POINTS.T), linkage).merges[:, 2], heights)


def test_ward_from_the_shared_neighbours_is_scipys(monkeypatch):
    monkeypatch.setattr("coexa.derive.trees.ward._MIN_GENES_TO_SHARE", 0)
    derived = derive(np.random.default_rng(0).normal(size=(500, 12)))
    assert np.allclose(euclidean_tree(derived).merges, hierarchy.ward(derived.profiles()))
