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
        part = table.iloc[rows]
        if joined := _correlations(part.iloc[:, 1:]):
            columns = [_cells(part.iloc[:, 0]), joined]
        else:
            columns = [_cells(column) for _, column in part.items()]
        parts.append("\n".join(map("\t".join, zip(*columns, strict=True))).encode())
    return b"\n".join([*parts, b""])


def _cells(column: "pd.Series") -> list[str]:
    codes, distinct = column.factorize()
    form: Callable[[Any], str] = _text
    if column.dtype.kind == "f":
        form = ("%.6g" if column.dtype.itemsize == 4 else "%.10g").__mod__
    return np.array([*map(form, distinct.tolist()), ""], object)[codes].tolist()


def _correlations(table: "pd.DataFrame") -> list[str] | None:
    """Each row's cells joined, if all are float32 correlations to three decimals, as in kme.tsv."""
    if table.empty or (table.dtypes != np.float32).any():
        return None
    values = table.to_numpy()
    thousandths = np.rint(values * 1000)
    if (np.abs(values * 1000 - thousandths) > 1e-4).any() or (np.abs(values) > 1).any():
        return None
    texts = np.array([*(f"{n / 1000:g}\t" for n in range(-1000, 1001)), "\t", "\n"], "S8")
    codes = np.full((len(values), values.shape[1] + 1), -1, np.int16)
    codes[:, :-1] = np.fmin(thousandths + 1000, 2001)  # NaN becomes the empty cell
    return texts.view("u8")[codes].tobytes().translate(None, b"\0").decode().split("\t\n")[:-1]


def _text(value: object) -> str:
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
