"""Whole analyses of single cells, and the cells' scores."""

import anndata
import numpy as np
import pandas as pd
import pytest

import coexa
from coexa.api import cells
from coexa.simulation.cells import CellSimulation
from tests.support import shared_file

TRUTH = CellSimulation(
    cells=2000, genes=600, depth=500, active=(0.02, 0.1, 0.4), programme_genes=25, donors=2
)


@pytest.fixture(scope="module")
def adata():
    return TRUTH.to_anndata()


@pytest.fixture(scope="module")
def results(adata):
    return coexa.run(adata, methods=["stable"])


def members(results):
    return results.modules.groupby("module", sort=False)["gene"].agg(set)


def closest(results, genes):
    """The module that is most like these genes, and its Jaccard index."""
    jaccards = members(results).map(lambda found: len(found & genes) / len(found | genes))
    return jaccards.idxmax(), jaccards.max()


def test_planted_programmes_are_found_and_scored_in_their_cells(adata, results):
    annotated = results.to_anndata(adata)
    assert (results.summary["parent"] == "").sum() == 3
    for genes, on in zip(TRUTH.programmes, TRUTH.on.T, strict=True):
        module, jaccard = closest(results, {f"G{gene}" for gene in genes})
        assert jaccard > 0.85
        assert np.corrcoef(annotated.obs[f"coexa_{module}"], on)[0, 1] > 0.8
    assert "coexa_M1" not in adata.obs


def test_scores_are_mean_standardised_logs(adata, results):
    record, counts = results.dataset.cells, adata.to_df()
    logs = np.log1p(counts.div(counts.sum(axis=1), axis=0) * counts.sum(axis=1).median())
    logs = logs[list(results.dataset.expression.genes)]
    np.testing.assert_allclose(record.gene_means, logs.mean(), atol=0.08)
    z = (logs - record.gene_means) / record.gene_sds
    expected = z[list(members(results)[record.modules[0]])].mean(axis=1)
    np.testing.assert_allclose(record.scores[:, 0], expected, atol=1e-4)


def test_a_cells_score_does_not_depend_on_the_other_cells(adata, results):
    some = adata[50:10:-1, ::-1].copy()
    expected = results.to_anndata(some).obsm["coexa_scores"]
    some.obs_names = [f"new{n}" for n in range(40)]
    np.testing.assert_allclose(
        cells.project(results, some).T[expected.columns], expected, atol=1e-5
    )
    np.testing.assert_allclose(results.to_anndata(some).obs["coexa_M1"], expected["M1"], atol=1e-5)


def test_scores_survive_saving_and_h5ad(adata, results, tmp_path):
    loaded = coexa.load(results.save(tmp_path / "out"))
    loaded.to_anndata(loaded.to_anndata(adata)).write_h5ad(tmp_path / "scored.h5ad")
    again, expected = anndata.read_h5ad(tmp_path / "scored.h5ad"), results.to_anndata(adata)
    pd.testing.assert_frame_equal(again.obs, expected.obs)
    pd.testing.assert_frame_equal(again.obsm["coexa_scores"], expected.obsm["coexa_scores"])


def test_cells_outside_a_subset_are_blank(adata):
    found = coexa.run(adata, methods=["stable"], subset="donor=donor 1")
    blank = found.to_anndata(adata).obs["coexa_M1"].isna()
    assert blank.tolist() == (adata.obs["donor"] != "donor 1").tolist()


@pytest.mark.parametrize(("donors", "spread"), [(1, 0), (3, 0.6), (8, 0.6)])
def test_independent_genes_give_no_module(donors, spread):
    null = CellSimulation(genes=800, depth=600, burst=1, donors=donors, donor_spread=spread)
    assert len(coexa.cluster(null.to_anndata())) == 0


def test_the_interferon_response_is_linked_to_stimulation():
    found = coexa.run(shared_file("single_cell/kang_2000.h5ad"), methods=["stable"])
    response = {"ISG15", "ISG20", "IFI6", "IFIT1", "IFIT3", "MX1", "LY6E", "OAS1"}
    module, _ = closest(found, response)
    assert len(members(found)[module] & response) >= 5
    assert found.summary.set_index("module").loc[module, "best_trait"] == "condition"
