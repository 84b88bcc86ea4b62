"""PCL and CDT, the matrices of Cluster and TreeView."""

from dataclasses import replace

from coexa.io.matrix import Layout, Matrix
from coexa.io.table import Table

_GENE_FIELDS = {"GID", "GWEIGHT", "GORDER"}
_SAMPLE_FIELDS = {"AID", "EWEIGHT", "EORDER"}


def is_pcl(table: Table) -> bool:
    """Whether one of the format's own rows is at the top, or the column of tree leaves."""
    return any(row[0].upper() in _SAMPLE_FIELDS | {"GID"} for row in table[:4])


def read_pcl(table: Table) -> Matrix:
    """Read the matrix, without the weights, orders and tree leaves."""
    header, table = table.headed()
    body, names = table[1:], [name.upper() for name in header]
    ids = int(names[0] == "GID")
    start = 1 + max(
        c for c, name in enumerate(names) if c <= ids or name in {"NAME", *_GENE_FIELDS}
    )
    labels = [column for column in range(ids + 1, start) if names[column] not in _GENE_FIELDS]
    own = [row for row, cells in enumerate(body[:20]) if cells[0].upper() in _SAMPLE_FIELDS]
    numeric = range(start, len(header))
    matrix = Layout(header, body, ids, labels, numeric, max(own, default=-1) + 1).read()
    kept = {
        n: texts for n, texts in matrix.column_labels.items() if n.upper() not in _SAMPLE_FIELDS
    }
    ignored = [name for name in header[:start] if name.upper() in _GENE_FIELDS]
    ignored += [name for name in matrix.column_labels if name not in kept]
    message = "Ignored the weights and tree positions of Cluster"
    return replace(matrix, column_labels=kept).noting("cluster-fields", message, ignored)
