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
        traits = {
            "class": _named([label for row in rows[2:] for label in row], classes, table.name)
        }
    for name, cells in traits.items():
        if len(cells) != count:
            raise CoexaError(
                f"{table.name} gives {name!r} for {len(cells):,} samples but the matrix has "
                f"{count:,}. CLS goes by position; use a table with sample names instead."
            )
    return traits


def _named(labels: list[str], classes: list[str], file: str) -> list[str]:
    """Labels are class names, or symbols that take the names in order of first use.

    That is how GSEA reads them. GenePattern takes 0 for the first name wherever it stands.
    """
    used = list(dict.fromkeys(labels))
    if set(used) <= set(classes) or len(used) > len(classes):
        return labels
    by_use = dict(zip(used, classes, strict=False))
    by_index = {str(index): name for index, name in enumerate(classes)}
    if set(used) <= set(by_index) and (odd := [u for u in used if by_use[u] != by_index[u]]):
        raise CoexaError(
            f"{file} is ambiguous: GSEA reads the label {odd[0]} as {by_use[odd[0]]}, and "
            f"GenePattern as {by_index[odd[0]]}. Write the class names in place of the numbers."
        )
    return [by_use[label] for label in labels]
