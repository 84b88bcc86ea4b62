"""Matrices in HDF5 files, sliced without reading the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from coexa.model import CoexaError


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The file, open only for the moment, so that the user can write to it afterwards."""
    import h5py

    try:
        with h5py.File(path, "r") as file:
            yield file
    except CoexaError:
        raise
    except (OSError, KeyError, ValueError, IndexError) as error:
        raise CoexaError(
            f"{path.name} is damaged or incomplete ({error}). Copy or write it again."
        ) from None


def texts(dataset: Any) -> list[str]:
    """A data set of strings."""
    return dataset.asstr("utf-8", "replace")[()].tolist()


class DiskMatrix:
    """Cells × genes in a data set, or in a group with ``data``, ``indices`` and ``indptr``.

    Index it with a range of cells or, in CSC format, with ``[:, genes]``.
    """

    def __init__(self, path: Path, key: str, layout: str, shape: tuple[int, int]) -> None:
        self._path, self._key, self.format = path, key, layout
        self.shape = int(shape[0]), int(shape[1])
        if layout != "dense":
            with opened(path) as file:
                self._offsets = file[key]["indptr"][()].astype(np.int64)
                self.nnz = int(self._offsets[-1])

    def __getitem__(self, index: Any) -> Any:
        with opened(self._path) as file:
            if self.format == "dense":
                return file[self._key][index]
            by_gene = self.format == "csc"
            wanted = index[1] if by_gene else index
            offsets = self._offsets[wanted.start : wanted.stop + 1]
            data, indices = (
                file[self._key][name].astype(kind)[offsets[0] : offsets[-1]]
                for name, kind in (("data", np.float32), ("indices", np.int32))
            )
            shape = wanted.stop - wanted.start, self.shape[not by_gene]
            part = sparse.csr_array((data, indices, (offsets - offsets[0]).astype(np.int32)), shape)
            part.check_format()
        return part.T if by_gene else part
