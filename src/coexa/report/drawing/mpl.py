"""A drawing as a matplotlib figure, with ordinary axes that a user can go on editing."""

from typing import TYPE_CHECKING

from coexa.report.drawing.layout import GAP, TICK, TITLE_SIZE, is_crowded, lay_out
from coexa.report.drawing.marks import FONT_SIZE, Box, Dots, Drawing, Line, Mark, Panel, Text
from coexa.report.style import new_figure, tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POINTS_PER_INCH = 72
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def as_figure(drawing: Drawing) -> "Figure":
    """The figure, with one Axes for each panel."""
    width, height, panels = lay_out(drawing)
    figure = new_figure(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
    figure.set_layout_engine("none")
    for panel, left, top in panels:
        bottom = 1 - (top + panel.height) / height
        axes = figure.add_axes((left / width, bottom, panel.width / width, panel.height / height))
        for mark in panel.marks:
            _add(axes, mark)
        _label(tidy(axes), panel)
    return figure


def _add(axes: "Axes", mark: Mark) -> None:
    if isinstance(mark, Text):
        axes.text(
            *(mark.x, mark.y, mark.text),
            ha=_ALIGNMENTS[mark.anchor],
            va="center",
            size=mark.size,
            color=mark.colour,
            rotation=90 * mark.upright,
            rotation_mode="anchor",
            parse_math=False,
        )
    elif isinstance(mark, Line):
        axes.plot(mark.x, mark.y, color=mark.colour, lw=mark.width, solid_capstyle="butt")
    elif isinstance(mark, Dots):
        axes.plot(mark.x, mark.y, "o", color=mark.colour, ms=2 * mark.radius, mew=0, clip_on=False)
    elif isinstance(mark, Box):
        from matplotlib.patches import Rectangle

        (x0, x1), (y0, y1) = mark.x, mark.y
        axes.add_artist(Rectangle((x0, y0), x1 - x0, y1 - y0, color=mark.colour, lw=0))
    else:
        extent = (*mark.x, mark.y[1], mark.y[0])
        axes.imshow(mark.pixels, extent=extent, aspect="auto", interpolation="none")


def _label(axes: "Axes", panel: Panel) -> None:
    for own, axis, side in ((axes.xaxis, panel.x, "bottom"), (axes.yaxis, panel.y, "left")):
        own.set_ticks(axis.ticks, axis.names, size=axis.size, parse_math=False)
        own.set_tick_params(length=TICK * axis.ruled, pad=GAP + TICK * (not axis.ruled))
        own.set_label_text(axis.label, size=FONT_SIZE, parse_math=False)
        axes.spines[side].set_visible(axis.ruled)
    axes.tick_params("x", labelrotation=90 * is_crowded(panel))
    axes.set_title(panel.title, loc="left", size=TITLE_SIZE, parse_math=False)
    axes.set(xlim=(panel.x.start, panel.x.end), ylim=(panel.y.start, panel.y.end))
