"""The figures of a simulation study."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa.analysis.study import Condition, StudyResults
from coexa.model import CoexaError
from coexa.prepare.profiles import standardise
from coexa.report.style import DIVERGING, PALETTE, Z_LIMIT, colour, literal, new_figure, tidy
from coexa.simulation.lognormal import CLUSTERS, simulate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

_MARKERS = "osD^v<>"
_PICTURED = (Condition("I", 1, 0), Condition("II", 0, 0.8), Condition("III", 2, 0.4))
_HEATMAPS_IN_A_ROW = 7


def _panels(table: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """The paper's four panels, or those that were run: a title, an axis name and the rows.

    The rows gain the column ``step``: the text of their condition's place on that axis.
    """
    panels = []
    for (kind, scattered), rows in table.groupby(["type", table.scattered * (table.type == "III")]):
        title = f"Type {kind}" + (f", {scattered:.0%} scattered" if scattered else "")
        if kind == "I":
            axis, steps = "Scattered genes (%)", 100 * rows.scattered
        else:
            axis, steps = "SD of the added noise", rows.sd
        panels.append((title, axis, rows.assign(step=steps.map("{:g}".format))))
    return panels


def curves(results: StudyResults) -> "Figure":
    """Each method's mean weighted Rand index, with any standard error, as the data get harder."""
    panels = _panels(results.summary)
    columns = len(panels) if len(panels) < 4 else 2
    figure = new_figure(2.6 + 4 * columns, 3.4 * len(panels) / columns)
    grid = figure.subplots(len(panels) // columns, columns, sharey=True, squeeze=False)
    for axes, (title, axis, rows) in zip(grid.flat, panels, strict=True):
        for index, (method, curve) in enumerate(rows.groupby("method", sort=False)):
            axes.errorbar(
                curve.step,
                curve["mean"],
                curve.standard_error.fillna(0) if curve.standard_error.notna().any() else None,
                label=literal(method),
                color=colour(index),
                marker=_MARKERS[index % len(_MARKERS)],
                ms=4,
                ls="-" if index < len(PALETTE) else ":",
            )
        tidy(axes).set(title=title, xlabel=axis, ylim=(-0.03, 1.03))
    figure.supylabel("Mean weighted Rand index", fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def estimated_k(results: StudyResults) -> "Figure":
    """For each method that estimated k, a histogram of its estimates under each condition."""
    estimates = results.scores.dropna(subset="estimated_k")
    if estimates.empty:
        raise CoexaError("No method estimated k. Add one such as model-based:k=bic.")
    methods, panels = list(estimates.method.unique()), _panels(estimates)
    figure = new_figure(0.6 + 3.1 * len(panels), 0.6 + 2.8 * len(methods))
    grid = figure.subplots(len(methods), len(panels), sharey=True, squeeze=False)
    for index, method in enumerate(methods):
        for axes, (title, axis, rows) in zip(grid[index], panels, strict=True):
            _draw_histograms(axes, rows[rows.method == method], colour(index))
            tidy(axes).set(title=title, xlabel=axis)
        grid[index, 0].set_ylabel(f"k estimated by\n{literal(method)}")
    return figure


def _draw_histograms(axes: "Axes", rows: pd.DataFrame, shade: str) -> None:
    """Side by side, with k upwards; a bar as wide as its column stands for every replicate."""
    steps = rows.groupby("step", sort=False).estimated_k
    for place, (_, estimates) in enumerate(steps):
        shares = estimates.value_counts(normalize=True)
        axes.barh(shares.index, 0.9 * shares, 0.9, place - 0.45 * shares, color=shade)
    axes.set_xticks(range(len(steps)), [step for step, _ in steps])
    axes.axhline(CLUSTERS, color="black", lw=0.6, ls="--")
    axes.locator_params(axis="y", integer=True)


def heatmaps(results: StudyResults) -> "Figure":
    """The first replicate at one condition of each type, with its genes in each method's order."""
    conditions = [condition for condition in _PICTURED if condition in results.labels]
    columns = min(len(results.parameters) + 1, _HEATMAPS_IN_A_ROW)
    rows = len(results.parameters) // columns + 1
    figure = new_figure(max(5, 1 + 1.55 * columns), (0.4 + 2.9 * rows) * len(conditions))
    bands = figure.subfigures(len(conditions), squeeze=False)
    for band, condition in zip(bands.flat, conditions, strict=True):
        data = simulate(condition.scattered, condition.sd, results.scores.seed.min())
        profiles = standardise(data.expression.values)
        band.suptitle(f"{condition.scattered:.0%} scattered genes, SD {condition.sd:g}")
        grid = band.subplots(rows, columns, squeeze=False)
        for axes in grid.flat:
            axes.set_axis_off()
        clusterings = [("truth", data.truth.labels), *results.labels[condition].items()]
        for axes, (name, labels) in zip(grid.flat, clusterings, strict=False):
            image = _draw_sorted(axes, profiles, labels, data.truth.labels)
            axes.set_title(literal(name).replace(":", "\n"), fontsize=9)
        band.colorbar(image, ax=grid, label="SD from the gene's mean", shrink=0.7, ticks=[-2, 0, 2])
    return figure


def _draw_sorted(axes: "Axes", profiles: Array, labels: Array, truth: Array) -> "AxesImage":
    """Modules from the top, then unassigned genes; within each, the true clusters stay together."""
    order = np.lexsort((truth, truth < 0, labels, labels < 0))
    samples, stripe = profiles.shape[1], np.arange(len(order) + 1) - 0.5
    image = axes.imshow(profiles[order], cmap=DIVERGING, vmin=-Z_LIMIT, vmax=Z_LIMIT, aspect="auto")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-2))
    shades = [colour(label) for label in labels[order[starts]]]
    axes.barh(stripe[starts], 4, np.diff(starts, append=len(order)), -5, align="edge", color=shades)
    axes.set(xlim=(-5, samples - 0.5), ylim=(stripe[-1], stripe[0]))
    return image


FIGURES = {figure.__name__: figure for figure in (curves, estimated_k, heatmaps)}
