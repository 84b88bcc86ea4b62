"""Clusters that any tool made."""

from typing import Any

from coexa.io.table import read_rows
from coexa.model import Clustering, GeneSets


def read_modules(source: Any) -> Clustering:
    """Read a table of genes and their modules."""
    modules: dict[str, list[str]] = {}
    for gene, module, *_ in read_rows(source)[0][1:]:
        modules.setdefault(module, []).append(gene)
    sets = GeneSets.from_mapping(modules)
    return Clustering(
        len(sets.genes), sets.offsets, sets.members, genes=sets.genes, given_names=sets.terms
    )
