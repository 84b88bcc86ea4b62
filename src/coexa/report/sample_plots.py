"""Figures of the samples, and of the modules in other samples."""

from dataclasses import replace

import numpy as np

from coexa.model import CoexaError
from coexa.report import panels
from coexa.report.drawing import Axis, Dots, Drawing, Image, Line, Mark, Panel, Text
from coexa.report.style import UNASSIGNED, colour, shortened
from coexa.report.view import ModuleView

_NAMED_POINTS = 8


def samples(view: ModuleView, *, trait: str | None = None) -> Drawing:
    """The samples' first two principal components and their tree, coloured by a trait.

    Both use the 1,000 genes that vary most. Over 300 samples, the tree is left out.

    Examples
    --------
    >>> coexa.plots.samples(results, trait="treatment").savefig("samples.pdf")
    """
    along, _ = view.arrangement(trait, "")
    components, shares, order, brackets = view.samples.likeness
    x, y = components.T
    dots: list[Mark] = [Dots(x, y, colour(0), 3)]
    if along:
        dots = panels.coloured_points(x, y, panels.trait_colours(along), 3)
    axes = (Axis.around(components[:, n], f"PC{n + 1} ({shares[n]:.0%})") for n in range(2))
    rows = [[Panel(260, 220, next(axes), next(axes), dots), *panels.trait_keys(along)]]
    if len(order):
        top, branches = brackets[..., 1].max() or 1, list[Mark]([panels.dendrogram_line(brackets)])
        if along:
            bar = panels.trait_colours(along)[None, order]
            branches.append(Image((0, len(order)), (-0.02 * top, -0.1 * top), bar))
        up = Axis.around([0, top], "Euclidean distance", margin=0.01)
        names = Axis.of_columns([shortened(view.samples.names[s], 24) for s in order], size=6.5)
        up = replace(up, start=-0.1 * top) if along else up
        rows.append([Panel(max(260, 7.5 * len(order)), 160, names, up, branches)])
    return rows


def preservation(view: ModuleView) -> Drawing:
    """Each main module's Zsummary against its size, in each data set that `preserve` tested.

    Under the lower line there is no evidence of preservation, and over the upper it is strong.

    Examples
    --------
    >>> if "preservation" in results.tables:
    ...     coexa.plots.preservation(results).savefig("preservation.pdf")
    """
    if (table := view.tables.preservation) is None:
        raise CoexaError("No preservation has been tested. Run coexa preserve first.")
    main = view.summary.iloc[view.chosen(())][["module", "size"]]
    rows = []
    for name, tested in table[["module", "dataset", "z_summary"]].merge(main).groupby("dataset"):
        tested = tested.dropna().sort_values("z_summary")
        x, z = np.log10(tested["size"].to_numpy(float)), tested["z_summary"].to_numpy(float)
        across = Axis.logarithmic(tested["size"], "Genes in the module")
        rules = [Line([across.start, across.end], [at, at], UNASSIGNED) for at in (2, 10)]
        up = Axis.around([0, 10, *z], "Zsummary", margin=0.08)
        lift = 0.025 * (up.end - up.start)
        names = [
            Text(x[row], z[row] + lift, module, size=7, module=module)
            for row, module in enumerate(tested["module"])
            if min(row, len(z) - 1 - row) < _NAMED_POINTS
        ]
        marks: list[Mark] = [*rules, Dots(x, z, colour(0), 2.5), *names]
        rows.append([Panel(380, 260, across, up, marks, f"In {shortened(str(name), 60)}")])
    if not rows:
        raise CoexaError("The preservation that was tested is not of these modules.")
    return rows
