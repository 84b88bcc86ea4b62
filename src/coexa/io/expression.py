"""Expression matrices, from a file in any format or from memory."""

from os import PathLike
from typing import Any, Unpack

import numpy as np

from coexa.io.columns import Rows
from coexa.io.delimited import read_delimited
from coexa.io.files import naming, suffix_of
from coexa.io.frame import from_frame
from coexa.io.gct import is_gct, read_gct
from coexa.io.geo import is_series_matrix, read_series_matrix
from coexa.io.h5ad import from_anndata, read_h5ad
from coexa.io.limits import check_shape, check_values
from coexa.io.matrix import Matrix
from coexa.io.names import name_genes, name_samples
from coexa.io.pcl import is_pcl, read_pcl
from coexa.io.table import Table, read_table
from coexa.model import CoexaError, Expression, Source
from coexa.model.layout import Layout, LayoutOptions


def read_expression(source: Any, **options: Unpack[LayoutOptions]) -> Expression:
    """Read a matrix of genes by samples, in the order given.

    Parameters
    ----------
    source
        A path (delimited text, a workbook, h5ad, GCT, PCL, CDT or a GEO series matrix), a
        DataFrame, an array, an AnnData or an `Expression`.
    transpose
        The rows are samples. An AnnData is turned without this.
    sheet
        The sheet of a workbook; by default the first that holds a table.
    layer
        The layer of an AnnData, or "raw"; by default `X`.

    Notes
    -----
    An id on several rows keeps the row with the highest mean. The result's `notes` list this and
    every other change.
    """
    layout = Layout.of(options)
    transpose, sheet, layer = layout.transpose, layout.sheet, layout.layer
    if isinstance(source, Expression) and not transpose:
        return source
    matrix, file = _read(source, "samples" if transpose else "genes", sheet, layer)
    name = file.name if file else "The matrix"
    if transpose:
        matrix = matrix.transposed()
    check_shape(name, *matrix.values.shape)
    matrix = name_genes(name_samples(matrix))
    with naming(name):
        return Expression(
            matrix.values,
            tuple(matrix.rows),
            tuple(matrix.columns),
            matrix.row_labels,
            matrix.column_labels,
            matrix.notes,
            file,
        )


def _read(
    source: Any, rows: Rows, sheet: str | None, layer: str | None
) -> tuple[Matrix, Source | None]:
    is_path, file = isinstance(source, str | PathLike), None
    if is_path and suffix_of(source) == ".h5ad":
        source, file = read_h5ad(source)
    if hasattr(source, "obs_names"):
        return from_anndata(source, layer), file
    if layer is not None:
        raise CoexaError("Only AnnData and h5ad files have layers. Drop --layer.")
    if is_path:
        table = read_table(source, sheet)
        return _from_table(table, rows), table.source
    if hasattr(source, "iloc") and source.ndim == 2:
        return from_frame(source, rows), None
    if hasattr(source, "toarray") and source.ndim == 2:
        check_values("The matrix", *source.shape)
        source = source.toarray()
    if isinstance(source, np.ma.MaskedArray):
        source = np.ma.filled(source.astype(np.float64), np.nan)
    given = source if isinstance(source, Expression) else Expression(source)
    labels = dict(given.labels), dict(given.sample_labels)
    return Matrix(given.values, given.genes, given.samples, *labels, given.notes), given.source


def _from_table(table: Table, rows: Rows) -> Matrix:
    if table and table.lines[0].startswith("%%MatrixMarket"):
        raise CoexaError(f"{table.name} is in Matrix Market format. Save it as h5ad or a table.")
    if is_gct(table):
        return read_gct(table)
    if is_series_matrix(table):
        return read_series_matrix(table)
    if is_pcl(table):
        return read_pcl(table)
    return read_delimited(table, rows)
