"""Where each panel goes, and its marks in points from the figure's top left corner."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa.report.drawing.marks import FONT_SIZE, Box, Drawing, Image, Line, Mark, Panel, Text

TICK, GAP, TITLE_SIZE = 3.0, 3.0, 10.0
ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}
BASELINE = 0.35
"""How far a text's baseline lies below its middle, in font sizes."""

_BETWEEN_PANELS = 12.0
_MIN_PIXELS = 600  # some viewers blur an image's cells together, whatever the file asks for
_HELVETICA = {
    191: "'", 222: "ijl", 260: "|", 278: " !,./:;I[\\]ft", 333: "()-`r", 334: "{}", 355: '"',
    389: "*", 469: "^", 500: "Jcksvxyz", 556: "#$0123456789?L_abdeghnopqu−", 584: "+<=>~×±",
    611: "FTZ", 667: "&ABEKPSVXY", 722: "CDHNRUw", 778: "GOQ", 833: "Mm", 889: "%", 944: "W",
    1015: "@",
}  # fmt: skip
_WIDTHS = {letter: width / 1000 for width, letters in _HELVETICA.items() for letter in letters}


def helvetica_width(text: str, size: float) -> float:
    """A text's length in Helvetica. Other letters count as wide."""
    return size * sum(_WIDTHS.get(letter, 0.6 if letter < "\u2000" else 1) for letter in text)


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """The room that a text needs, also in DejaVu Sans, which matplotlib and Linux may use."""
    return 1.16 * helvetica_width(text, size)


def fitted(text: str, width: float, size: float = FONT_SIZE) -> str:
    """The text, cut with an ellipsis if it is longer than `width`."""
    if text_width(text, size) <= width:
        return text
    lengths = np.cumsum([text_width(letter, size) for letter in text])
    return text[: np.searchsorted(lengths, width - size)] + "…"


def is_crowded(panel: Panel) -> bool:
    """Whether the names along the x axis would touch, and so stand upright."""
    axis = panel.x
    scale = panel.width / abs(axis.end - axis.start)
    named = zip(axis.ticks, [text_width(name, axis.size) for name in axis.names], strict=True)
    return any(abs(b - a) * scale < (v + w) / 2 + GAP for (a, v), (b, w) in pairwise(named))


def name_depths(panel: Panel) -> tuple[float, float]:
    """How far the ticks and their names reach from the panel: to the left, and below."""
    left, below = (
        max((text_width(name, axis.size) for name in axis.names), default=0)
        for axis in (panel.y, panel.x)
    )
    if below and not is_crowded(panel):
        below = panel.x.size
    return TICK + GAP + left, TICK + GAP + below


class Placement(NamedTuple):
    """A figure's size, and each panel with its left and top edges."""

    width: float
    height: float
    panels: list[tuple[Panel, float, float]]


def lay_out(drawing: Drawing) -> Placement:
    """Set the panels in their rows, with room for their labels."""
    placed, width, top = [], 0.0, _BETWEEN_PANELS
    for row in drawing:
        top += (TITLE_SIZE + 2 * GAP) * any(panel.title for panel in row)
        left, height = _BETWEEN_PANELS / 2, 0.0
        for panel in row:
            beside, below = name_depths(panel)
            left += beside + (FONT_SIZE + GAP) * bool(panel.y.label)
            placed.append((panel, left, top))
            left += max(panel.width, text_width(panel.title, TITLE_SIZE)) + _BETWEEN_PANELS
            height = max(height, panel.height + below + (FONT_SIZE + GAP) * bool(panel.x.label))
        width, top = max(width, left), top + height + _BETWEEN_PANELS
    return Placement(width, top, placed)


def placed_marks(layout: Placement) -> Iterator[Mark]:
    """Every mark, axis and label, in the order in which they are painted."""
    for panel, left, top in layout.panels:
        yield from _on_the_page(panel, left, top)


def _on_the_page(panel: Panel, left: float, top: float) -> Iterator[Mark]:
    x, y, right, bottom = panel.x, panel.y, left + panel.width, top + panel.height

    def across(values: object) -> Array:
        return left + (np.asarray(values, float) - x.start) * (panel.width / (x.end - x.start))

    def down(values: object) -> Array:
        return bottom - (np.asarray(values, float) - y.start) * (panel.height / (y.end - y.start))

    for mark in panel.marks:
        if isinstance(mark, Text):
            yield mark._replace(x=float(across(mark.x)), y=float(down(mark.y)))
        elif isinstance(mark, Box | Image):
            (x0, x1), (y0, y1) = sorted(across(mark.x)), sorted(down(mark.y))
            yield mark._replace(x=(x0, x1), y=(y0, y1))
        else:
            yield mark._replace(x=across(mark.x), y=down(mark.y))
    if x.ruled:
        yield Line([left, right], [bottom, bottom], width=0.8)
        yield from (Line([at, at], [bottom, bottom + TICK], width=0.8) for at in across(x.ticks))
    if y.ruled:
        yield Line([left, left], [top, bottom], width=0.8)
        yield from (Line([left - TICK, left], [at, at], width=0.8) for at in down(y.ticks))
    upright, (beside, below) = is_crowded(panel), name_depths(panel)
    for at, name in zip(across(x.ticks), x.names, strict=True):
        if upright:
            yield Text(at, bottom + TICK + GAP, name, "end", x.size, upright=True)
        else:
            yield Text(at, bottom + TICK + GAP + x.size / 2, name, size=x.size)
    modules = y.modules or [""] * len(y.names)
    for at, name, module in zip(down(y.ticks), y.names, modules, strict=True):
        yield Text(left - TICK - GAP, at, name, "end", y.size, module=module)
    labels = (
        Text((left + right) / 2, bottom + below + GAP + FONT_SIZE / 2, x.label),
        Text(left - beside - GAP - FONT_SIZE / 2, (top + bottom) / 2, y.label, upright=True),
        Text(left, top - 2 * GAP - TITLE_SIZE / 2, panel.title, "start", TITLE_SIZE),
    )
    yield from (label for label in labels if label.text)


def strokes(line: Line) -> Iterator[tuple[float, float, bool]]:
    """Each point of a line, and whether the pen is down on the way to it."""
    pen_down = False
    for x, y in zip(np.asarray(line.x).tolist(), np.asarray(line.y).tolist(), strict=True):
        if present := x == x and y == y:
            yield x, y, pen_down
        pen_down = present


def enlarged(pixels: Array) -> Array:
    """An image with its cells repeated, so that their edges stay sharp."""
    rows, columns = (-(-_MIN_PIXELS // count) for count in pixels.shape[:2])
    return pixels.repeat(columns, axis=1).repeat(rows, axis=0)
