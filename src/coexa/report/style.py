"""The look that all figures share. Nothing here touches pyplot or matplotlib's global settings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from coexa._arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#44aa99", "#000000", "#aa4499"),
)
"""Colours that colour-blind readers can tell apart (Okabe and Ito; Tol)."""

INK, UNASSIGNED, WHITE = "#1c2430", "#bbbbbb", "#ffffff"
BLUE_TO_RED = ("#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f")
PALE_TO_GREEN = ("#dcebd8", "#74c476", "#00441b")
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"
"""Matplotlib's colour maps."""

Z_LIMIT = 2.5
"""The ends of a heatmap's scale, in standard deviations."""


def colour(index: int) -> str:
    """The colour of a module or a series; grey for −1."""
    return UNASSIGNED if index < 0 else PALETTE[index % len(PALETTE)]


def rgb(colours: Sequence[str]) -> Array:
    """Colours as rows of red, green and blue."""
    return np.array([[*bytes.fromhex(text[1:])] for text in colours], np.uint8)


def shades(values: ArrayLike, low: float, high: float, ramp: Sequence[str] = BLUE_TO_RED) -> Array:
    """Each value's colour along a ramp, as a last axis of red, green and blue; grey for NaN."""
    stops, levels = np.linspace(0, 255, len(ramp)), np.arange(256)
    table = np.column_stack([np.interp(levels, stops, channel) for channel in rgb(ramp).T])
    table = np.vstack([table.round().astype(np.uint8), rgb([UNASSIGNED])])
    shares = np.clip((np.asarray(values, float) - low) / (high - low or 1), 0, 1)
    return table[np.nan_to_num(255 * shares, nan=256).round().astype(np.intp)]


def new_figure(width: float = 6.4, height: float = 4.2) -> "Figure":
    """An empty figure of this size in inches, which shows itself in a notebook."""
    from coexa.report._figure import ShownFigure

    return ShownFigure((width, height), layout="constrained")


def tidy(axes: "Axes") -> "Axes":
    """Remove the top and right frame."""
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def shortened(text: str, length: int) -> str:
    """At most so many characters, ending in an ellipsis if some were cut."""
    return text if len(text) <= length else text[: length - 1] + "…"


def literal(text: object, length: int = 90) -> str:
    """Users' text as a label: matplotlib would read a pair of dollar signs as mathematics."""
    return shortened(str(text), length).replace("$", r"\$")
