"""A drawing as SVG, whose text stays editable."""

import re
import struct
import zlib
from base64 import b64encode
from html import escape
from urllib.parse import quote

import numpy as np

from coexa._arrays import Array
from coexa.report.drawing.layout import BASELINE, enlarged, lay_out, placed_marks, strokes
from coexa.report.drawing.marks import Box, Dots, Drawing, Line, Mark, Text

FONT = "Helvetica, Arial, sans-serif"
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def as_svg(drawing: Drawing, links: bool = False) -> str:
    """The file's text. With `links`, module names lead to their place in the report."""
    layout = lay_out(drawing)
    width, height = f"{layout.width:.0f}", f"{layout.height:.0f}"
    elements = "\n".join(_element(mark, links) for mark in placed_marks(layout))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        f'font-family="{FONT}">\n<rect width="100%" height="100%" fill="white"/>\n'
        f"<g>\n{elements}\n</g>\n</svg>\n"
    )


def _element(mark: Mark, links: bool) -> str:
    if isinstance(mark, Text):
        turn = " rotate(-90)" if mark.upright else ""
        text = (
            f'<text transform="translate({mark.x:.1f} {mark.y:.1f}){turn}" '
            f'y="{BASELINE * mark.size:.1f}" text-anchor="{mark.anchor}" font-size="{mark.size:g}" '
            f'fill="{mark.colour}">{escape(_NOT_IN_XML.sub(" ", mark.text))}</text>'
        )
        address = f"#module={quote(mark.module, safe='')}"
        return f'<a href="{address}">{text}</a>' if links and mark.module else text
    if isinstance(mark, Line):
        path = "".join(f"{'ML'[pen_down]}{x:.1f} {y:.1f}" for x, y, pen_down in strokes(mark))
        return (
            f'<path d="{path}" fill="none" stroke="{mark.colour}" stroke-width="{mark.width:g}"/>'
        )
    if isinstance(mark, Dots):
        discs = (
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{mark.radius:g}"/>'
            for x, y, _ in strokes(Line(mark.x, mark.y))
        )
        return f'<g fill="{mark.colour}">{"".join(discs)}</g>'
    (left, right), (top, bottom) = mark.x, mark.y
    place = f'x="{left:.2f}" y="{top:.2f}" width="{right - left:.2f}" height="{bottom - top:.2f}"'
    if isinstance(mark, Box):
        return f'<rect {place} fill="{mark.colour}"/>'
    picture = b64encode(_png(enlarged(mark.pixels))).decode()
    return (
        f'<image {place} preserveAspectRatio="none" xlink:href="data:image/png;base64,{picture}"/>'
    )


def _png(pixels: Array) -> bytes:
    def chunk(content: bytes) -> bytes:
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    height, width, _ = pixels.shape
    unfiltered = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each row starts with a 0
    header = b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)  # 8 bits, RGB
    content = b"IDAT" + zlib.compress(unfiltered.tobytes(), 3)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, content, b"IEND")))
