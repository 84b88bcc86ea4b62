"""Matrices held in a pandas DataFrame."""

from typing import TYPE_CHECKING

import numpy as np

from coexa.io.columns import Rows, sort_columns
from coexa.io.files import naming
from coexa.io.headings import GENE_ID
from coexa.io.matrix import Matrix
from coexa.io.numbers import is_text
from coexa.io.table import Table, frame_cells
from coexa.io.workbook import cell_text

if TYPE_CHECKING:
    import pandas as pd


def from_frame(frame: "pd.DataFrame", rows: Rows) -> Matrix:
    """Tell labels from values as in a file.

    The index names the rows; if it only numbers them, a first column of ids does.
    """
    if frame.index.nlevels > 1:
        frame = frame.reset_index(list(range(1, frame.index.nlevels)), allow_duplicates=True)
    names = [cell_text(name) for name in frame.columns]
    kinds = enumerate(dtype.kind for dtype in frame.dtypes)
    texts = {c: frame_cells(frame.iloc[:, c]) for c, kind in kinds if kind not in "iufb"}
    numeric = [c for c in range(len(names)) if c not in texts or not is_text(texts[c])]
    with naming("The table"):
        columns = sort_columns(names, numeric, rows)
    frame = frame.copy(deep=False)
    for column in filter(texts.__contains__, columns.values):
        cells = Table(list(texts[column]), range(1, len(frame) + 1), unit="row")
        frame.isetitem(column, np.array(cells.numbers(0, names[column])))
    values = frame.iloc[:, columns.values].to_numpy(np.float64, na_value=np.nan)
    labels = {c: texts.get(c) or frame_cells(frame.iloc[:, c]) for c in columns.labels}
    numbered = frame.index.dtype.kind in "iu" and frame.index.name is None
    has_ids = 0 in labels and (names[0] in GENE_ID or type(frame.index).__name__ == "RangeIndex")
    ids = labels.pop(0) if numbered and has_ids else frame_cells(frame.index)
    named = {names[column]: cells for column, cells in labels.items()}
    return columns.noted(Matrix(values, ids, [names[c] for c in columns.values], named))
