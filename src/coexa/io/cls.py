"""CLS, the phenotype files of GenePattern and GSEA. They list samples by position."""

from coexa.io.table import Table
from coexa.model import CoexaError


def read_cls(table: Table, count: int) -> dict[str, list[str]]:
    """Each trait's cells for `count` samples, in the order of the matrix."""
    rows = [" ".join(cells).split() for cells in table]
    if len(rows) < 3 or not rows[1][0].startswith("#"):
        raise CoexaError(
            f"{table.name} is not a CLS file, which has a line of counts, a line of class names "
            "after #, and a line with each sample's class."
        )
    if rows[0] == ["#numeric"]:
        names = (" ".join(row).lstrip("# ") for row in rows[1::2])
        traits = dict(zip(names, rows[2::2], strict=False))
    else:
        classes = " ".join(rows[1]).lstrip("#").split()
        traits = {"class": _named([label for row in rows[2:] for label in row], classes)}
    for name, cells in traits.items():
        if len(cells) != count:
            raise CoexaError(
                f"{table.name} gives {name!r} for {len(cells):,} samples but the matrix has "
                f"{count:,}. CLS goes by position; use a table with sample names instead."
            )
    return traits


def _named(labels: list[str], classes: list[str]) -> list[str]:
    """Labels are class names, indices of them, or other symbols in order of first use."""
    used = list(dict.fromkeys(labels))
    if set(used) <= set(classes) or len(used) > len(classes):
        return labels
    indices = [str(index) for index in range(len(classes))]
    names = dict(zip(indices if set(used) <= set(indices) else used, classes, strict=False))
    return [names[label] for label in labels]
