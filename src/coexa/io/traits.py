"""Sample traits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa.io.table import read_rows
from coexa.model import Expression, Traits


def read_traits(source: Any, samples: Sequence[str]) -> Traits:
    """Read traits and join them to `samples` by name."""
    (header, *rows), file = read_rows(source)
    by_name = {row[0]: row for row in rows}
    joined = [by_name.get(sample, [""] * len(header))[1:] for sample in samples]
    columns = dict(zip(header[1:], zip(*joined, strict=True), strict=True))
    return Traits(tuple(samples), _typed(columns), source=file)


def traits_of(expression: Expression) -> Traits | None:
    """The traits that came inside the expression file, if any."""
    columns = _typed(expression.sample_labels)
    return Traits(expression.samples, columns) if columns else None


def _typed(columns: Mapping[str, Sequence[str]]) -> dict[str, Array]:
    typed = {}
    for name, cells in columns.items():
        try:
            typed[name] = np.array([float(cell or "nan") for cell in cells])
        except ValueError:
            typed[name] = np.array(cells)
    return {name: values for name, values in typed.items() if len(np.unique(values)) > 1}
