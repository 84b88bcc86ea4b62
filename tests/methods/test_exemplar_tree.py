import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import is_valid_linkage

import coexa
from coexa.model import CoexaError, Similarity
from coexa.similarities import negative_distance
from tests.support import POINTS, as_sets, planted, recorded, run

R = recorded("apcluster")
SYMMETRIC = negative_distance(R["x"], power=2)
LINE = negative_distance(POINTS, power=2)
MATRICES = {
    "symmetric": SYMMETRIC,
    "asymmetric": SYMMETRIC - R["bias"],
    "tied": negative_distance(np.round(np.divide(R["x"], 2)), metric="manhattan"),
    "on_top": SYMMETRIC - R["bias"],
}


def merged(matrix, **parameters):
    return run("exemplar-tree", Similarity(matrix), **parameters)


@pytest.mark.parametrize("name", MATRICES)
def test_matches_r(name):
    expected = R["trees"][name]
    two, five = (merged(MATRICES[name], k=k, start=expected.get("start")) for k in (2, 5))
    assert five.details["objectives"] == pytest.approx(expected["heights"], rel=1e-10)
    assert as_sets(five) == as_sets(expected["clusters"])
    assert [set(two.exemplars), set(five.exemplars)] == list(map(set, expected["exemplars"]))
    assert is_valid_linkage(five.tree.merges)


def test_seven_points():
    cuts = [merged(LINE, k=k) for k in (3, 2, 1)]
    assert [set(cut.exemplars) for cut in cuts] == [{1, 4, 6}, {2, 6}, {3}]
    assert cuts[0].details["objectives"] == pytest.approx(
        [-0.5, -0.5, -2.25, -2.25, -113 / 3, -220]
    )
    assert cuts[0].details["merge_exemplars"][-2:] == ["2", "3"]


@pytest.mark.parametrize(("height", "count"), [(0, 7), (-2.25, 3), (-100, 2), (-999, 1)])
def test_a_height_stops_at_the_first_merge_below_it(height, count):
    assert len(merged(LINE, height=height)) == count


def test_missing_links_count_as_in_r():
    stored = (LINE > -150) & (LINE < 0)
    modules = merged(sparse.csr_array(LINE * stored), k=1)
    assert modules.details["objectives"] == pytest.approx(
        [-144, -74, -74.5, -75.625, -91.3, -186.25]
    )


def test_starts_from_a_clustering_matched_by_name_and_leaves_its_outsiders_out():
    start = coexa.Clustering.from_labels([0, 1, 1, 2, 2, -1], genes=tuple("abcefg"))
    modules = coexa.cluster(Similarity(LINE, tuple("gfedcba")), "exemplar-tree", start=start, k=2)
    assert as_sets(modules) == as_sets([[1, 2, 4, 5], [6]])
    assert len(modules.tree.leaves) == 3


def test_starts_from_a_method_and_says_when_nothing_is_left_to_merge():
    values, _ = planted()
    modules = run("exemplar-tree", values, start="affinity", k=50)
    assert as_sets(modules) == as_sets(run("affinity", values))
    assert "only 4 starting clusters" in modules.details["note"]


@pytest.mark.parametrize(
    ("start", "message"), [([0, 1], "labels 2 genes"), ([-1] * 7, "none of"), ([0.5] * 7, "whole")]
)
def test_a_bad_start_is_refused(start, message):
    with pytest.raises(CoexaError, match=message):
        merged(LINE, start=start)
