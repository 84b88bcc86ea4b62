"""Publication figures of the modules."""

from typing import TYPE_CHECKING

import numpy as np

from coexa._arrays import Array
from coexa.model import CoexaError, Results
from coexa.report.style import DIVERGING, UNASSIGNED, colour, literal, new_figure, tidy
from coexa.report.view import ModuleView
from coexa.scoring.enrichment import SIGNIFICANT
from coexa.scoring.traits import is_numeric

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Z_LIMIT = 2.5
_ROWS_PER_MODULE = 24


def _view(results: Results) -> ModuleView:
    if not len(results.tables.summary):
        raise CoexaError("There are no modules to draw.")
    return ModuleView(results)


def _draw_profiles(axes: "Axes", rows: Array) -> None:
    axes.set_facecolor(UNASSIGNED)
    image = axes.imshow(
        rows, cmap=DIVERGING, vmin=-Z_LIMIT, vmax=Z_LIMIT, aspect="auto", interpolation="none"
    )
    axes.set(xticks=[], xlabel=f"{rows.shape[1]:,} samples, in the input's order")
    axes.figure.colorbar(image, label="SD from the gene's mean", shrink=0.5, ticks=[-2, 0, 2])


def _spread(genes: Array, rows: int) -> Array:
    """So many genes, evenly from the first hub to the weakest member."""
    return genes[np.linspace(0, len(genes) - 1, rows).round().astype(int)]


def heatmap(results: Results, most: int = 20) -> "Figure":
    """The largest top-level modules, each as a band of genes from its hub to its weakest member."""
    view = _view(results)
    shown = [module for module in view.top_level if len(view.measured(module))][:most]
    genes = np.concatenate([_spread(view.measured(m), _ROWS_PER_MODULE) for m in shown])
    figure = new_figure(12, 1.2 + 0.27 * max(len(shown), 5))
    axes = figure.subplots()
    _draw_profiles(axes, view.z_scores(genes))
    edges = np.arange(len(shown)) * _ROWS_PER_MODULE - 0.5
    axes.hlines(edges[1:], -0.5, len(view.samples) - 0.5, "white", lw=1.5)
    labels = [literal(f"{view.title(m, 40)} ({len(view.members(m)):,})") for m in shown]
    axes.set_yticks(edges + _ROWS_PER_MODULE / 2, labels, fontsize=9)
    return figure


def module(results: Results, name: str = "M1") -> "Figure":
    """One module: its genes, its eigengene against its closest trait, and its best terms."""
    view = _view(results)
    index = view.index(name)
    genes = view.measured(index)
    figure = new_figure(10, 7)
    panels = figure.subplot_mosaic("HH;ET", height_ratios=(3, 2))
    _draw_profiles(panels["H"], view.z_scores(genes))
    panels["H"].set(
        title=literal(view.title(index, 80)), ylabel=f"{len(genes):,} genes, hubs first"
    )
    named = [literal(view.gene_labels[gene]) for gene in genes] if len(genes) <= 30 else []
    panels["H"].set_yticks(range(len(named)), named, fontsize=7)
    _draw_eigengene(tidy(panels["E"]), view, index)
    terms = results.tables.enrichment
    terms = terms[(terms["module"] == name) & (terms["folded_into"] == "")]
    terms = terms[terms["fdr"] <= SIGNIFICANT][:8][::-1]
    bars = tidy(panels["T"])
    bars.barh(range(len(terms)), -np.log10(terms["fdr"].to_numpy(float) + 1e-300), color=colour(0))
    bars.set_yticks(range(len(terms)), [literal(term, 40) for term in terms["name"]], fontsize=8)
    bars.set(xlabel="−log10 FDR", visible=bool(len(terms)))
    return figure


def _draw_eigengene(axes: "Axes", view: ModuleView, index: int) -> None:
    eigengene, tests = view.eigengenes[index], view.results.tables.traits
    tests = tests[tests["module"] == view.names[index]].sort_values("p")
    axes.set_ylabel("Eigengene")
    if not len(tests):
        axes.stairs(eigengene, np.arange(len(eigengene) + 1) + 0.5, fill=True, color=colour(0))
        axes.set_xlabel("Sample")
        return
    trait = tests["trait"].iloc[0]
    values = view.traits[trait]
    axes.set_xlabel(literal(f"{trait} (FDR {tests['fdr'].iloc[0]:.2g})"))
    if is_numeric(values):
        axes.scatter(values, eigengene, 14, colour(0))
        return
    levels, group = np.unique(values[values != ""], return_inverse=True)
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(group))
    axes.scatter(group + jitter, eigengene[values != ""], 14, colour(0))
    axes.set_xticks(
        range(len(levels)),
        [literal(level, 16) for level in levels],
        rotation=90 * (len(levels) > 4),
    )


def module_traits(results: Results, most: int = 30) -> "Figure":
    """The effect of each trait on the modules that follow traits most; a dot marks 5% FDR."""
    view = _view(results)
    if not len(results.tables.traits):
        raise CoexaError("There are no trait tests to draw; run again with traits.")
    effect, fdr = view.trait_grid(most)
    shown = [view.index(name) for name in effect.index]
    figure = new_figure(5.5 + 0.28 * effect.shape[1], 2.4 + 0.22 * max(len(shown), 5))
    axes = figure.subplots()
    image = axes.imshow(
        effect, cmap=DIVERGING, vmin=-1, vmax=1, aspect="auto", interpolation="none"
    )
    rows, columns = np.nonzero(fdr.to_numpy() <= SIGNIFICANT)
    axes.scatter(columns, rows, 12, "black", edgecolors="white", lw=0.5)
    axes.set_xticks(
        range(effect.shape[1]),
        [literal(name, 22) for name in effect.columns],
        rotation=90,
        fontsize=9,
    )
    axes.set_yticks(range(len(shown)), [literal(view.title(m, 40)) for m in shown], fontsize=9)
    figure.colorbar(image, label="r, or η for groups (• 5% FDR)", shrink=0.6, ticks=[-1, 0, 1])
    return figure
