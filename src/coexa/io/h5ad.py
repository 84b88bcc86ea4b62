"""AnnData, in memory or as an h5ad file."""

import warnings
from io import BytesIO
from typing import Any

import numpy as np

from coexa.io.files import read_bytes
from coexa.io.limits import check_values
from coexa.io.matrix import Matrix
from coexa.io.table import frame_cells
from coexa.model import CoexaError, FilePath, Source
from coexa.model.errors import unknown


def import_anndata() -> Any:
    """The optional package."""
    try:
        import anndata
    except ImportError:
        raise CoexaError("This needs anndata. Install coexa with its extra: '.[h5ad]'.") from None
    return anndata


def read_h5ad(path: FilePath) -> tuple[Any, Source]:
    """The AnnData in a file."""
    anndata = import_anndata()
    data, source = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # about old layouts, which it reads well
            return anndata.read_h5ad(BytesIO(data)), source
    except Exception as error:  # h5py and anndata raise many kinds for a damaged file
        raise CoexaError(
            f"{source.name} cannot be read as h5ad ({error}). Write it again with anndata."
        ) from None


def from_anndata(data: Any, layer: str | None) -> Matrix:
    """`X`, a layer or "raw" as genes × samples, with `var` and `obs` as labels."""
    known = ["X", *filter(None, data.layers)] + ["raw"] * (data.raw is not None)
    if layer is not None and layer not in known:
        raise unknown("layer", layer, known)
    holder = data.raw if layer == "raw" and layer not in data.layers else data
    values = data.layers[layer] if layer and layer in data.layers else holder.X
    if values is None:
        raise CoexaError(f"The AnnData has no X. Choose a --layer from: {', '.join(known[1:])}.")
    check_values("The AnnData", *values.shape)
    values = values[:] if data.isbacked else values
    return Matrix(
        np.asarray(values.toarray() if hasattr(values, "toarray") else values),
        frame_cells(data.obs_names),
        frame_cells(holder.var_names),
        {str(name): frame_cells(column) for name, column in data.obs.items()},
        {str(name): frame_cells(column) for name, column in holder.var.items()},
    ).transposed()
