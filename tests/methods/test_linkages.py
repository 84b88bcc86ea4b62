import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from coexa.methods import get_method
from coexa.model import CoexaError, Shape, Similarity
from tests.support import as_sets, derive, partition, planted, run

VALUES = planted(noise=1.2, scattered=200)[0]
SCIPY = {"mcquitty": "weighted"}


def scipy_cut(distances, linkage, k):
    tree = hierarchy.linkage(distances, SCIPY.get(linkage, linkage))
    return partition(hierarchy.fcluster(tree, k, "maxclust"))


@pytest.mark.parametrize("distance", ["correlation", "euclidean"])
@pytest.mark.parametrize("name", ["ward", "average", "mcquitty", "complete", "single"])
def test_cuts_are_scipys_and_share_one_tree(name, distance):
    derived = derive(VALUES, standardise=False)
    results = {k: run(name, derived, k=k, distance=distance) for k in (3, 40)}
    for k, modules in results.items():
        assert as_sets(modules) == scipy_cut(pdist(VALUES, distance), name, k)
    assert results[3].tree is results[40].tree


def test_unsigned_ward_d_is_ward_d2_of_the_roots_of_one_minus_absolute_r():
    modules = run("ward", derive(VALUES, signed=False), k=12, variant="ward.D")
    roots = np.sqrt(1 - abs(1 - pdist(VALUES, "correlation")))
    assert as_sets(modules) == scipy_cut(roots, "ward", 12)


def test_ward_needs_no_correlation_by_default():
    assert run("ward", derive(VALUES[:, :2], standardise=False)).details["distance"] == "euclidean"


@pytest.mark.parametrize("name", ["ward", "average", "complete", "single"])
def test_missing_links_and_weights_above_one(name):
    graph = Similarity.from_edges([("a", "b", 9), ("b", "c", 7), ("a", "c", 8), ("d", "e", 2)])
    assert as_sets(run(name, graph, k=2)) == partition([0, 0, 0, 1, 1])


def test_a_similarity_has_no_euclidean_distance():
    with pytest.raises(CoexaError, match="correlation"):
        run("average", Similarity(np.eye(3)), distance="euclidean")


def test_wards_memory_estimate_follows_its_default_distance():
    ward = get_method("ward")
    signed, unsigned = (Shape(60_000, 50, signed) for signed in (True, False))
    assert ward.memory(signed, ward.resolve({})) < 10**9
    assert ward.memory(unsigned, ward.resolve({})) > unsigned.square_bytes
