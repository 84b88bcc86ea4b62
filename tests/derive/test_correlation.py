import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.impute import KNNImputer

from coexa import CoexaError, Expression, cluster
from coexa.derive.correlation import Correlation
from coexa.derive.impute import impute
from coexa.prepare.order import by_name, canonical
from coexa.prepare.profiles import correlation_vectors, ranks
from tests.support import derive, planted, recorded


def with_gaps(share, genes=300, samples=14):
    values = planted(sizes=(genes // 3,) * 2, samples=samples, scattered=genes // 3)[0] + 100
    gaps = np.random.default_rng(1).random(values.shape) < share
    gaps[:, :2] = False
    return np.where(gaps, np.nan, values)


@pytest.mark.parametrize("share", [0, 0.05, 0.4])
def test_pearson_is_over_shared_samples(share):
    values = with_gaps(share)
    expected = pd.DataFrame(values.T).corr(min_periods=6).fillna(0).to_numpy(copy=True)
    np.fill_diagonal(expected, 1)
    matrix = Correlation(values).matrix()
    np.testing.assert_allclose(matrix, expected, atol=1e-6)
    assert np.array_equal(matrix, matrix.T)


def test_five_shared_samples_give_zero():
    pair = np.array([[1, 2, 3, 4, 5, 6, np.nan], [6, 4, 5, 2, 3, 1, 9]])
    assert Correlation(pair).matrix()[0, 1] == pytest.approx(-0.885714, abs=1e-6)
    pair[1, 0] = np.nan
    assert Correlation(pair).matrix()[0, 1] == 0


def test_no_variance_over_the_shared_samples_gives_zero():
    pair = np.array([[0.1] * 7 + [9], [6, 4, 5, 2, 3, 1, 9, np.nan]])
    assert Correlation(pair).matrix()[0, 1] == 0


def test_few_samples_do_not_zero_every_correlation():
    values = np.array([[1, 2, 3, 5, np.nan], [2, 4, 6, 10, 1]])
    assert Correlation(values).matrix()[0, 1] == pytest.approx(1)
    with pytest.raises(CoexaError, match="at least 3 samples"):
        Correlation(values[:, :2])


def test_spearman_agrees_with_scipy_on_ties():
    values = with_gaps(0).round()
    expected = stats.spearmanr(values, axis=1).statistic
    np.testing.assert_allclose(Correlation(values, "spearman").matrix(), expected, atol=1e-6)
    gappy = with_gaps(0.2).round()
    np.testing.assert_array_equal(ranks(gappy), stats.rankdata(gappy, axis=1, nan_policy="omit"))


def test_bicor_agrees_with_wgcna():
    record = recorded("bicor")
    matrix = Correlation(np.array(record["values"]), "bicor").matrix()
    np.testing.assert_allclose(matrix, record["bicor"], atol=1e-6)


@pytest.mark.parametrize("signed", [True, False])
def test_rows_are_the_same_with_and_without_the_whole_matrix(signed):
    derived = derive(with_gaps(0.1), signed=signed)
    streamed = np.vstack([derived.similarity_rows(rows) for rows in derived.blocks])
    assert np.array_equal(streamed, derived.similarity())
    assert (streamed.min() < 0) == signed


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_imputation_agrees_with_scikit_learn(share):
    values = with_gaps(share)
    np.testing.assert_allclose(impute(values), KNNImputer(n_neighbors=10).fit_transform(values))


def test_a_gap_without_neighbours_takes_the_genes_mean():
    values = np.array([[1, 3, np.nan], [np.nan, np.nan, 7]])
    assert impute(values).tolist() == [[1, 3, 2], [7, 7, 7]]


def test_names_sort_naturally():
    names = ["G10", "G2", "A", "G02"]
    assert [names[index] for index in by_name(names)] == ["A", "G02", "G2", "G10"]


@pytest.mark.parametrize("named", [True, False])
def test_the_canonical_order_ignores_the_input_order(named):
    values, rng = with_gaps(0.1).round(1), np.random.default_rng(0)
    rows, columns = rng.permutation(len(values)), rng.permutation(values.shape[1])
    genes = np.array([f"g{gene}" for gene in range(len(values))] if named else [])
    shuffled = Expression(values[rows][:, columns], genes[rows] if named else ())
    expected = canonical(Expression(values, genes)).values
    np.testing.assert_array_equal(canonical(shuffled).values, expected)


@pytest.mark.parametrize("kind", ["pearson", "spearman", "bicor"])
@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_a_constant_row_correlates_with_nothing(kind, real):
    rows = np.repeat(np.linspace(0.1, 9.7, 50, dtype=real)[:, None], 7, axis=1)
    assert not correlation_vectors(rows, kind).any()


def test_two_samples_cannot_be_standardised():
    values = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(CoexaError, match="standardise=False"):
        cluster(values, "ward", k=3)
    assert len(cluster(values, "ward", k=3, standardise=False)) == 3
