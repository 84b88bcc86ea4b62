import numpy as np
import pytest
from scipy import sparse

from coexa.derive.neighbours import nearest, neighbours
from coexa.model import Similarity
from tests.support import derive, planted


def naive(similarity, k):
    similarity = np.array(similarity)
    np.fill_diagonal(similarity, -np.inf)
    order = np.argsort(-similarity, axis=1, kind="stable")[:, : min(k, len(similarity) - 1)]
    values = np.take_along_axis(similarity, order, axis=1)
    return np.where(values > -np.inf, order, -1), values


def assert_same(found, expected):
    assert np.array_equal(found.indices, expected[0])
    assert np.array_equal(found.similarities, expected[1])


@pytest.mark.parametrize(("n", "k"), [(1, 3), (2, 3), (40, 50), (1100, 1), (1100, 17)])
def test_nearest_breaks_ties_by_index_across_tiles(n, k, two_threads):
    rows = np.random.default_rng(n).integers(-2, 3, (n, 4))
    assert_same(nearest(rows, k), naive((rows @ rows.T).astype(float), k))


@pytest.mark.parametrize("signed", [True, False])
def test_neighbours_follow_the_recipe_for_any_k(signed):
    values, _ = planted(scattered=500)
    values[::5, 2] = np.nan
    derived, matrix = derive(values, signed=signed), derive(values, signed=signed).similarity()
    for k in (5, 32, 40):
        assert_same(neighbours(derived, k), naive(matrix, k))


def test_missing_links_are_never_neighbours():
    upper = sparse.triu(sparse.random_array((300, 300), density=0.02, rng=0))
    stored = derive(Similarity(upper + upper.T))
    for derived in stored, derive(Similarity(stored.similarity())):
        assert_same(neighbours(derived, 8), naive(stored.similarity(), 8))


@pytest.mark.parametrize("recipe", [{}, {"signed": False}, {"correlation": "bicor"}])
def test_a_shortlist_finds_the_neighbours_of_genes_with_gaps(recipe, monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 6)) @ rng.normal(size=(6, 60)) + rng.normal(size=(400, 60))
    values[rng.random(values.shape) < 0.05] = np.nan
    exact = naive(derive(values, **recipe).similarity(), 10)
    monkeypatch.setattr("coexa.derive.neighbours.MAX_GENES_EXACT_WITH_GAPS", 0)
    found = neighbours(derive(values, **recipe), 10)
    assert np.allclose(found.similarities, exact[1], rtol=0, atol=1e-6)
    assert np.mean(found.indices == exact[0]) > 0.999
