"""GCT 1.2 and 1.3, the matrices of GenePattern, GSEA and the Connectivity Map."""

from coexa.io.matrices.matrix import Matrix
from coexa.io.matrices.plan import Plan
from coexa.io.table import Table
from coexa.model.layout import Layout


def read_gct(table: Table, layout: Layout) -> Matrix | None:
    """The first line is the version. The second counts rows, columns and the fields of each."""
    if len(table) < 3 or table.row(0) not in (["#1.2"], ["#1.3"]):
        return None
    sizes = " ".join(table.row(1)).split()
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise table.error(1, "GCT needs the numbers of rows and columns here, such as 1000 and 20.")
    rows, columns, row_fields, column_fields = [*map(int, sizes), 1, 0][:4]
    header, body = (
        table.row(2),
        table[3:].described(format="GCT", header_line=table.line_numbers[2]),
    )
    labels, values = range(1, len(header))[:row_fields], range(1, len(header))[row_fields:]
    matrix = Plan(header, body, 0, labels, values, column_fields).read(layout)
    if (len(matrix.values), len(values)) == (rows, columns):
        return matrix
    found = f"{len(matrix.values):,} × {len(values):,}"
    message = f"The file declares {rows:,} × {columns:,} values but holds {found}; is it whole?"
    return matrix.warning("declared-size", message)
