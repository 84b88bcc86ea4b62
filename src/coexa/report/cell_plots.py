"""Figures of the modules' scores in single cells."""

import numpy as np

from coexa._arrays import Array
from coexa.model import Cells, CoexaError
from coexa.model.errors import unknown
from coexa.report import panels
from coexa.report.drawing import Axis, Drawing, Panel
from coexa.report.style import PALE_TO_GREEN, shades
from coexa.report.view import ModuleView

_MAX_SHOWN = 4000
_SHADES = 16


def shown_cells(cells: Cells) -> Array:
    """The cells that an embedding shows: all that have a place, or a sample of them."""
    assert cells.embedding is not None
    placed = np.flatnonzero(np.isfinite(cells.embedding).all(axis=1))
    return np.random.default_rng(0).permutation(placed)[:_MAX_SHOWN]


def score_range(scores: Array) -> tuple[Array, Array]:
    """The ends of the colour scale of each row, which its few most extreme cells pass."""
    low, high = np.quantile(scores, [0.01, 0.998], axis=-1)
    return low, high


def _scored(view: ModuleView) -> tuple[Cells, Array]:
    cells = view.dataset.cells
    if cells is None or cells.scores is None or not cells.modules:
        raise CoexaError("This figure needs modules that were scored in single cells.")
    return cells, cells.scores


def embedding(view: ModuleView, name: str = "M1") -> Drawing:
    """A module's score in up to 4,000 cells, on the input's own embedding.

    Examples
    --------
    >>> if results.dataset.cells:
    ...     coexa.plots.embedding(results, "M1").savefig("M1_umap.pdf")
    """
    cells, scores = _scored(view)
    if cells.embedding is None:
        raise CoexaError("The input has no embedding, such as a UMAP.")
    if name not in cells.modules:
        raise unknown("scored module", name, cells.modules)
    shown = shown_cells(cells)
    score, (x, y) = scores[shown, cells.modules.index(name)], cells.embedding[shown].T
    low, high = map(float, score_range(score))
    steps = np.round(_SHADES * (score - low) / (high - low or 1))
    dots = panels.coloured_points(x, y, shades(steps, 0, _SHADES, PALE_TO_GREEN), 1.3)
    across, up = Axis(x.min(), x.max(), cells.embedding_name), Axis(y.min(), y.max())
    plot = Panel(240, 240, across, up, dots, view.title(view.index(name)))
    return [[plot, panels.colour_bar(low, high, "Score", PALE_TO_GREEN)]]


def cell_types(view: ModuleView, most: int = 40, *, by: str | None = None) -> Drawing:
    """Main modules × the groups of cells in the column `by`: the cells' mean score.

    By default the groups are the cell types, each split by the first condition.

    Examples
    --------
    >>> if results.dataset.cells:
    ...     coexa.plots.cell_types(results).savefig("cell_types.pdf")
    """
    cells, scores = _scored(view)
    columns = [by] if by else [name for name in (cells.cell_type, *cells.conditions[:1]) if name]
    if not columns or not set(columns) <= set(cells.groups):
        raise unknown("column of the cells", by or "cell type", cells.groups)
    groupings = [cells.groups[name] for name in columns]
    known = np.all([grouping.codes >= 0 for grouping in groupings], axis=0)
    shape = [len(grouping.levels) for grouping in groupings]
    codes = np.ravel_multi_index([grouping.codes[known] for grouping in groupings], shape)
    present, group, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    names = [
        ", ".join(grouping.levels[code] for grouping, code in zip(groupings, place, strict=True))
        for place in zip(*np.unravel_index(present, shape), strict=True)
    ]
    modules = [module for module in view.chosen(()) if view.names[module] in cells.modules][:most]
    scored = (scores[known, cells.modules.index(view.names[module])] for module in modules)
    means = np.array([np.bincount(group, column) / sizes for column in scored])
    limit = np.quantile(np.abs(means).max(axis=1), 0.5)
    grid = panels.grid(
        means, panels.module_rows(view, modules), names, panels.two_digits(means), (-limit, limit)
    )
    return [[grid, panels.colour_bar(-limit, limit, "Mean score of the cells")]]
