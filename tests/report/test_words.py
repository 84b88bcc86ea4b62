"""The findings, the terminal's summary and the methods paragraph."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import coexa
from coexa.report.findings import findings
from coexa.report.paragraph import backgrounds, methods_paragraph
from coexa.report.text import text_summary
from coexa.report.view import ModuleView
from tests.support import experiment


def paragraph(results):
    return methods_paragraph(ModuleView(results), backgrounds(results.dataset))


def points(results):
    return " ".join(findings(results).points)


def test_the_stability_is_that_of_the_main_modules(cohort):
    summary = cohort.results.summary
    summary = summary.assign(stability=np.where(summary["parent"] == "", 0.28, 0.99))
    results = replace(cohort.results, tables=replace(cohort.results.tables, summary=summary))
    assert "median stability of the main modules is 0.28" in points(results)


def test_the_terminal_lists_main_modules_and_what_follows_the_design(course):
    results, text = course.results, text_summary(course.results)
    peak, slope = results.genes.set_index("gene")["main_module"][["g0", "g40"]]
    assert re.search(rf"\n  {peak} +\d+ genes  .*hubs g\d+", text)
    assert re.search(rf"time: .*{peak} \([^)]*\) peaks at T15", text)
    assert re.search(rf"time: .*{slope} \([^)]*\) falls", text)
    assert "strain: no module at 5% FDR." in text
    assert not [note for note in results.notes if note.passed and note.message in text]


@pytest.mark.parametrize("confounded", [False, True])
def test_removing_a_batch_is_advised_only_if_the_treatment_stays(confounded):
    table, _ = experiment()
    batch = np.arange(30) % 2
    table.iloc[:40] += 3 * batch
    treatment = batch if confounded else np.arange(30) // 15
    traits = pd.DataFrame(
        {"batch": np.array([*"AB"])[batch], "treatment": np.array(["none", "drug"])[treatment]},
        table.columns,
    )
    said = points(coexa.run(table, traits=traits, methods={"ward": {"k": 5}}, feature="ward"))
    assert ("--covariates batch" in said) != confounded
    assert ("confounded with treatment" in said) == confounded
    assert "--covariates treatment" not in said


def test_response_patterns_are_called_what_they_are():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 8)), columns=[*"abcdefgh"])
    table.iloc[:40, 4:] += 8
    table.iloc[40:80, :4] += 8
    traits = pd.DataFrame({"treatment": ["none"] * 4 + ["drug"] * 4}, table.columns)
    results = coexa.run(table, traits=traits, methods={"ward": {"k": 3}})
    assert findings(results).headline.startswith("Found 2 response patterns")
    assert "does not show that they are co-regulated" in points(results)
    assert "Simes 1986" in paragraph(results)[0]
    assert "--feature patterns" not in points(results.focus("ward"))


def test_the_first_screen_says_when_another_method_does_better():
    table, _ = experiment()
    strangers = np.arange(120, 200).reshape(8, 10)
    sets = {f"t{number}": table.index[genes] for number, genes in enumerate(strangers)}
    results = coexa.run(table, gene_sets=sets, methods={"oracle": lambda rows: list(strangers)})
    assert "Another method does better here: oracle" in points(results)


def test_the_paragraph_cites_in_full_what_it_names(cohort, course):
    for results in (cohort.results, course.results):
        text, references = paragraph(results)
        cited = set(re.findall(r"[(;] ?([A-Z]\w+)[\w .]* (\d{4})(?=[);])", text))
        assert cited == {re.match(r"(\w+) .*?\((\d{4})\)\. \w", r).groups() for r in references}
        assert "signed Pearson" in text
        assert not re.search(r"--|look logged|Dropped|Read ", text)
    assert "hypergeometric" in paragraph(cohort.results)[0]
    assert "hypergeometric" not in paragraph(course.results)[0]


def test_the_paragraph_of_noise_describes_no_modules_and_no_tests():
    noise = np.random.default_rng(0).poisson(np.geomspace(20, 900, 300)[:, None], (300, 20))
    traits = pd.DataFrame({"sample": [*map(str, range(20))], "weight": np.arange(20.0) ** 2})
    text, references = paragraph(coexa.run(noise, traits=traits, methods={"ward": {"k": 3}}))
    assert "No module was found." in text
    assert "median of ratios (Anders and Huber 2010)" in text
    assert not re.search("eigengene|tested|false discovery", text, re.IGNORECASE)
    assert not [reference for reference in references if "Benjamini" in reference]


def test_a_test_on_two_subjects_is_called_weak():
    table = experiment()[0]
    groups = {"donor": [*"ab"] * 15, "treatment": ["none"] * 16 + ["drug"] * 14}
    sheet = pd.DataFrame(groups, table.columns).assign(weight=table.iloc[0])
    results = coexa.run(table, traits=sheet, methods=["stable"])
    assert "with only 2 subjects" in text_summary(results)
