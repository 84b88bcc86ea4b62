from io import BytesIO

import anndata
import numpy as np
import pandas as pd
import pytest

import coexa
from coexa.io.writers.workbook import xlsx
from tests.support import FEW_METHODS, as_sets, experiment

TABLE, SETS = experiment()
TABLE.iloc[5] = TABLE.iloc[:40].mean()  # a planted hub
TABLE = TABLE.rename(index={"g5": "=1+1", "g6": "{=2+2}"})


@pytest.fixture(scope="module")
def results():
    traits = pd.DataFrame({"sample": TABLE.columns, "dose mg/l": np.arange(30.0) ** 2})
    return coexa.run(TABLE, gene_sets=SETS, traits=traits, methods=FEW_METHODS)


def named_sets(modules):
    return {frozenset(modules.genes[gene] for gene in genes) for genes in as_sets(modules)}


@pytest.mark.parametrize(
    ("kind", "file"), [("gmt", "modules.gmt"), ("treeview", "modules_K_G5.kgg")]
)
def test_exported_modules_read_back(results, tmp_path, kind, file):
    results = results.focus("ward-2")
    results.export(kind, tmp_path)
    assert named_sets(coexa.read_modules(tmp_path / file)) == named_sets(results.clustering())
    with pytest.raises(coexa.CoexaError, match="force"):
        results.export(kind, tmp_path)


def test_the_treeview_table_reads_back_as_profiles(results, tmp_path):
    cdt, _ = results.export("treeview", tmp_path)
    table = coexa.read_expression(cdt).to_frame()
    assert table.corrwith(TABLE.loc[table.index], axis=1).min() > 0.9999


def test_a_formula_stays_text_in_a_workbook(results, tmp_path):
    (path,) = results.export("xlsx", tmp_path)
    genes = pd.read_excel(path, "genes", engine="calamine")["gene"]
    assert genes.tolist() == TABLE.index.tolist()


def test_an_infinite_statistic_does_not_stop_a_workbook():
    content = xlsx({"traits": pd.DataFrame({"statistic": [2.5, np.inf], "p": [0.1, 0.0]})})
    assert pd.read_excel(BytesIO(content), engine="calamine")["p"].tolist() == [0.1, 0]


def test_thinning_the_network_keeps_the_planted_hub(results, tmp_path):
    edges, nodes = (pd.read_csv(path, sep="\t") for path in results.export("cytoscape", tmp_path))
    hub = nodes.set_index("gene").loc["=1+1"]
    assert (hub["hub_rank"], hub["kme"], hub["degree"]) == (1, nodes["kme"].max(), 39)
    assert len(edges) <= 5 * len(nodes)
    assert {*edges["source"], *edges["target"]} == set(nodes["gene"])


def test_results_go_back_into_an_anndata_by_name(results, tmp_path):
    own = anndata.AnnData(TABLE.T.iloc[::-1, ::-1])
    (path,) = results.export("h5ad", tmp_path)
    for adata in (results.to_anndata(own)[::-1, ::-1], anndata.read_h5ad(path)):
        modules = adata.var["coexa_module"].astype(object).fillna("")
        assert modules.tolist() == results.genes["module"].tolist()
        np.testing.assert_allclose(adata.obsm["coexa_eigengenes"].T, results.eigengenes.iloc[:, 1:])
        assert adata.varm["coexa_membership"].nnz == len(results.modules)
    assert "coexa_module" not in own.var


def test_every_figure_comes_as_svg_and_pdf(results, tmp_path):
    names = {path.name for path in results.export("figures", tmp_path)}
    assert {"bat5.svg", "variation.pdf", "module_traits.svg", "module_M4.pdf"} <= names


def test_results_show_themselves_in_a_notebook(results):
    assert "holding 120 of 200 genes" in results._repr_html_()
    assert results.plot("module", name="M2")._repr_png_().startswith(b"\x89PNG")
