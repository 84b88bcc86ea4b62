"""Cells in an AnnData, in memory or backed, or in an h5ad file."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from coexa.io.cells.hdf5 import DiskMatrix, opened, texts
from coexa.io.cells.stored import Metadata, Pieces, Stored, pieces_of
from coexa.io.h5ad import import_anndata

_KEYS = (("X", "X"), ("raw", "raw/X"), ("raw", "raw.X"))


def in_anndata(data: Any) -> Stored:
    """An AnnData. It is never changed."""
    holders = {"X": data, "raw": data.raw}
    found = {name: holder.X for name, holder in holders.items() if holder is not None}
    found = {name: values for name, values in found.items() if values is not None}
    layers = {name: data.layers[name] for name in filter(None, data.layers)}
    return Stored(
        layers={name: partial(pieces_of, (found | layers)[name]) for name in [*found, *layers]},
        describe=partial(_describe, data),
    )


def in_h5ad(path: Path) -> Stored:
    """An h5ad file. Importing anndata is slow, so it reads only the tables of old versions."""
    with opened(path) as file:
        keys = {name: key for name, key in _KEYS if key in file and _shape(file[key])}
        keys |= {name: f"layers/{name}" for name in file.get("layers", ())}
    return Stored(
        layers={name: partial(_pieces, path, key) for name, key in keys.items()},
        describe=partial(_describe_file, path),
        format="h5ad",
        file=path,
    )


def _shape(node: Any) -> tuple[int, ...]:
    declared = node.attrs.get("shape", node.attrs.get("h5sparse_shape"))
    return tuple(getattr(node, "shape", None) or ()) if declared is None else tuple(declared)


def _pieces(path: Path, key: str) -> Pieces:
    with opened(path) as file:
        node = file[key]
        kind = node.attrs.get("encoding-type", node.attrs.get("h5sparse_format"))
        layout = "dense" if hasattr(node, "shape") else "csc" if "csc" in str(kind) else "csr"
        cells, genes = _shape(node)
    return pieces_of(DiskMatrix(path, key, layout, (cells, genes)))


def _describe(data: Any, layer: str) -> Metadata:
    holder = data.raw if layer == "raw" and layer not in data.layers else data
    embeddings = {name: partial(data.obsm.get, name) for name in data.obsm}
    return Metadata(cells=data.obs, genes=holder.var, embeddings=embeddings)


def _describe_file(path: Path, layer: str) -> Metadata:
    with opened(path) as file:
        if file["obs"].attrs.get("encoding-version") == "0.2.0":
            raw = layer == "raw" and "layers/raw" not in file
            arrays = [name for name, n in file.get("obsm", {}).items() if len(_shape(n)) == 2]
            return Metadata(
                cells=_table(file["obs"]),
                genes=_table(file["raw/var" if raw else "var"]),
                embeddings={name: partial(_coordinates, path, name) for name in arrays},
            )
        with warnings.catch_warnings(action="ignore"):  # about old layouts, which it reads well
            data = import_anndata().read_h5ad(path, backed="r")
        data.file.close()
    return _describe(data, layer)


def _coordinates(path: Path, name: str) -> Any:
    with opened(path) as file:
        node = file["obsm"][name]
        return node[:, :2] if hasattr(node, "shape") else None


def _table(group: Any) -> pd.DataFrame:
    columns = {str(name): _column(group[name]) for name in group.attrs["column-order"]}
    return pd.DataFrame(columns, pd.Index(_column(group[group.attrs["_index"]])))


def _column(node: Any) -> Any:
    if hasattr(node, "dtype"):
        return texts(node) if node.dtype.kind in "OS" else node[()]
    if "codes" in node:
        return pd.Categorical.from_codes(node["codes"][()], _column(node["categories"]))
    return pd.Series(_column(node["values"])).mask(node["mask"][()]).to_numpy()
