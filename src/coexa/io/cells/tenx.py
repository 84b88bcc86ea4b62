"""Cell Ranger's output, versions 1 to 3 and later: a Matrix Market folder or an .h5 file."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa.io.cells.hdf5 import DiskMatrix, opened, texts
from coexa.io.cells.stored import BATCH_VALUES, Metadata, Pieces, Stored, pieces_of, regrouped
from coexa.io.files import decode, read_bytes, unpacked_name
from coexa.model import CoexaError, some

FEATURE_TYPE, GENE_EXPRESSION = "feature_types", "Gene Expression"


def find_matrix(path: Path) -> Path | None:
    """The .mtx file that a path stands for: itself, or the one in a folder or its subfolders."""
    if not path.is_dir():
        return path if unpacked_name(path).suffix.lower() == ".mtx" else None
    for folders in ("", "filtered*/", "filtered*/*/", "outs/filtered*/", "*/"):
        found = {str(p).removesuffix(".gz"): p for p in sorted(path.glob(f"{folders}*.mtx*"))}
        matrices = [file for name, file in found.items() if name.endswith(".mtx")]
        if len(matrices) > 1:
            names = some(file.relative_to(path) for file in matrices)
            raise CoexaError(f"{path} holds several matrices: {names}. Name those to analyse.")
        if matrices:
            return matrices[0]
    return None


def in_folder(matrix: Path) -> Stored:
    """A Matrix Market file of genes × cells, with the lists of both beside it."""
    barcodes = _list_beside(matrix, "barcodes")
    features = _list_beside(matrix, "features", "genes")
    description = _description(barcodes[0].tolist(), *(features[c].tolist() for c in features))
    return Stored(
        layers={"": lambda: _matrix_market(matrix, (len(barcodes), len(features)))},
        describe=lambda _: description,
        format="a 10x folder",
        file=matrix,
        only_cells=True,
    )


def in_h5(path: Path) -> Stored | None:
    """An .h5 file, or None if it is not Cell Ranger's. Old versions have a group per genome."""
    with opened(path) as file:
        groups = [name for name in file if f"{name}/barcodes" in file and f"{name}/indptr" in file]

    def pieces(group: str) -> Pieces:
        with opened(path) as file:
            genes, cells = file[group]["shape"][()]
        return pieces_of(DiskMatrix(path, group, "csr", (cells, genes)))

    def describe(name: str) -> Metadata:
        with opened(path) as file:
            group = file[name]
            modern = ("features/id", "features/name", "features/feature_type")
            keys = modern if "features" in group else ("genes", "gene_names")
            return _description(*(texts(group[key]) for key in ("barcodes", *keys)))

    layers = {name: lambda name=name: pieces(name) for name in groups}
    stored = Stored(layers=layers, describe=describe, format="10x HDF5", file=path, only_cells=True)
    return stored if groups else None


def _description(barcodes: list[str], *features: list[str]) -> Metadata:
    """Genes go by their symbols, as in scanpy and Seurat."""
    ids, symbols = features[0], features[min(1, len(features) - 1)]
    columns = {"gene_ids": ids} | ({FEATURE_TYPE: features[2]} if len(features) > 2 else {})
    libraries = [barcode.rpartition("-")[2] for barcode in barcodes]  # from cellranger aggr
    numbered = all(map(str.isdecimal, set(libraries)))
    cells = pd.DataFrame({"library": libraries} if numbered else {}, barcodes)
    return Metadata(cells=cells, genes=pd.DataFrame(columns, symbols))


def _list_beside(matrix: Path, *kinds: str) -> pd.DataFrame:
    """A list with the same prefix as the matrix, such as GSM1_barcodes.tsv.gz."""
    prefix = re.sub("(matrix|counts)?$", "", unpacked_name(matrix).stem)
    names = [f"{prefix}{kind}.tsv" for kind in kinds]
    for path in (matrix.with_name(name + packed) for name in names for packed in ("", ".gz")):
        if path.is_file():
            lines = decode(*read_bytes(path)).split("\n")
            return pd.DataFrame([line.split("\t") for line in lines if line] or [[""]]).fillna("")
    raise CoexaError(
        f"{matrix.name} needs {' or '.join(names)} beside it, to name its rows and columns."
    )


def _matrix_market(path: Path, shape: tuple[int, int]) -> Pieces:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
            if b"coordinate" not in stream.readline():
                raise ValueError("it is not in Matrix Market's coordinate format")
            sizes = next((line for line in stream if line.strip() and line[:1] != b"%"), b"")
            genes, cells, values = map(int, sizes.split())
            if (cells, genes) != shape:
                raise ValueError(
                    f"it has {genes:,} rows and {cells:,} columns, but the lists beside it name "
                    f"{shape[1]:,} genes and {shape[0]:,} cells"
                )
            return regrouped(_entries(stream, values), shape, values)
    except CoexaError:
        raise
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise CoexaError(f"It cannot be read: {error}. Copy the whole folder again.") from None


def _entries(stream: Any, expected: int) -> Iterator[tuple[Array, Array, Array]]:
    kinds, found = {0: np.int32, 1: np.int32, 2: np.float32}, 0
    with pd.read_csv(
        stream, sep=r"\s+", names=[*kinds], dtype=kinds, chunksize=BATCH_VALUES
    ) as rows:
        for batch in rows:
            found += len(batch)
            yield batch[1].to_numpy() - 1, batch[0].to_numpy() - 1, batch[2].to_numpy()
    if found != expected:
        raise ValueError(f"it has {found:,} of the {expected:,} values that its header promises")
