"""The pages of several data sets, of cells, of an old folder and of a study."""

import shutil

import numpy as np
import pandas as pd
from click.testing import CliRunner

import coexa
from coexa.cli import main
from coexa.simulation.cells import CellSimulation
from tests.support import ROOT, experiment

ONE_METHOD = {"ward": {"k": 5}}


def texts(page, figure):
    return page.locator(f"[data-name^='{figure}'] text").all_text_contents()


def test_data_sets_are_shown_side_by_side(visit, tmp_path):
    young, old = experiment(0)[0], experiment(1)[0].add_prefix("other ")
    results = coexa.run({"young": young, "old": old}, methods=ONE_METHOD)
    page = visit(results.report(tmp_path / "report.html"))
    own = results.datasets.query("module == 'M1'")
    assert {f"{r:.2f} *" for r in own["coherence"]} <= set(texts(page, "datasets"))
    page.click("#figure-datasets a[href='#module=M1']")
    page.wait_for_selector("#detail h1")
    assert {"young", "old"} <= set(texts(page, "M1_profile"))
    titles = [axes.get_title("left") for axes in results.plot("profile").axes[:2]]
    assert sorted(titles) == ["M1 in old", "M1 in young"]


def test_programmes_are_shown_by_cell_type_and_on_the_embedding(visit, tmp_path):
    simulation = CellSimulation(cells=600, genes=400, active=[0.3])
    cells, on = simulation.to_anndata(), simulation.on[:, 0]
    cells.obs["cell_type"] = pd.Categorical(np.where(on, "B", "T"))
    cells.obsm["X_umap"] = np.random.default_rng(0).normal(size=(600, 2)) + 6 * on[:, None]
    results = coexa.run(cells, methods=ONE_METHOD)
    name = results.genes["main_module"][simulation.programmes[0]].mode()[0]
    scores = results.to_anndata(cells).obs.groupby("cell_type", observed=True)[f"coexa_{name}"]
    page = visit(results.report(tmp_path / "report.html"))
    assert {f"{mean:.2f}" for mean in scores.mean()} <= set(texts(page, "cell_types"))
    paths = page.locator("[data-name=cells_cell_type] path[stroke-linecap]")
    drawn = [path.get_attribute("d").count("M") for path in paths.all()]
    assert drawn == scores.size().tolist()
    assert name in texts(page, "scores_in_cells")
    darkest = results.plot("embedding", name=name).axes[0].lines[-1]
    assert darkest.get_xdata().min() > 3


def test_an_old_folder_is_reported_again_with_its_preservation(visit, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "store" / "format-1", tmp_path / "old")
    results = coexa.load(folder)
    results.dataset.expression.to_frame().to_csv(tmp_path / "again.tsv", sep="\t")
    for command in (["preserve", folder, tmp_path / "again.tsv"], ["report", folder]):
        done = CliRunner().invoke(main, [*map(str, command)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
    page = visit(folder / "report.html")
    assert "In again.tsv, preservation is strong for" in page.inner_text("#found")
    assert "Zsummary" in texts(page, "preservation")
    page.click("#preservation-table a")
    page.wait_for_selector("#detail h3 >> text=Preservation")


def test_a_study_of_one_replicate_stands_alone_and_claims_no_errors(page, tmp_path):
    coexa.study(methods=["complete"], replicates=1, types=["II"], output=tmp_path / "study")
    page.goto((tmp_path / shutil.copy(tmp_path / "study" / "report.html", tmp_path)).as_uri())
    assert "standard error" not in page.inner_text("main")
    with page.expect_download() as download:
        page.click("a >> text=scores.tsv")
    assert download.value.path().read_bytes() == (tmp_path / "study" / "scores.tsv").read_bytes()
