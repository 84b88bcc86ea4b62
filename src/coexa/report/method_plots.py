"""Publication figures of the comparison of methods."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from coexa.model import CoexaError, Results
from coexa.report.style import SEQUENTIAL, colour, literal, new_figure, tidy
from coexa.scoring.jaccard import BINS, PROMINENT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEASURES = {
    "held_out_recovery": "Recovery of held-out terms",
    "held_out_coherence": "Coherence in held-out samples",
}


def ranked_by(results: Results) -> str | None:
    """The column that orders the methods, if anything could."""
    table = results.tables.ranking
    return next((name for name in MEASURES if name in table and table[name].notna().any()), None)


def _bars(scores: pd.DataFrame, label: str) -> "Figure":
    """Horizontal bars: a row of `scores` per method, from the top, and a series per column."""
    scores = scores.dropna(how="all")
    if scores.empty:
        raise CoexaError(f"This analysis has no scores for that figure ({label}).")
    series = scores.shape[1]
    figure = new_figure(6.4, 1.2 + len(scores) * (0.16 + 0.08 * series))
    axes, rows = tidy(figure.subplots()), np.arange(len(scores))
    for place, (name, values) in enumerate(scores.items()):
        centres = rows + 0.8 * ((place + 0.5) / series - 0.5)
        axes.barh(centres, values, 0.8 / series, label=name, color=colour(place))
    axes.set_yticks(rows, map(literal, scores.index))
    axes.set(xlabel=label, ylim=(len(scores) - 0.4, -0.6))
    if series > 1:
        figure.legend(loc="outside upper center", ncols=series, frameon=False, fontsize=8)
    return figure


def _by_method(results: Results) -> pd.DataFrame:
    return results.tables.ranking.set_index("method")


def _by_bin(results: Results, value: Callable[[pd.DataFrame, str], pd.Series]) -> pd.DataFrame:
    """A value from the leaderboard's row of each method's winning setting in each size bin."""
    methods = _by_method(results).sort_values("mean_bat5", ascending=False)
    board = results.tables.leaderboard.set_index("run")
    winners = methods.reindex(columns=[f"run_{size}" for size in BINS])
    columns = {
        f"{size} ({least}–{most:,} genes)": winners[f"run_{size}"].map(value(board, size))
        for size, (least, most) in BINS.items()
    }
    return pd.DataFrame(columns, dtype=float)


def ranking(results: Results) -> "Figure":
    """The methods by their held-out score."""
    measure = ranked_by(results) or "held_out_recovery"
    return _bars(_by_method(results)[[measure]], MEASURES[measure])


def bat5(results: Results) -> "Figure":
    """Each method's best average of its top five Jaccard scores, by module size."""
    return _bars(_by_bin(results, lambda board, size: board[f"at5_{size}"]), "BAT5")


def prominent(results: Results) -> "Figure":
    """Each method's mean best Jaccard over the terms that some method matches well."""
    scores = _by_method(results)[["prominent"]].sort_values("prominent", ascending=False)
    return _bars(scores, f"Mean best Jaccard over terms that any run matches above {PROMINENT}")


def module_counts(results: Results) -> "Figure":
    """The number of modules in each size bin, at that bin's winning setting."""
    counts = _by_bin(results, lambda board, size: board[f"n_{size}"])
    return _bars(np.log10(counts), "log10 number of modules")


def module_sizes(results: Results) -> "Figure":
    """The mean module size in each size bin, at that bin's winning setting."""
    figure = _bars(_by_bin(results, lambda board, size: board[f"mean_size_{size}"]), "Mean size")
    figure.axes[0].set_xscale("log")
    return figure


def variation_grid(results: Results) -> pd.DataFrame:
    """Methods × methods: the least variation of information below the diagonal, else the most."""
    pairs = results.tables.variation
    names = pairs["method"].unique()
    least, greatest = (
        pairs.pivot(index="method", columns="other", values=end).reindex(index=names, columns=names)
        for end in ("least", "greatest")
    )
    return least.where(np.tri(len(names), k=-1, dtype=bool), greatest)


def variation(results: Results) -> "Figure":
    """How far the methods' clusterings differ, over all their settings."""
    grid = variation_grid(results)
    if grid.empty:
        raise CoexaError("The variation of information needs two complete runs.")
    figure = new_figure(3 + 0.3 * len(grid), 2 + 0.3 * len(grid))
    axes, names = figure.subplots(), [*map(literal, grid.index)]
    image = axes.imshow(grid, cmap=SEQUENTIAL, vmin=0, interpolation="none")
    axes.set_xticks(range(len(grid)), names, rotation=90)
    axes.set_yticks(range(len(grid)), names)
    axes.set_title("Least below the diagonal; greatest on and above it", fontsize=10)
    figure.colorbar(image, label="Variation of information (nats)", shrink=0.7)
    return figure


def accuracy(results: Results) -> "Figure":
    """Functional prediction accuracy against the predictions made, over the p-value cut-offs."""
    if "accuracy" not in results.tables:
        raise CoexaError("Prediction accuracy comes with --preset thalamuthu2006 and gene sets.")
    figure = new_figure(7, 4.2)
    axes = tidy(figure.subplots())
    curves = results.tables["accuracy"].dropna().groupby("method", sort=False)
    for place, (method, curve) in enumerate(curves):
        points = curve["predictions"], 100 * curve["accuracy"]
        axes.plot(*points, "o-", ms=4, color=colour(place), label=literal(method))
    axes.set(xlabel="Predictions made", ylabel="Accuracy (%)", xscale="log", ylim=(0, None))
    if curves.ngroups:
        figure.legend(loc="outside right upper", frameon=False)
    return figure
