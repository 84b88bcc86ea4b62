"""The tab-separated formats of GSEA and TreeView, which have no way to quote a cell."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from coexa._arrays import Array

_BREAKS = re.compile(r"[\t\r\n]")


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    return "".join("\t".join(_BREAKS.sub(" ", str(c)) for c in row) + "\n" for row in rows).encode()


def gmt(sets: Mapping[str, Sequence[str]], descriptions: Mapping[str, str]) -> bytes:
    """One line per set: its name, its description and its genes."""
    return _lines((name, descriptions.get(name) or "na", *genes) for name, genes in sets.items())


def cdt(genes: Sequence[str], names: Sequence[str], samples: Sequence[str], values: Array) -> bytes:
    """A clustered data table with unit weights, and an empty cell for a gap."""
    header = ("UNIQID", "NAME", "GWEIGHT", *samples), ("EWEIGHT", "", "", *[1] * len(samples))
    rows = (
        (gene, name, 1, *("" if math.isnan(value) else f"{value:.4g}" for value in row))
        for gene, name, row in zip(genes, names, values.tolist(), strict=True)
    )
    return _lines([*header, *rows])


def kgg(genes: Sequence[str], groups: Sequence[int]) -> bytes:
    """Each gene's group, from 0, in the order of the data table of the same name."""
    return _lines([("UNIQID", "GROUP"), *zip(genes, groups, strict=True)])
