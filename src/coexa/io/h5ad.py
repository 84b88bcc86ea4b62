"""Opening h5ad files."""

import warnings
from io import BytesIO
from typing import Any

from coexa.io.files import identify, path_of, read_bytes
from coexa.io.limits import check_values
from coexa.model import CoexaError, FilePath, Source


def import_anndata() -> Any:
    """The optional package."""
    try:
        import anndata
    except ImportError:
        raise CoexaError("This needs anndata. Install coexa with its extra: '.[h5ad]'.") from None
    return anndata


def read_h5ad(path: FilePath) -> tuple[Any, Source]:
    """The AnnData in a file, if it is within the limits."""
    import h5py

    file: Any = path_of(path)
    name, source = file.name, None
    if file.suffix.lower() != ".h5ad" or not file.is_file():  # compressed; or missing, as it says
        data, source = read_bytes(path)
        file = BytesIO(data)
    try:
        with h5py.File(file) as store:
            for matrix in (store.get("X"), store.get("raw/X"), *store.get("layers", {}).values()):
                shape = (
                    () if matrix is None else getattr(matrix, "shape", matrix.attrs.get("shape"))
                )
                if shape is not None and len(shape) == 2:
                    check_values(name, *map(int, shape))
        with warnings.catch_warnings(action="ignore"):  # about old layouts, which it reads well
            return import_anndata().read_h5ad(file), source or identify(path)
    except CoexaError:
        raise
    except Exception as error:  # h5py and anndata raise many kinds for a damaged file
        raise CoexaError(
            f"{name} cannot be read as h5ad ({error}). Write it again with anndata."
        ) from None
