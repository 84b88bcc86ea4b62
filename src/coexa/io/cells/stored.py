"""A matrix of cells as its source holds it, in pieces of whole cells."""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint
from coexa.io.files import identify
from coexa.model import CoexaError, Source

MAX_CELLS = 4_000_000
MAX_GENES = 200_000
PIECE_VALUES = 2_000_000
BATCH_VALUES = 8_000_000
_SPOOL_IN_MEMORY = 400 * 10**6


@dataclass(frozen=True)
class Pieces:
    """Consecutive ranges of cells, and a function that reads the one with a given number."""

    ranges: Sequence[slice]
    genes: int
    read: Callable[[int], sparse.csr_array]


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a source says of its cells and genes. Each table's index holds the names."""

    cells: pd.DataFrame
    genes: pd.DataFrame
    embeddings: Mapping[str, Callable[[], Any]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Stored:
    """A source that may hold cells. Nothing large is read until a function is called.

    Attributes
    ----------
    layers
        Each matrix of cells × genes by name, in order of preference.
    describe
        The names and annotation of the layer with a given name.
    only_cells
        Whether the format holds nothing but single cells.
    """

    layers: Mapping[str, Callable[[], Pieces]]
    describe: Callable[[str], Metadata]
    format: str = ""
    file: Path | Source | None = None
    only_cells: bool = False

    def source(self, layer: str) -> Source | None:
        """The file's identity, and how it was read."""
        if not isinstance(self.file, Path):
            return self.file
        return identify(self.file).described(format=self.format, layer=layer)


def pieces_of(matrix: Any) -> Pieces:
    """Cut a matrix of cells × genes: dense or sparse, in memory or on disk."""
    cells, genes = matrix.shape
    layout = getattr(matrix, "format", "dense")
    values = getattr(matrix, "nnz", cells * genes // (1 if layout == "dense" else 10))
    if layout == "csc":
        columns = blocks(genes, max(1, BATCH_VALUES * genes // max(values, 1)))
        return regrouped(_entries(matrix, columns), matrix.shape, values)
    ranges = _ranges(matrix.shape, values)
    if layout not in ("dense", "csr"):
        matrix = matrix.tocsr()

    @lru_cache(1)  # the first piece is read once to recognise it
    def read(piece: int) -> sparse.csr_array:
        rows = matrix[ranges[piece]]
        rows = rows.compute() if hasattr(rows, "compute") else rows
        return sparse.csr_array(rows if sparse.issparse(rows) else np.asarray(rows, np.float32))

    return Pieces(ranges, genes, read)


def regrouped(
    batches: Iterable[tuple[Array, Array, Array]], shape: tuple[int, int], values: int
) -> Pieces:
    """Sort batches of (cells, genes, values) into pieces, in a temporary file if they are many."""
    ranges, spool, lock = _ranges(shape, values), _Spool(), threading.Lock()
    parts: list[list[int]] = [[] for _ in ranges]
    for cells, genes, counts in batches:
        checkpoint()
        batch = sparse.csr_array((counts.astype(np.float32), (cells, genes)), shape)
        for places, piece in zip(parts, ranges, strict=True):
            if (part := batch[piece].tocoo()).nnz:
                places.append(spool.add(np.stack([*part.coords, part.data.view(np.int32)])))

    def read(piece: int) -> sparse.csr_array:
        with lock:
            stored = [np.empty((3, 0), np.int32), *map(spool.get, parts[piece])]
        cells, genes, counts = np.hstack(stored)
        size = ranges[piece].stop - ranges[piece].start
        return sparse.csr_array((counts.view(np.float32), (cells, genes)), (size, shape[1]))

    return Pieces(ranges, shape[1], read)


def check_size(cells: int, genes: int) -> None:
    """Refuse a matrix that is empty or past the limits, before any of it is read."""
    if not (0 < cells <= MAX_CELLS and 0 < genes <= MAX_GENES):
        raise CoexaError(
            f"It has {cells:,} cells and {genes:,} genes; the limits are 1 to {MAX_CELLS:,} cells "
            f"and 1 to {MAX_GENES:,} genes. Filter it first, and leave out empty droplets."
        )


def _ranges(shape: tuple[int, int], values: int) -> list[slice]:
    check_size(*shape)
    return blocks(shape[0], max(1, PIECE_VALUES * shape[0] // max(values, 1)))


def _entries(matrix: Any, columns: list[slice]) -> Iterator[tuple[Array, Array, Array]]:
    for genes in columns:
        part = matrix[:, genes].tocoo()
        yield part.row, part.col + genes.start, part.data


class _Spool:
    """Arrays of int32, kept in memory while they are few and then in an unnamed temporary file."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, array: Array) -> int:
        place = self._file.tell()
        try:
            np.save(self._file, array.astype(np.int32, copy=False))
        except OSError as error:
            raise CoexaError(
                f"Sorting it by cell needs a temporary file ({error.strerror or error}). Set "
                "TMPDIR to a disk with more room, or save the matrix in CSR format."
            ) from None
        return place

    def get(self, place: int) -> Array:
        self._file.seek(place)
        return np.load(self._file)
