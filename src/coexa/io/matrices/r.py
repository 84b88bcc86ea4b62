"""R's matrices, data frames and experiments."""

from dataclasses import replace
from os import PathLike
from typing import Any

from coexa.io.files import naming
from coexa.io.limits import check_values
from coexa.io.matrices.frame import gene_labels_of, labels_of, levels_of, read_frame
from coexa.io.matrices.matrix import Matrix
from coexa.io.r import RExperiment, is_r_file, read_r_experiment
from coexa.model import CoexaError
from coexa.model.layout import Layout


def read_r(source: Any, layout: Layout) -> Matrix | None:
    """Read an .rds or .rda file, or take the experiment that was read from one."""
    if isinstance(source, str | PathLike) and is_r_file(source):
        source = read_r_experiment(source, layout)
    if not isinstance(source, RExperiment):
        return None
    values, file = source.values, source.source
    check_values(file.name, *values.shape)
    with naming(file.name):
        matrix = read_frame(values, layout)
    if matrix is None:
        dense = values.toarray() if hasattr(values, "toarray") else values
        matrix = Matrix(dense, source.genes, source.samples)
    rows, columns = source.gene_table, source.sample_table
    for names, table, count in zip(
        (matrix.rows, matrix.columns), (rows, columns), matrix.values.shape, strict=True
    ):
        if len(names) not in (0, count) or (not table.empty and len(table) != count):
            raise CoexaError(f"{file.name} has names or annotation that do not fit its matrix.")
    reading = matrix.source.reading
    return replace(
        matrix,
        row_labels=matrix.row_labels | (labels_of if layout.transpose else gene_labels_of)(rows),
        column_labels=labels_of(columns),
        levels=matrix.levels | levels_of(rows if layout.transpose else columns),
        source=file.described(
            id_column=reading.id_column, scale=reading.scale, samples=reading.samples
        ),
    )
