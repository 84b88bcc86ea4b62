"""The report in a real browser. Skipped where Chromium is not on the PATH."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import coexa
from coexa.report.findings import findings
from coexa.simulation.demo import demo_experiment
from tests.support import FEW_METHODS, experiment

HOSTILE = '</script><img src=x onerror="console.error(1)">$a$'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def visit(browser):
    """Open a page, and afterwards check that it logged nothing and asked for nothing."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda r: r.url.startswith(("http", "ws")) and trouble.append(r.url))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not trouble


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    expression, sets, traits = demo_experiment()
    table = expression.to_frame()
    table.loc["flat"] = 1.0
    folder = tmp_path_factory.mktemp("demo")
    options = {"gene_sets": sets, "traits": pd.DataFrame(traits), "methods": FEW_METHODS}
    return coexa.run(table, output=folder, **options), folder


def column(page, table, number):
    return page.locator(f"{table} tbody td:nth-child({number})").all_inner_texts()


def test_the_table_opens_sorts_and_searches(visit, demo):
    results, folder = demo
    page = visit(folder / "report.html")
    assert page.inner_text("h1") == findings(results).headline
    top_level = (results.summary["parent"] == "").sum()
    assert len(column(page, "#module-table", 1)) == top_level
    page.locator("#module-table .toggle").first.click()
    assert len(column(page, "#module-table", 1)) > top_level
    page.check("#every-module")
    page.click("#module-table th >> text=Genes")
    assert [*map(int, column(page, "#module-table", 2))] == sorted(results.summary["size"])[::-1]
    page.fill("#module-search", "COMPLEX 3A")
    assert "simulated complex 3a" in column(page, "#module-table", 4)
    assert len(column(page, "#module-table", 1)) < top_level


def test_a_gene_leads_to_its_module_or_its_fate(visit, demo):
    results, folder = demo
    page, last = visit(folder / "report.html"), results.modules.iloc[-1]
    page.fill("#gene", f"{last['gene'].lower()}, flat nonesuch")
    answer = page.inner_text("#gene-answer")
    assert "flat was not analysed" in answer
    assert "No gene is called “nonesuch”" in answer
    page.locator("#gene-answer").get_by_role("button", name=last["module"], exact=True).click()
    assert page.inner_text("#detail h3").split()[0] == last["module"]
    page.select_option("#detail select", "treatment")
    assert page.locator("#detail svg[aria-label^=Eigengene] circle").count() == 48


def test_a_table_downloads_as_its_file(visit, demo):
    page = visit(demo[1] / "report.html")
    with page.expect_download() as download:
        page.click("#downloads >> text=enrichment.tsv")
    assert download.value.path().read_bytes() == (demo[1] / "enrichment.tsv").read_bytes()


def test_users_text_stays_text(visit, tmp_path):
    table, sets = experiment()
    table = table.rename(index={"g0": HOSTILE}, columns={"s0": HOSTILE})
    traits = pd.DataFrame({"sample": table.columns, HOSTILE: [HOSTILE, "b"] * 15})
    sets = {HOSTILE + term: genes for term, genes in sets.items()}
    results = coexa.run(table, gene_sets=sets, traits=traits, methods=FEW_METHODS)
    page = visit(results.report(tmp_path / "report.html"))
    page.fill("#gene", HOSTILE)
    assert page.inner_text("#gene-answer strong") == HOSTILE
    assert page.locator("img[onerror]").count() == 0
    assert "<img" not in results._repr_html_()


def test_noise_and_untestable_gene_sets_are_explained(visit, tmp_path):
    noise = np.random.default_rng(0).normal(size=(400, 20))
    page = visit(coexa.run(noise, methods=FEW_METHODS).report(tmp_path / "noise.html"))
    assert page.inner_text("h1") == "No modules found."
    results = coexa.run(experiment()[0], gene_sets={"pair": ["g1", "g2"]}, methods=FEW_METHODS)
    page = visit(results.report(tmp_path / "untestable.html"))
    assert "No gene set could be tested" in page.inner_text("#modules")


def test_the_first_screen_says_when_another_method_does_better():
    table, _ = experiment()
    strangers = np.arange(120, 200).reshape(8, 10)
    sets = {f"t{number}": table.index[genes] for number, genes in enumerate(strangers)}
    results = coexa.run(table, gene_sets=sets, methods={"oracle": lambda rows: list(strangers)})
    assert "Another method does better here: oracle" in " ".join(findings(results).points)
