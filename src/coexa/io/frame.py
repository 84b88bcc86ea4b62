"""Matrices held in a pandas DataFrame."""

from collections.abc import Container
from typing import TYPE_CHECKING

import numpy as np

from coexa.io.delimited import AS_LABELS, MIN_NUMERALS
from coexa.io.headings import GENE_ID
from coexa.io.matrix import Matrix
from coexa.io.numbers import numeral_share
from coexa.io.table import Table, frame_cells
from coexa.io.workbook import cell_text

if TYPE_CHECKING:
    import pandas as pd


def from_frame(frame: "pd.DataFrame", annotation: Container[str] = ()) -> Matrix:
    """Numeric columns are values and the rest labels, as are those named in `annotation`.

    The index names the rows; if it only numbers them, a first column of ids does.
    """
    if frame.index.nlevels > 1:
        frame = frame.reset_index(list(range(1, frame.index.nlevels)), allow_duplicates=True)
    names = [cell_text(name) for name in frame.columns]
    labels, parsed = {}, {}
    for column, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True)):
        if dtype.kind in "iufb" and name not in annotation:
            continue
        cells = frame_cells(frame.iloc[:, column])
        if name in annotation or numeral_share(cells) < MIN_NUMERALS:
            labels[column] = cells
        else:
            rows = Table(list(cells), range(1, len(cells) + 1), unit="row")
            parsed[column] = rows.numbers(0, name)
    if parsed:
        frame = frame.copy(deep=False)
        for column, numbers in parsed.items():
            frame.isetitem(column, np.array(numbers))
    numeric = [column for column in range(len(names)) if column not in labels]
    values = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    numbered = frame.index.dtype.kind in "iu" and frame.index.name is None
    has_ids = 0 in labels and (names[0] in GENE_ID or type(frame.index).__name__ == "RangeIndex")
    ids = labels.pop(0) if numbered and has_ids else frame_cells(frame.index)
    named = {names[column]: cells for column, cells in labels.items()}
    matrix = Matrix(values, ids, [names[column] for column in numeric], named)
    return matrix.noting("label-columns", f"Columns {AS_LABELS}", list(named))
