import numpy as np

from coexa.derive import impute as imputation
from coexa.derive.impute import impute
from tests.support import planted


def gappy():
    values = planted(sizes=[200] * 15, samples=25)[0]
    gaps = np.random.default_rng(1).random(values.shape) < 0.05
    return values, np.where(gaps, np.nan, values)


def test_groups_of_similar_genes_fill_gaps_nearly_as_well_as_all_genes(monkeypatch):
    complete, values = gappy()
    exact = impute(values)
    monkeypatch.setattr(imputation, "EXACT_WORK", 0)
    monkeypatch.setattr(imputation, "GROUP_SIZE", 700)
    grouped = impute(values)
    assert max(map(len, imputation._similar_groups(values))) <= 700
    assert np.linalg.norm(grouped - complete) < 1.1 * np.linalg.norm(exact - complete)
    np.testing.assert_allclose(impute(values, values[:, [3]]), grouped[:, [3]])


def test_equal_genes_still_split_into_groups(monkeypatch):
    monkeypatch.setattr(imputation, "EXACT_WORK", 0)
    monkeypatch.setattr(imputation, "GROUP_SIZE", 50)
    values = np.ones((300, 4))
    values[::7, 1] = np.nan
    assert (impute(values) == 1).all()
