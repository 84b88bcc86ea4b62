"""Rows of the similarity at the precision that the user gave."""

import numpy as np

from coexa._arrays import Array
from coexa.derive import Derived


def exact_rows(derived: Derived, rows: slice) -> Array:
    """A new float64 array of the rows of one of ``derived.blocks``, with −∞ for no link."""
    if derived.supplied is None:
        return derived.similarity_rows(rows).astype(np.float64)
    band = derived.supplied.values[rows]
    if derived.supplied.is_sparse:
        entries, band = band.tocoo(), np.full(band.shape, -np.inf)
        band[entries.row, entries.col] = entries.data
    return np.fmax(band, -np.inf, dtype=np.float64)
