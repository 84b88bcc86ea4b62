"""How a matrix is laid out in its file."""

from dataclasses import dataclass
from typing import TypedDict

from coexa.model.options import Options, option
from coexa.model.parameters import Flag, Text


@dataclass(frozen=True, kw_only=True)
class Layout(Options):
    """What the user says of a matrix's file. Whatever is left out is inferred."""

    transpose: bool = option(Flag, help="The file has samples in rows.")
    sheet: str | None = option(Text, help="The sheet of a workbook.")
    layer: str | None = option(Text, help="The layer of an h5ad file.")


class LayoutOptions(TypedDict, total=False):
    """The fields of `Layout`, as keyword arguments."""

    transpose: bool
    sheet: str | None
    layer: str | None
