"""Gene sets."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coexa.io.table import read_rows
from coexa.model import GeneSets


def read_gene_sets(
    source: Any, *, ontology: Any = None, expression_evidence: bool = False
) -> GeneSets:
    """Read gene sets."""
    if isinstance(source, GeneSets):
        return source
    if isinstance(source, Mapping):
        return GeneSets.from_mapping(source)
    rows, file = read_rows(source)
    sets = GeneSets.from_mapping({row[0]: row[2:] for row in rows}, file.name.split(".")[0])
    return replace(sets, descriptions=tuple(row[1] for row in rows), sources=(file,))
