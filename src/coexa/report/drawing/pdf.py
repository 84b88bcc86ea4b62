"""A drawing as one page of PDF, set in Helvetica, which every reader has."""

import re
import zlib
from io import BytesIO

from coexa._arrays import Array
from coexa.report.drawing.layout import (
    ANCHORS,
    BASELINE,
    enlarged,
    helvetica_width,
    lay_out,
    placed_marks,
    strokes,
)
from coexa.report.drawing.marks import Box, Dots, Drawing, Line, Mark, Text
from coexa.report.drawing.mpl import as_figure

_NEEDS_A_FONT = re.compile("(?!−)[\u0100-\u052f\u1e00-\u1fff\u2070-\u22ff]")
"""Extended Latin, Greek, Cyrillic, arrows and mathematics, which Helvetica lacks."""

_FIRST_IMAGE = 6  # after the catalogue, the page tree, the page, its content and the font


def as_pdf(drawing: Drawing) -> bytes:
    """The file. Greek and Cyrillic are left to matplotlib, and letters that it lacks become "?"."""
    layout = lay_out(drawing)
    marks = list(placed_marks(layout))
    if any(isinstance(mark, Text) and _NEEDS_A_FONT.search(mark.text) for mark in marks):
        file = BytesIO()
        as_figure(drawing).savefig(file, format="pdf", metadata={"CreationDate": None})
        return file.getvalue()
    images: list[Array] = []
    steps = [_operators(mark, images) for mark in marks]
    downwards = f"1 0 0 -1 0 {layout.height:.0f} cm"
    named = " ".join(f"/I{index} {_FIRST_IMAGE + index} 0 R" for index in range(len(images)))
    page = (
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {layout.width:.0f} {layout.height:.0f}] "
        f"/Contents 4 0 R /Resources << /Font << /F 5 0 R >> /XObject << {named} >> >> >>"
    )
    return _file(
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        page.encode(),
        _stream("", "\n".join([downwards, *steps]).encode()),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        *map(_image, images),
    )


def _operators(mark: Mark, images: list[Array]) -> str:
    """The painting operators of a mark. An image is added to `images`."""
    if isinstance(mark, Text):
        letters = mark.text.replace("−", "–").encode("cp1252", "replace").hex()
        turn = "0 -1 -1 0" if mark.upright else "1 0 0 -1"
        back = ANCHORS[mark.anchor] * helvetica_width(mark.text, mark.size)
        return (
            f"{_rgb(mark.colour)} rg BT /F {mark.size:g} Tf {turn} {mark.x:.2f} {mark.y:.2f} Tm "
            f"{-back:.2f} {-BASELINE * mark.size:.2f} Td <{letters}> Tj ET"
        )
    if isinstance(mark, Line):
        path = " ".join(f"{x:.2f} {y:.2f} {'ml'[pen_down]}" for x, y, pen_down in strokes(mark))
        return path and f"{_rgb(mark.colour)} RG 0 J {mark.width:g} w {path} S"
    if isinstance(mark, Dots):  # a stroke of no length with round ends is a disc
        centres = (f"{x:.2f} {y:.2f}" for x, y, _ in strokes(Line(mark.x, mark.y)))
        path = " ".join(f"{centre} m {centre} l" for centre in centres)
        return path and f"{_rgb(mark.colour)} RG 1 J {2 * mark.radius:g} w {path} S"
    (left, right), (top, bottom) = mark.x, mark.y
    width, height = right - left, bottom - top
    if isinstance(mark, Box):
        return f"{_rgb(mark.colour)} rg {left:.2f} {top:.2f} {width:.2f} {height:.2f} re f"
    images.append(enlarged(mark.pixels))
    return f"q {width:.2f} 0 0 {-height:.2f} {left:.2f} {bottom:.2f} cm /I{len(images) - 1} Do Q"


def _rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:]))


def _image(pixels: Array) -> bytes:
    size = f"/Width {pixels.shape[1]} /Height {pixels.shape[0]}"
    kind = "/Type /XObject /Subtype /Image /ColorSpace /DeviceRGB /BitsPerComponent 8"
    return _stream(f"{kind} {size}", pixels.tobytes())


def _stream(entries: str, content: bytes) -> bytes:
    packed = zlib.compress(content, 3)
    head = f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n"
    return head.encode() + packed + b"\nendstream"


def _file(*objects: bytes) -> bytes:
    """The objects, numbered from 1, and the table of where each starts."""
    body, table = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + f"xref\n0 {size}\n{table}{trailer}".encode()
