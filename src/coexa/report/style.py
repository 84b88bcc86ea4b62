"""The look that all figures share. Nothing here touches pyplot or matplotlib's global settings."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#44aa99", "#000000", "#aa4499"),
)
"""Colours that colour-blind readers can tell apart (Okabe and Ito; Tol)."""

UNASSIGNED = "#bbbbbb"
DIVERGING = "RdBu_r"
SEQUENTIAL = "viridis"


def colour(index: int) -> str:
    """The colour of a module or a series; grey for −1."""
    return UNASSIGNED if index < 0 else PALETTE[index % len(PALETTE)]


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
