"""PCL and CDT, the matrices of Cluster and TreeView."""

from dataclasses import replace

from coexa.io.matrices.matrix import Matrix
from coexa.io.matrices.plan import Plan
from coexa.io.table import Table
from coexa.model.layout import Layout

_GENE_FIELDS = {"GID", "GWEIGHT", "GORDER"}
_SAMPLE_FIELDS = {"AID", "EWEIGHT", "EORDER"}


def read_pcl(table: Table, layout: Layout) -> Matrix | None:
    """One of the format's own rows is at the top. Its weights, orders and leaves are left out."""
    if not any(row[0].upper() in _SAMPLE_FIELDS | {"GID"} for row in table[:4]):
        return None
    header, table = table.described(format="PCL or CDT").headed()
    body, names = table[1:], [name.upper() for name in header]
    ids = int(names[0] == "GID")
    start = 1 + max(
        c for c, name in enumerate(names) if c <= ids or name in {"NAME", *_GENE_FIELDS}
    )
    labels = [column for column in range(ids + 1, start) if names[column] not in _GENE_FIELDS]
    own = [row for row, cells in enumerate(body[:20]) if cells[0].upper() in _SAMPLE_FIELDS]
    numeric = range(start, len(header))
    matrix = Plan(header, body, ids, labels, numeric, max(own, default=-1) + 1).read(layout)
    kept = {
        n: texts for n, texts in matrix.column_labels.items() if n.upper() not in _SAMPLE_FIELDS
    }
    ignored = [name for name in header[:start] if name.upper() in _GENE_FIELDS]
    ignored += [name for name in matrix.column_labels if name not in kept]
    message = "Ignored the weights and tree positions of Cluster"
    return replace(matrix, column_labels=kept).noting("cluster-fields", message, ignored)
