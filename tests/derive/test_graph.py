import numpy as np
import pytest
from scipy import sparse

from coexa.derive.graph import default_threshold, graph, threshold_for_degree
from coexa.model import CoexaError, Similarity
from tests.support import derive, planted

VALUES, TRUTH = planted(scattered=500)


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("threshold", [-0.2, 0.1, 0.5, 0.9, 2])
def test_graph_is_the_thresholded_matrix(threshold, signed, two_threads):
    matrix = derive(VALUES, signed=signed).similarity()
    rows, columns = np.nonzero((matrix >= threshold) & ~np.eye(len(matrix), dtype=bool))
    found = graph(derive(VALUES, signed=signed), threshold).tocoo()
    assert np.array_equal(found.coords, (rows, columns))
    assert np.array_equal(found.data, matrix[rows, columns])


@pytest.mark.parametrize("degree", [1, 10, 100])
def test_a_degree_picks_the_threshold(degree, two_threads):
    derived = derive(VALUES)
    assert graph(derived, threshold_for_degree(derived, degree)).nnz == degree * len(VALUES)


def test_an_edge_list_is_kept_whole_and_never_made_dense():
    n = 500_000
    path = sparse.diags_array([np.full(n - 1, 0.7)] * 2, offsets=[-1, 1])
    derived = derive(Similarity(path))
    assert graph(derived, default_threshold(derived)).nnz == graph(derived, 0.7).nnz == 2 * (n - 1)


@pytest.mark.parametrize("density", [0.05, 0.8])
def test_the_default_reads_zeros_and_ones_as_a_graph(density):
    upper = np.triu(np.random.default_rng(0).random((200, 200)) < density, 1)
    assert default_threshold(derive(Similarity(upper + upper.T))) == 1


def test_the_default_leaves_noise_nearly_unconnected():
    derived = derive(VALUES[TRUTH < 0])
    assert 0 < graph(derived, default_threshold(derived)).nnz < 0.2 * derived.n_genes


def test_too_dense_a_graph_is_refused(monkeypatch):
    monkeypatch.setattr("coexa.derive.graph.MAX_EDGES", 1000)
    with pytest.raises(CoexaError, match="threshold above"):
        graph(derive(VALUES), 0.1)
