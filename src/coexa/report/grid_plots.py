"""Figures of modules against traits, data sets and one another."""

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa.model import CoexaError
from coexa.prepare.profiles import correlation_vectors
from coexa.report import panels
from coexa.report.drawing import Axis, Drawing, Panel
from coexa.report.trees import average_dendrogram
from coexa.report.view import ModuleView
from coexa.scoring.enrichment import SIGNIFICANT


def _probability(value: float) -> str:
    return f"{value:.0e}" if value < 0.001 else f"{value:.1g}"


def _pivot(table: pd.DataFrame, rows: list[str], across: str, columns: list[str], of: str) -> Array:
    wide = table[table["module"].isin(rows)].pivot(index="module", columns=across, values=of)
    return wide.reindex(index=rows, columns=columns).to_numpy(float)


def module_traits(view: ModuleView, most: int = 30) -> Drawing:
    """Main modules × traits: each effect, and beneath it the FDR where that passes 5%.

    Of more than `most` modules or traits, those with the strongest evidence are shown.

    Examples
    --------
    >>> coexa.plots.module_traits(results).savefig("module_traits.pdf")
    """
    main = {view.names[module] for module in view.chosen(())}
    if not len(tests := view.tables.traits):
        raise CoexaError("There are no trait tests to draw; run again with traits.")
    best = tests[tests["module"].isin(main)].sort_values("p", kind="stable")
    modules = sorted(map(view.index, best["module"].unique()[:most]))
    strongest = set(best["trait"].unique()[:most])
    traits = [trait for trait in tests["trait"].unique() if trait in strongest]
    names = [view.names[module] for module in modules]
    if "direction" in tests:  # η has no sign of its own
        lower = tests["direction"].str.startswith("lower ")
        tests = tests.assign(effect=tests["effect"].where(~lower, -tests["effect"].abs()))
    effect, fdr = (_pivot(tests, names, "trait", traits, of) for of in ("effect", "fdr"))
    rates = np.vectorize(lambda q: f"\n({_probability(q)})" if q <= SIGNIFICANT else "", "O")(
        np.nan_to_num(fdr, nan=1)
    )
    cells = panels.grid(
        effect,
        panels.module_rows(view, modules),
        traits,
        panels.two_digits(effect) + rates,
        (-1, 1),
    )
    return [[cells, panels.colour_bar(-1, 1, "Effect (FDR)")]]


def eigengene_network(view: ModuleView, most: int = 30) -> Drawing:
    """The correlations among the first main modules' eigengenes, with their tree.

    Examples
    --------
    >>> coexa.plots.eigengene_network(results).savefig("eigengenes.pdf")
    """
    if len(modules := view.chosen((), most)) < 2:
        raise CoexaError("A network of eigengenes needs two main modules.")
    vectors = correlation_vectors(view.eigengenes[modules])
    r = vectors @ vectors.T
    order, brackets = average_dendrogram((1 - r).clip(0))
    modules, r = [modules[place] for place in order], r[np.ix_(order, order)]
    names = [view.names[module] for module in modules]
    texts = panels.two_digits(r) if len(modules) <= 15 else np.full(r.shape, "")
    cells = panels.grid(r, panels.module_rows(view, modules), names, texts, (-1, 1))
    line = panels.dendrogram_line(brackets)
    heights = Axis.around([0, *brackets[:, 1, 1]], "1 − r", margin=0.01)
    tree = Panel(110, cells.height, heights, Axis(len(r), 0), [line._replace(x=line.y, y=line.x)])
    return [[cells, tree, panels.colour_bar(-1, 1, "Correlation")]]


def datasets(view: ModuleView, most: int = 40) -> Drawing:
    """Main modules × data sets: each module's coherence, with a star where it holds.

    Examples
    --------
    >>> if "datasets" in results.tables:
    ...     coexa.plots.datasets(results).savefig("datasets.pdf")
    """
    if (table := view.tables.datasets) is None:
        raise CoexaError("This figure needs a run on several data sets.")
    modules, columns = view.chosen((), most), table["dataset"].unique().tolist()
    names = [view.names[module] for module in modules]
    r, holds = (_pivot(table, names, "dataset", columns, of) for of in ("coherence", "holds"))
    texts = panels.two_digits(r) + np.where(holds == 1, " *", "").astype(object)
    cells = panels.grid(r, panels.module_rows(view, modules), columns, texts, (-1, 1))
    return [[cells, panels.colour_bar(-1, 1, "Coherence (* holds)")]]
