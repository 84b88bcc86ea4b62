"""Figures of one module, and of the main modules side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from coexa._arrays import Array, blocks
from coexa.model import CoexaError
from coexa.model.errors import unknown
from coexa.prepare.profiles import correlation_vectors
from coexa.report import panels
from coexa.report.drawing import Axis, Box, Dots, Drawing, Line, Mark, Panel, Text
from coexa.report.drawing.layout import fitted
from coexa.report.network import strongest_edges
from coexa.report.samples import DATA_SET, ShownTrait
from coexa.report.style import UNASSIGNED, WHITE, colour, shortened
from coexa.report.view import ModuleView
from coexa.scoring.enrichment import SIGNIFICANT

HUBS, EDGES_PER_HUB = 16, 2
_ROWS_PER_MODULE, _MAX_ROWS, _MAX_NAMED = 16, 600, 40


def _spread(genes: Array, rows: int) -> Array:
    """So many genes, evenly from the first hub to the weakest member."""
    return genes[np.linspace(0, len(genes) - 1, rows).round().astype(int)]


def _analysed(view: ModuleView, name: str) -> tuple[int, Array]:
    (index,) = view.chosen(name)
    if not len(genes := view.measured(index)):
        raise CoexaError(f"None of the genes of {name} was analysed, so there is nothing to draw.")
    return index, genes


def _group_key(by: ShownTrait | None) -> list[Panel]:
    return [panels.legend(by.name, by.levels)] if by else []


def heatmap(
    view: ModuleView, most: int = 20, *, trait: str | None = None, by: str | None = None
) -> Drawing:
    """The first main modules, each as a band of genes from its hub to its weakest member.

    The samples are sorted by `by`, and then by `trait`. Both default as in `profile`.

    Examples
    --------
    >>> coexa.plots.heatmap(results, most=5, trait="treatment").savefig("overview.pdf")
    """
    shown = [module for module in view.chosen(()) if len(view.measured(module))][:most]
    if not shown:
        raise CoexaError("No module has an analysed gene, so there is nothing to draw.")
    genes = np.concatenate([_spread(view.measured(m), _ROWS_PER_MODULE) for m in shown])
    titles = [f"{view.title(m, 32)} ({len(view.members(m)):,})" for m in shown]
    rows = Axis.of_rows(titles, [view.names[module] for module in shown])
    along, groups = view.arrangement(trait, by)
    height = max(17 * len(shown), 90)
    bands, *keys = panels.expression(
        view.samples, view.z_scores(genes), rows, height, groups, along
    )
    rules = [Line([0, bands.x.end], [row, row], WHITE, 1.5) for row in range(1, len(shown))]
    return [[replace(bands, marks=[*bands.marks, *rules]), *keys]]


def module(
    view: ModuleView, name: str = "M1", *, trait: str | None = None, by: str | None = None
) -> Drawing:
    """One module: the heatmap of its genes, its `profile`, and its best terms.

    Examples
    --------
    >>> coexa.plots.module(results, "M2", trait="treatment").savefig("M2.pdf")
    """
    index, genes = _analysed(view, name)
    along, groups = view.arrangement(trait, by, index)
    if len(genes) <= _MAX_NAMED:
        rows = Axis.of_rows([shortened(view.gene_labels[gene], 24) for gene in genes], size=7)
    else:
        rows = Axis(1, 0, f"{len(genes):,} genes, hubs first")
    z_scores = view.z_scores(_spread(genes, min(len(genes), _MAX_ROWS)))
    height = max(9 * len(rows.names), 90) if rows.names else 220
    top, *keys = panels.expression(view.samples, z_scores, rows, height, groups, along)
    eigengene = panels.profile(view.samples, view.eigengenes[index], along, groups, (200, 140))
    return [
        [replace(top, title=view.title(index, 70)), *keys],
        [eigengene, *_group_key(groups), *_terms(view, name)],
    ]


def _terms(view: ModuleView, name: str) -> list[Panel]:
    terms = view.tables.enrichment
    terms = terms[(terms["module"] == name) & (terms["folded_into"] == "")]
    if not len(terms := terms[terms["fdr"] <= SIGNIFICANT][:8]):
        return []
    lengths = -np.log10(terms["fdr"].to_numpy(float) + 1e-300)
    bars = [Box((0, end), (row + 0.15, row + 0.85), colour(0)) for row, end in enumerate(lengths)]
    rows = Axis.of_rows([shortened(term, 40) for term in terms["name"]], size=8)
    across = Axis.around([0, *lengths], "−log10 FDR", margin=0)
    return [Panel(110, 16 * len(terms), across, rows, bars)]


def profile(
    view: ModuleView, name: str = "M1", *, trait: str | None = None, by: str | None = None
) -> Drawing:
    """A module's eigengene along a `trait`, as the mean ± SE of each time or condition.

    `by` is the trait whose groups have a colour each. By default `trait` is the time, or else the
    module's closest trait, and `by` is the design's other factor; "" asks for none.
    Several data sets are drawn side by side.

    Examples
    --------
    >>> coexa.plots.profile(results, "M1", trait="treatment", by="").savefig("M1.svg")
    """
    index, _ = _analysed(view, name)
    along, groups = view.arrangement(trait, by, index)
    eigengene, sets = view.eigengenes[index], view.samples.traits.get(DATA_SET)
    if view.tables.datasets is None or not sets or sets is along:
        panel = panels.profile(view.samples, eigengene, along, groups, (260, 170))
        return [[replace(panel, title=view.title(index, 50)), *_group_key(groups)]]
    side_by_side = []
    for position, level in zip(sets.positions, sets.levels, strict=True):
        own = np.where(sets.values == position, eigengene, np.nan)
        panel = panels.profile(view.samples, own, along, groups, (190, 150))
        title = fitted(f"{name} in {level}", panel.width, 10)
        side_by_side.append(replace(panel, y=Axis.around(eigengene, panel.y.label), title=title))
    return [[*side_by_side, *_group_key(groups)]]


def profiles(
    view: ModuleView,
    names: str | Sequence[str] = (),
    *,
    trait: str | None = None,
    by: str | None = None,
) -> Drawing:
    """The `profile` of each of these modules, or of every main module, on one page.

    Examples
    --------
    >>> coexa.plots.profiles(results, trait="treatment").savefig("profiles.pdf")
    """
    along, groups = view.arrangement(trait, by)
    small = []
    for index in view.chosen(names):
        panel = panels.profile(view.samples, view.eigengenes[index], along, groups, (130, 80))
        # Labels of one length keep the columns straight.
        up = replace(panel.y, label="", names=[f"{tick:+.2f}" for tick in panel.y.ticks])
        small.append(replace(panel, y=up, title=fitted(view.title(index), panel.width, 10)))
    rows = [small[cut] for cut in blocks(len(small), max(4, round(0.8 * len(small) ** 0.5)))]
    return [*filter(None, [_group_key(groups)]), *rows]


def significance(view: ModuleView, name: str = "M1", *, trait: str | None = None) -> Drawing:
    """Each member's effect for a trait (WGCNA's gene significance) against its membership.

    By default the trait is the one that the module follows most closely.

    Examples
    --------
    >>> coexa.plots.significance(results, "M1", trait="treatment").savefig("M1_genes.pdf")
    """
    index, genes = _analysed(view, name)
    tests, effects = view.tables.traits, view.tables.gene_traits
    if effects is None or not len(effects):
        raise CoexaError("This analysis has no tests of single genes. Run it again with traits.")
    tests = tests[(tests["module"] == name) & tests["trait"].isin(effects["trait"].unique())]
    trait = trait or (tests.sort_values("p")["trait"].tolist() or effects["trait"].tolist())[0]
    if not len(own := effects[effects["trait"] == trait]):
        raise unknown("trait", trait, effects["trait"].unique())
    ids = [view.dataset.genes[gene] for gene in genes]
    effect = own.set_index("gene")["effect"].reindex(ids).to_numpy(float)
    if _has_many_levels(view, trait, tests):
        effect = np.abs(effect)
    vectors = correlation_vectors(np.nan_to_num(view.z_scores(genes)))
    kme = vectors @ correlation_vectors(view.eigengenes[index][None])[0]
    across = Axis.around(kme, "Module membership (kME)")
    up = Axis.around(effect, f"Gene significance for {shortened(trait, 24)}")
    return [[Panel(220, 190, across, up, [Dots(kme, effect, colour(0))], view.title(index))]]


def _has_many_levels(view: ModuleView, trait: str, tests: pd.DataFrame) -> bool:
    """Whether an effect is that of three levels or more, so that its sign says little."""
    kinds, shown = tests["test"][tests["trait"] == trait], view.samples.traits.get(trait)
    return bool(shown and len(shown.levels) > 2 and not kinds.str.endswith("correlation").any())


def hub_network(view: ModuleView, name: str = "M1", *, hubs: int = HUBS) -> Drawing:
    """A module's first hubs around its top one, each joined to the two that it follows best.

    Examples
    --------
    >>> coexa.plots.hub_network(results, "M1", hubs=10).savefig("M1_hubs.pdf")
    """
    index, genes = _analysed(view, name)
    genes = genes[:hubs]
    angles = 2 * np.pi * np.arange(-1, len(genes) - 1) / max(len(genes) - 1, 1)
    x, y = np.array([np.sin(angles), np.cos(angles)]) * (np.arange(len(genes)) > 0)
    places = {gene: place for place, gene in enumerate(genes.tolist())}
    marks: list[Mark] = []
    edges = strongest_edges(view.dataset, [genes], EDGES_PER_HUB)
    for first, second, r in zip(edges.first, edges.second, edges.r, strict=True):
        ends = [places[first], places[second]]
        marks.append(Line(x[ends], y[ends], colour(5) if r < 0 else UNASSIGNED, 0.4 + 2 * r**4))
    marks += Dots(x[1:], y[1:], colour(0), 5), Dots(x[:1], y[:1], colour(1), 7)
    for gene, across, up in zip(genes, x, y, strict=True):
        label = shortened(view.gene_labels[gene], 18)
        text = Text(1.1 * across, 1.14 * up if across or up else -0.15, label)
        if abs(across) > 0.1:
            text = text._replace(anchor="start" if across > 0 else "end")
        marks.append(text)
    return [[Panel(420, 250, Axis(-2.1, 2.1), Axis(-1.25, 1.25), marks, view.title(index))]]
