"""Tables as tab-separated text."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from coexa._arrays import blocks

if TYPE_CHECKING:
    import pandas as pd

_NEEDS_QUOTES = re.compile('[\t\r\n"]')
_CELLS_PER_STEP = 2_000_000


def as_tsv(table: "pd.DataFrame") -> bytes:
    """A table as UTF-8, with an empty cell for a missing value.

    This is what `DataFrame.to_csv` writes, but that formats every cell, and this each distinct
    value of a column once.
    """
    parts = ["\t".join(map(_text, table.columns)).encode()]
    for rows in blocks(len(table), 1 + _CELLS_PER_STEP // table.shape[1]):
        columns = [_cells(column) for _, column in table.iloc[rows].items()]
        parts.append("\n".join(map("\t".join, zip(*columns, strict=True))).encode())
    return b"\n".join([*parts, b""])


def _cells(column: "pd.Series") -> list[str]:
    codes, distinct = column.factorize()
    form: Callable[[Any], str] = _text
    if column.dtype.kind == "f":
        form = ("%.6g" if column.dtype.itemsize == 4 else "%.10g").__mod__
    return np.array([*map(form, distinct.tolist()), ""], object)[codes].tolist()


def _text(value: object) -> str:
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
