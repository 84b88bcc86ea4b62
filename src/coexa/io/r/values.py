"""R's vectors, lists, matrices and data frames as Python's. Only what is asked for is converted."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import RObject, RObjectType

from coexa._arrays import Array
from coexa.io.r.parsing import decoded
from coexa.model import CoexaError

_NUMBERS = (RObjectType.INT, RObjectType.REAL)
_SPARSE = ("dgCMatrix", "dgRMatrix", "dgTMatrix")
_FRAMES = ("data.frame", "DFrame", "DataFrame", "AnnotatedDataFrame")


class RValue:
    """An R object. A slot or an element that is absent is NULL, which is false and empty."""

    def __init__(self, node: RObject | None = None) -> None:
        while node is not None and node.referenced_object is not None:
            node = node.referenced_object
        self._kind = node.info.type if node else RObjectType.NILVALUE
        self._value: Any = node.value if node else None
        self._attributes, self._tag = (node.attributes, node.tag) if node else (None, None)

    def __bool__(self) -> bool:
        return self._kind not in (RObjectType.NILVALUE, RObjectType.SYM)  # a NULL slot is a symbol

    def slot(self, *path: str) -> "RValue":
        """An attribute or S4 slot, or with several names one inside another."""
        inner = self._slots.get(path[0], RValue())
        return inner.slot(*path[1:]) if path[1:] else inner

    @cached_property
    def _slots(self) -> dict[str, "RValue"]:
        return dict(RValue(self._attributes)._pairs())

    @property
    def classes(self) -> tuple[str, ...]:
        """Its class attribute."""
        return self.slot("class").texts()

    def items(self) -> dict[str, "RValue"]:
        """The elements of a list, an environment or one of Bioconductor's lists, by name."""
        if self._kind is RObjectType.LIST:
            return dict(self._pairs())
        if self._kind is RObjectType.ENV:
            buckets = [RValue(self._value.frame), *RValue(self._value.hash_table).elements()]
            return {name: value for bucket in buckets for name, value in bucket.items().items()}
        if self._kind is RObjectType.S4:
            return (self.slot("listData") or self.slot(".xData")).items()
        names, elements = self.slot("names").texts(), self.elements()
        return dict(zip(names or map(str, range(1, len(elements) + 1)), elements, strict=False))

    def elements(self) -> list["RValue"]:
        """The elements of a list."""
        return list(map(RValue, self._value)) if self._kind is RObjectType.VEC else []

    def _pairs(self) -> Iterator[tuple[str, "RValue"]]:
        pair = self
        while pair._kind is RObjectType.LIST:
            name = RValue(pair._tag)._value
            yield (name and decoded(name.value, name.info.gp)) or "", RValue(pair._value[0])
            pair = RValue(pair._value[1])

    def texts(self) -> tuple[str, ...]:
        """A character vector, with "" for NA."""
        return tuple(text or "" for text in self._strings())

    def _strings(self) -> list[str | None]:
        if self._kind is not RObjectType.STR:
            return []
        return [decoded(s.value, s.info.gp) if isinstance(s, RObject) else s for s in self._value]

    def numbers(self) -> Array:
        """A numeric vector, with NaN for NA."""
        if self._kind is RObjectType.REAL:  # R's NA is a signalling NaN
            return np.where(np.isnan(self._value), np.nan, self._value)
        masked = np.ma.isMaskedArray(self._value)
        return np.ma.filled(self._value.astype(float), np.nan) if masked else self._value

    @property
    def is_matrix(self) -> bool:
        """Whether it is a dense or sparse matrix of numbers."""
        dense = self._kind in _NUMBERS and self.slot("dim") and len(self.slot("dim").numbers()) == 2
        return bool(dense) or not {*_SPARSE, "dgeMatrix"}.isdisjoint(self.classes)

    @property
    def is_frame(self) -> bool:
        """Whether it is a data frame, of base R or of Bioconductor."""
        return not set(_FRAMES).isdisjoint(self.classes)

    def matrix(self) -> Any:
        """A matrix as an array, or as a SciPy CSC array if it is sparse."""
        if self.is_frame:
            return self.frame().to_numpy(float)
        if not self.is_matrix:
            raise CoexaError(
                f"Its values are in a {' '.join(self.classes) or 'vector or list'}, not a matrix "
                "of numbers. In R, convert them with as.matrix() and save again."
            )
        shape = tuple((self.slot("Dim") or self.slot("dim")).numbers().tolist())
        values = (self.slot("x") or self).numbers()
        if set(_SPARSE).isdisjoint(self.classes):
            return values.reshape(shape, order="F")
        from scipy import sparse

        i, j, p = (self.slot(name)._value for name in "ijp")
        if p is None:
            return sparse.csc_array((values, (i, j)), shape)
        kind, indices = (sparse.csc_array, i) if j is None else (sparse.csr_array, j)
        matrix = kind((values, indices, p), shape)
        matrix.check_format(full_check=True)
        return matrix.tocsc()

    def dimension_names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of a matrix's rows and columns; () where it has none."""
        if self.is_frame:
            return self.slot("row.names").texts(), self.slot("names").texts()
        names = (self.slot("Dimnames") or self.slot("dimnames")).elements()
        rows, columns = names or (RValue(), RValue())
        return rows.texts(), columns.texts()

    def frame(self) -> pd.DataFrame:
        """A data frame without its nested columns. Factors are categorical."""
        if self.slot("data"):
            return self.slot("data").frame()
        holder = self.slot("listData") or self
        named = zip(holder.slot("names").texts(), holder.elements(), strict=False)
        columns = [pd.Series(v, name=n) for n, c in named if (v := c._column()) is not None]
        frame = pd.concat(columns, axis=1) if columns else pd.DataFrame()
        rows = self.slot("rownames") or self.slot("row.names")
        names = rows._column()
        if names is None or not len(names) or pd.isna(names[0]):  # c(NA, n) stands for 1 to n
            return frame
        return frame.set_axis(pd.Index(names)) if columns else pd.DataFrame(index=pd.Index(names))

    def _column(self) -> Any:
        if "Rle" in self.classes:
            return self.slot("values")._column().repeat(self.slot("lengths").numbers())
        if "factor" in self.classes:
            codes = np.nan_to_num(self.numbers()).astype(int) - 1
            levels = [level or "NA" for level in self.slot("levels").texts()]
            return pd.Categorical.from_codes(codes, pd.Index(levels), "ordered" in self.classes)
        if self.is_matrix and self.slot("dim").numbers()[1] > 1:
            return None
        if self._kind is RObjectType.LGL:
            return np.array(self._value.tolist(), object)  # None for NA
        if self._kind in _NUMBERS:
            unit = "D" if "Date" in self.classes else "s" if "POSIXct" in self.classes else None
            return pd.to_datetime(self.numbers(), unit=unit) if unit else self.numbers()
        return np.array(self._strings(), object) if self._kind is RObjectType.STR else None
