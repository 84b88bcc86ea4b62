from itertools import islice

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import sparse

import coexa
from coexa.methods.affinity import _links, _messages
from coexa.methods.affinity._quantile import streamed_quantile
from coexa.model import CoexaError, Similarity, Status
from coexa.similarities import negative_distance, preference_range
from tests.support import POINTS, as_sets, derive, partition, planted, real_matrix, recorded, run

R = recorded("apcluster")
SYMMETRIC = negative_distance(R["x"], power=2)
ASYMMETRIC = SYMMETRIC - R["bias"]
FORBIDDEN = np.where(ASYMMETRIC < -40, np.nan, ASYMMETRIC)
LINE = negative_distance(POINTS, power=2)


def affinity(matrix, **parameters):
    return run("affinity", Similarity(matrix), **parameters)


def as_sparse(matrix):
    stored = np.isfinite(matrix)
    return sparse.csr_array((matrix[stored], np.nonzero(stored)), matrix.shape)


def naive_exemplar_sets(s, damping):
    """The published updates, on whole matrices."""
    r, a, items = np.zeros_like(s), np.zeros_like(s), np.arange(len(s))
    while True:
        second, best = np.sort(a + s)[:, -2:].T
        rivals = np.where(items == (a + s).argmax(axis=1)[:, None], second[:, None], best[:, None])
        r = damping * r + (1 - damping) * (s - rivals)
        positive = np.maximum(r, 0)
        positive[items, items] = r.diagonal()
        others = positive.sum(axis=0) - positive
        new = np.minimum(others, 0)
        new[items, items] = others.diagonal()
        a = damping * a + (1 - damping) * new
        yield np.flatnonzero((a + r).diagonal() > 0)


@given(
    seed=st.integers(0, 1000),
    preference=st.sampled_from([-0.5, -3, -30, -300]),
    damping=st.sampled_from([0.6, 0.9]),
)
@example(seed=31, preference=-300, damping=0.6)  # a former best link's r turns positive again
@example(seed=189, preference=-0.5, damping=0.6)
def test_every_iteration_matches_the_published_updates(seed, preference, damping):
    rng = np.random.default_rng(seed)
    s = negative_distance(rng.normal(size=(40, 2)), power=2) - rng.random((40, 40))
    np.fill_diagonal(s, preference)
    with pytest.MonkeyPatch.context() as patch:  # so that 40 items take the paths of thousands
        for module in (_links, _messages):
            patch.setattr(module, "head_depth", lambda _: 1)
        patch.setattr(_messages, "_ROWS_PER_BLOCK", 15)
        patch.setattr(_messages, "_SMALLEST_SCALE", 0.1)
        ours = _messages.exemplar_sets(_links.DenseLinks(s), s.diagonal(), damping)
        for found, expected in islice(zip(ours, naive_exemplar_sets(s, damping), strict=True), 50):
            assert found.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("name", "matrix", "parameters"),
    [
        ("symmetric", SYMMETRIC, {}),
        ("asymmetric", ASYMMETRIC, {}),
        ("forbidden", FORBIDDEN, {}),
        ("forbidden", as_sparse(FORBIDDEN), {}),
        ("lowest", ASYMMETRIC, {"quantile": 0}),
        ("vector", ASYMMETRIC, {"preference": R["preferences"]}),
        ("hasty", ASYMMETRIC, {"damping": 0.7, "stable_iterations": 15}),
        ("k4", ASYMMETRIC, {"k": 4, "k_tolerance": 0}),
        ("k12", ASYMMETRIC, {"k": 12, "k_tolerance": 0}),
    ],
)
def test_matches_r(name, matrix, parameters):
    modules, expected = affinity(matrix, **parameters), R["runs"][name]
    assert modules.exemplars.tolist() == expected["exemplars"]
    assert modules.exemplars[modules.labels].tolist() == expected["nearest"]
    for key, value in modules.details.items():
        assert key == "preferences_tried" or value == pytest.approx(expected[key], rel=1e-10)


def test_traces_match_r():
    details = affinity(ASYMMETRIC, traces=True).details
    expected = np.array(R["trace"], float)
    assert details["net_similarity_trace"] == pytest.approx(expected, nan_ok=True)
    assert details["exemplars_trace"][[0, -1]].tolist() == [
        0,
        len(R["runs"]["asymmetric"]["exemplars"]),
    ]


def test_seven_points():
    modules = affinity(LINE)
    assert modules.exemplars.tolist() == [1, 4, 6]
    assert (modules.details["net_similarity"], modules.details["iterations"]) == (-310, 129)
    assert affinity(LINE, quantile=0).details["net_similarity"] == -1540
    two = affinity(LINE, k=2, k_tolerance=0, traces=True)
    assert (two.exemplars.tolist(), two.details["preference"]) == ([2, 6], -316.5)
    assert len(two.details["net_similarity_trace"]) == two.details["iterations"]


def test_the_default_settles_where_a_given_damping_oscillates():
    matrix = negative_distance(np.random.default_rng(63).normal(size=(300, 8)), power=2)
    plain, pinned = affinity(matrix, damping=0.9), affinity(matrix)
    assert (plain.status, pinned.status) == (Status.NOT_CONVERGED, Status.COMPLETE)
    assert "leave out damping" in plain.reason
    fit = matrix[:, pinned.exemplars].max(axis=1).sum()
    score = fit + len(pinned) * pinned.details["preference"]
    assert pinned.details["net_similarity"] == pytest.approx(score)
    assert score > plain.details["net_similarity"]


