"""Expression matrices."""

from os import PathLike
from typing import Any

import numpy as np

from coexa.io.table import read_rows
from coexa.model import Expression


def read_expression(
    source: Any, *, transpose: bool = False, sheet: str | None = None, layer: str | None = None
) -> Expression:
    """Read a genes × samples matrix."""
    if isinstance(source, str | PathLike):
        (header, *rows), file = read_rows(source)
        values = np.array([[float(cell or "nan") for cell in row[1:]] for row in rows])
        x = Expression(values, tuple(row[0] for row in rows), tuple(header[1:]), source=file)
    elif hasattr(source, "columns"):
        x = Expression(source.to_numpy(), source.index, source.columns)
    else:
        x = source if isinstance(source, Expression) else Expression(source)
    return Expression(x.values.T, x.samples, x.genes, source=x.source) if transpose else x
