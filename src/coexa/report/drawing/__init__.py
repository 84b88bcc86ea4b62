"""A figure as plain data, which is written as SVG or PDF, or handed to matplotlib.

Importing matplotlib and drawing three figures with it takes longer than finding the modules, so
the files have writers of their own. Lengths are in points, and marks are in data coordinates.
"""

from coexa.report.drawing.marks import Axis, Box, Dots, Drawing, Image, Line, Mark, Panel, Text
from coexa.report.drawing.mpl import as_figure
from coexa.report.drawing.pdf import as_pdf
from coexa.report.drawing.svg import as_svg

__all__ = [
    "Axis",
    "Box",
    "Dots",
    "Drawing",
    "Image",
    "Line",
    "Mark",
    "Panel",
    "Text",
    "as_figure",
    "as_pdf",
    "as_svg",
]