@pytest.mark.parametrize("damping", [None, 0.9])
def test_gasch2001_matches_r(damping):
    modules = run("affinity", real_matrix("yeast/gasch2001", max_missing=1), damping=damping)
    assert (len(modules), modules.details["iterations"]) == (126, 212)
    assert modules.details["net_similarity"] == pytest.approx(4687.805, abs=1e-3)


def test_recomputed_correlations_give_the_same_answer(monkeypatch):
    values, _ = planted(sizes=(300, 200, 50), noise=0.8, scattered=100)
    held = run("affinity", values, preference=-6)
    monkeypatch.setattr(_links, "MAX_GENES_IN_MEMORY", 0)
    derived = derive(values)
    monkeypatch.setattr(derived, "correlation_matrix", None)
    streamed = run("affinity", derived, preference=-6)
    assert (as_sets(streamed), streamed.details) == (as_sets(held), held.details)


@pytest.mark.parametrize("share", [0, 0.013, 0.5, 1])
@pytest.mark.parametrize("decimals", [0, 9])
def test_quantile_is_exact_even_from_a_misleading_sample(share, decimals):
    values = np.random.default_rng(0).normal(size=3000).round(decimals)
    bands = np.append(values, [-np.inf] * 100).reshape(31, 100)
    for sample in (np.sort(values[::3]), np.sort(values)[1000:1200]):
        found = streamed_quantile(lambda work: list(map(work, bands)), sample, 3000, share)
        assert found == pytest.approx(np.quantile(values, share), abs=1e-12)


@pytest.mark.parametrize(
    ("matrix", "bound", "exact"),
    [
        (LINE, (-632, -1), (-414, -1)),
        (ASYMMETRIC, R["ranges"]["bound"], R["ranges"]["exact"]),
        (FORBIDDEN, R["ranges"]["forbidden_bound"], R["ranges"]["forbidden_exact"]),
        (as_sparse(FORBIDDEN), R["ranges"]["forbidden_bound"], R["ranges"]["forbidden_exact"]),
    ],
)
def test_preference_range_matches_r(matrix, bound, exact):
    assert preference_range(matrix) == pytest.approx(bound)
    assert preference_range(matrix, exact=True) == pytest.approx(exact)


def test_leveraged_comes_close_to_r_and_scores_its_own_clusters():
    modules = affinity(SYMMETRIC, fraction=0.3, preference=-50)
    assert modules.details["net_similarity"] >= 1.05 * R["leveraged"]
    assert modules.details["net_similarity"] == modules.details["net_similarity_by_sweep"].max()
    fit = SYMMETRIC[:, modules.exemplars].max(axis=1).sum()
    assert modules.details["net_similarity"] == pytest.approx(fit - 50 * len(modules))
    assert (np.diff(modules.exemplars) > 0).all()


def test_leveraged_on_every_item_is_the_dense_form():
    every = affinity(ASYMMETRIC, fraction=0.999, sweeps=1, preference=R["preferences"])
    assert every.exemplars.tolist() == R["runs"]["vector"]["exemplars"]


def test_leveraged_finds_modules_in_expression_values():
    values, truth = planted(sizes=(300, 200, 100, 100))
    assert as_sets(run("affinity", values, fraction=0.4, sweeps=2, preference=-9)) == partition(
        truth
    )


def test_leveraged_leaves_an_unsampled_item_without_links_alone():
    matrix = SYMMETRIC.copy()
    matrix[:5] = matrix[:, :5] = np.nan
    assert as_sets(affinity(matrix, fraction=0.2)) >= as_sets(np.arange(5)[:, None])


@pytest.mark.parametrize("copies", [2, 3, 10])
def test_duplicates_share_one_exemplar(copies):
    points = np.repeat([0.0, 10, 20, 30, 40], copies)[:, None]
    modules = affinity(negative_distance(points), preference=-5)
    assert modules.status is Status.COMPLETE
    assert modules.exemplars.tolist() == list(range(0, 5 * copies, copies))


@pytest.mark.parametrize("value", [0.0, -1.0])
def test_equal_similarities_give_one_cluster(value):
    assert len(affinity(np.full((12, 12), value))) == 1


def test_an_item_without_links_is_its_own_exemplar():
    modules = affinity(as_sparse(np.where(LINE < -150, np.nan, LINE)))
    assert as_sets(modules) == as_sets([[0, 1, 2], [3, 4, 5], [6]])
    assert len(affinity(np.zeros((1, 1)))) == 1


def test_no_exemplars_is_an_empty_result():
    modules = affinity(LINE, preference=-999, max_iterations=1)
    assert (modules.status, len(modules)) == (Status.NOT_CONVERGED, 0)
    assert np.isnan(modules.details["net_similarity"])


def test_an_unreachable_k_gives_the_closest_run():
    modules = affinity(as_sparse(np.where(LINE < -20, np.nan, LINE)), k=2)
    assert (modules.status, len(modules)) == (Status.NOT_CONVERGED, 3)
    assert "closest gave 3" in modules.reason


def test_a_vector_follows_the_users_order():
    similarity = Similarity(LINE, tuple("gfedcba"))
    modules = coexa.cluster(similarity, "affinity", preference="0,-999,-999,-999,-999,0,0")
    assert sorted(modules.exemplars) == [0, 5, 6]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"k": 7}, "less than the 7 items"),
        ({"k": 1}, "at least 2"),
        ({"k": 2, "preference": -1}, "leave out preference"),
        ({"preference": [1, 2]}, "2 values for 7 items"),
        ({"preference": np.inf}, "finite"),
        ({"damping": 1}, "from 0.5"),
    ],
)
def test_impossible_requests_are_refused(parameters, message):
    with pytest.raises(CoexaError, match=message):
        affinity(LINE, **parameters)
