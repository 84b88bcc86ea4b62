"""The report: one HTML file that needs nothing else."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from coexa._parallel import parallel_map
from coexa.model import Results
from coexa.report import figures
from coexa.report.drawing import as_pdf, as_svg
from coexa.report.findings import MODULES_LISTED, TRAITS_LISTED, findings
from coexa.report.html import fill, packed
from coexa.report.method_plots import ranked_by
from coexa.report.paragraph import backgrounds, methods_paragraph
from coexa.report.payload import payload
from coexa.report.samples import GENES_FOR_LIKENESS
from coexa.report.view import ModuleView
from coexa.scoring.enrichment import SIGNIFICANT

_FIGURES = (
    *("heatmap", "module_traits", "eigengene_network", "datasets", "cell_types", "preservation"),
    *("ranking", "variation", "accuracy"),
)
"""The figures that have nothing to choose. The page's script draws the others."""

_MAX_KME_VALUES = 750_000
"""A larger table would be most of the page, so the script computes it from the profiles."""


def render(results: Results, files: Mapping[str, bytes]) -> str:
    """The page. `files` has the tables by their paths, and any figures that are already drawn."""
    view, dataset = ModuleView(results), results.dataset
    names = {*_FIGURES, *(figures.OF_COMPARISON if figures.compares_fully(results) else ())}
    drawn = figures.drawings(view, sorted(names))
    data = payload(view) | _about_tables(results)
    contents = {f"{name}.tsv": files[f"{name}.tsv"] for name in results.tables}
    kme, has_every_profile = (
        results.tables.kme,
        len(data["profiled"]) == len(dataset.expression.genes),
    )
    data["kmeColumns"] = None
    if kme is not None and kme.size > _MAX_KME_VALUES and has_every_profile:
        data["kmeColumns"] = kme.columns[1:].tolist()
        del contents["kme.tsv"]
    for name, drawing in drawn.items():
        path = f"figures/{name}.pdf"
        contents[f"{name}.pdf"] = files.get(path) or as_pdf(drawing)
    sources = backgrounds(dataset)
    paragraph, references = methods_paragraph(view, sources)
    matrices = [file.name for file in results.provenance.inputs if file.role == "expression"]
    return fill(
        "report.html",
        title=", ".join(matrices) or "Gene co-expression modules",
        results=results,
        dataset=dataset,
        view=view,
        findings=findings(results),
        traits_listed=TRAITS_LISTED,
        genes_for_likeness=GENES_FOR_LIKENESS,
        backgrounds=sources,
        recipe=asdict(dataset.recipe),
        paragraph=paragraph,
        references=references,
        figures={name: as_svg(drawing, links=True) for name, drawing in drawn.items()},
        files=dict(zip(contents, parallel_map(packed, list(contents.values())), strict=True)),
        data=data,
    )


def _about_tables(results: Results) -> dict[str, Any]:
    """What the script needs in order to read the tables, and to explain the methods."""
    methods = []
    for name, facts in results.provenance.methods.items():
        own = (run for run in results.runs if run.method == name)
        varied = ", ".join(dict.fromkeys(key for run in own for key in run.parameters))
        methods.append({"method": name, "varied": varied, **asdict(facts)})
    return {
        "numeric": {
            name: [kind.kind in "fiu" for kind in table.dtypes]
            for name, table in results.tables.items()
        },
        "significant": SIGNIFICANT,
        "modulesListed": MODULES_LISTED,
        "methods": methods,
        "featured": results.runs[0].method,
        "rankedBy": ranked_by(results),
    }


def notebook_summary(results: Results) -> str:
    """The findings and the first main modules, for a notebook."""
    main = results.tables.summary.iloc[ModuleView(results).main[:MODULES_LISTED]]
    shown = main[["module", "label", "size", "stability", "hubs", "best_trait", "flags"]]
    table = shown.to_html(index=False, na_rep="", float_format="{:.2f}".format) if len(main) else ""
    found = findings(results)
    return fill("notebook.html", findings=found, traits=found.traits[:TRAITS_LISTED], table=table)
