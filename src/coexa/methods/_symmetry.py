"""Whether a supplied similarity equals its transpose, but for rounding."""

from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared


@shared
def asymmetric_pairs(derived: Derived) -> list[tuple[int, int]]:
    """Some of the pairs whose similarity differs from its reverse, if there are any."""
    if derived.supplied is not None and derived.supplied.is_sparse:
        return _among_stored(derived.supplied.values.tocoo())

    def first_in(rows: slice) -> list[tuple[int, int]]:
        for columns in derived.blocks[derived.blocks.index(rows) :]:
            tile = derived.similarity_tile(rows, columns)
            mirror = derived.similarity_tile(columns, rows).T
            if not np.array_equal(tile, mirror):
                for i, j in np.argwhere(_differ(tile, mirror)):
                    return [(rows.start + i, columns.start + j)]
        return []

    return [pair for pairs in parallel_map(first_in, derived.blocks) for pair in pairs]


def _among_stored(links: Any) -> list[tuple[int, int]]:
    from scipy.sparse import csr_array  # every method imports this file

    if not links.nnz:
        return []
    values = np.append(-np.inf, np.fmax(links.data, -np.inf))  # place 0 stands for no link
    places = csr_array((np.arange(1, len(values)), links.coords), shape=links.shape)
    odd = np.flatnonzero(_differ(values[1:], values[places[links.col, links.row]]))
    return [(links.row[link], links.col[link]) for link in odd[:1]]


def _differ(values: Array, reverses: Array) -> Array:
    return ~np.isclose(values, reverses, rtol=1e-5, atol=1e-7)
