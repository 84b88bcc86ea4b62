"""The report: one HTML file that works offline."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from coexa.model import Results
from coexa.report import method_plots
from coexa.report.findings import findings, is_recommended
from coexa.report.html import fill, packed
from coexa.report.paragraph import backgrounds, methods_paragraph
from coexa.report.payload import payload, records
from coexa.report.view import ModuleView
from coexa.scoring.enrichment import SIGNIFICANT

_LARGEST_DOWNLOAD = 2_500_000
"""A table that packs to more is linked, in the folder beside the page, and not embedded."""

_GRID = 30


def render(results: Results, files: Mapping[str, bytes]) -> str:
    """The page, with the tables and figures among `files`, by path, inside it."""
    view, dataset = ModuleView(results), results.dataset
    source = dataset.expression.source
    downloads = {name: packed(files[f"{name}.tsv"]) for name in results.tables}
    data = {
        **payload(view),
        "significant": SIGNIFICANT,
        "featured": results.runs[0].method,
        "rankedBy": method_plots.ranked_by(results),
        "leaderboard": records(results.tables.leaderboard),
        "ranking": _ranking(results),
        "variation": _variation(results),
        "traitGrid": _trait_grid(view),
        "categories": records(results.tables["categories"])
        if "categories" in results.tables
        else [],
        "downloads": {
            n: text if len(text) <= _LARGEST_DOWNLOAD else None for n, text in downloads.items()
        },
    }
    paragraph, references = methods_paragraph(results)
    return fill(
        "report.html",
        title=source.name if source else "Gene co-expression modules",
        results=results,
        dataset=dataset,
        findings=findings(results),
        recommended=is_recommended(results),
        backgrounds=backgrounds(results),
        recipe=asdict(dataset.recipe),
        paragraph=paragraph,
        references=references,
        figures=files,
        data=data,
    )


def notebook_summary(results: Results) -> str:
    """The findings and the first modules, for a notebook."""
    shown = results.tables.summary.iloc[ModuleView(results).top_level[:10]]
    columns = ["module", "size", "stability", "hubs", "best_term_name", "best_trait"]
    return fill("notebook.html", findings=findings(results), rows=records(shown[columns]))


def _ranking(results: Results) -> list[dict[str, Any]]:
    """Each method's row, with what it is and which of its parameters were set."""
    rows = records(results.tables.ranking)
    for row in rows:
        own = (run for run in results.runs if run.method == row["method"])
        row["varied"] = ", ".join(dict.fromkeys(name for run in own for name in run.parameters))
        row |= asdict(results.provenance.methods[row["method"]])
    return rows


def _variation(results: Results) -> list[dict[str, Any]]:
    grid = method_plots.variation_grid(results)
    rows = zip(grid.index, records(grid), strict=True)
    return [{"method": name, "cells": list(row.values())} for name, row in rows]


def _trait_grid(view: ModuleView) -> dict[str, Any] | None:
    if not len(view.results.tables.traits):
        return None
    effect, fdr = view.trait_grid(_GRID)
    cells = zip(effect.index, records(effect), records(fdr), strict=True)
    rows = [
        {"module": name, "effect": list(effects.values()), "fdr": list(rates.values())}
        for name, effects, rates in cells
    ]
    return {"traits": list(effect.columns), "rows": rows}
