"""GCT 1.2 and 1.3, the matrices of GenePattern, GSEA and the Connectivity Map."""

from coexa.io.matrix import Layout, Matrix
from coexa.io.table import Table


def is_gct(table: Table) -> bool:
    """Whether the first line is a GCT version."""
    return len(table) > 2 and table.row(0) in (["#1.2"], ["#1.3"])


def read_gct(table: Table) -> Matrix:
    """Read the matrix. The second line counts rows, columns and, in 1.3, the fields of each."""
    sizes = " ".join(table.row(1)).split()
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise table.error(1, "GCT needs the numbers of rows and columns here, such as 1000 and 20.")
    rows, columns, row_fields, column_fields = [*map(int, sizes), 1, 0][:4]
    header = table.row(2)
    fields = range(1, len(header))
    layout = Layout(header, table[3:], 0, fields[:row_fields], fields[row_fields:], column_fields)
    matrix = layout.read()
    if matrix.values.shape == (rows, columns):
        return matrix
    found = "{:,} × {:,}".format(*matrix.values.shape)
    message = f"The file declares {rows:,} × {columns:,} values but holds {found}; is it whole?"
    return matrix.warning("declared-size", message)
