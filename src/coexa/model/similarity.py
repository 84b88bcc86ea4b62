"""Similarities that the user supplies, for genes or for anything else."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from coexa._arrays import Array, readonly
from coexa.model.errors import CoexaError
from coexa.model.expression import checked_names
from coexa.model.provenance import Source


@dataclass(frozen=True, eq=False, repr=False)
class Similarity:
    """A square matrix in which larger means more alike.

    Attributes
    ----------
    values
        An array, a DataFrame or a SciPy sparse matrix (items, items). NaN, −∞ and entries absent
        from a sparse matrix mean "no link". Kept as a float array or a CSR array.
    items
        Distinct names. Without them, a DataFrame's index or positions serve.
    source
        The file that it was read from.
    """

    values: Any
    items: tuple[str, ...] = ()
    source: Source | None = None

    def __post_init__(self) -> None:
        values, items = self.values, self.items
        if hasattr(values, "columns"):
            items = items if len(items) else tuple(values.index)
            if values.index.is_unique and set(values.columns) == set(values.index):
                values = values[values.index]
        values = _as_floats(values)
        if values.ndim != 2 or values.shape[0] != values.shape[1] or not values.shape[0]:
            raise CoexaError(f"A similarity matrix must be square, not {values.shape}.")
        items = checked_names(items, values.shape[0], "item")
        stored = values if isinstance(values, np.ndarray) else values.data
        if stored.size and np.fmax.reduce(stored, axis=None) == np.inf:
            row, column = (items[axis[0]] for axis in (values == np.inf).nonzero())
            raise CoexaError(f"The similarity of {row} to {column} is +Inf; make it finite.")
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "items", items)

    def __repr__(self) -> str:
        return f"Similarity({len(self.items):,} items{', sparse' if self.is_sparse else ''})"

    @classmethod
    def from_edges(cls, edges: Iterable[tuple[Any, ...]]) -> Self:
        """Build an undirected graph from ``(a, b)`` or ``(a, b, weight)``; weights default to 1.

        An edge that is given twice keeps its greater weight.
        """
        from scipy.sparse import csr_array

        index: dict[str, int] = {}
        weights: dict[tuple[int, int], float] = {}
        for first, second, *rest in edges:
            a, b = (index.setdefault(str(name), len(index)) for name in (first, second))
            weight = float(rest[0]) if rest else 1.0
            weights[a, b] = weights[b, a] = max(weight, weights.get((a, b), weight))
        if not weights:
            raise CoexaError("The edge list is empty.")
        ends = tuple(np.array(list(weights)).T)
        matrix = csr_array((list(weights.values()), ends), shape=(len(index), len(index)))
        return cls(matrix, tuple(index))

    @property
    def is_sparse(self) -> bool:
        """Whether only some links are stored."""
        return not isinstance(self.values, np.ndarray)

    def dense(self, part: slice | tuple[slice, slice], dtype: DTypeLike) -> Array:
        """A new array of some rows, or of a tile, with −∞ for no link."""
        values = self.values[part]
        if self.is_sparse:
            entries, values = values.tocoo(), np.full(values.shape, -np.inf, dtype)
            values[entries.row, entries.col] = entries.data
        return np.fmax(values, -np.inf, dtype=dtype, out=values if self.is_sparse else None)

    def take(self, items: Array) -> Self:
        """Keep the items at these indices, in this order."""
        if np.array_equal(items, np.arange(len(self.items))):
            return self
        values = (
            self.values[items][:, items] if self.is_sparse else self.values[np.ix_(items, items)]
        )
        return replace(self, values=values, items=tuple(self.items[item] for item in items))


def _as_floats(values: Any) -> Any:
    if hasattr(values, "tocsr"):
        from scipy.sparse import csr_array

        matrix = csr_array(values, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        return matrix
    try:
        array = np.asarray(values)
        return readonly(array, np.float32 if array.dtype == np.float32 else np.float64)
    except (TypeError, ValueError) as error:
        raise CoexaError(f"Similarities must be numbers: {error}") from None
