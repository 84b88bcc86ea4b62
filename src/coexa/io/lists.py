"""Lists of genes side by side, each under its name, as people keep them in a spreadsheet."""

import re
from dataclasses import replace

from coexa.io.headings import ANY_ID
from coexa.io.numbers import is_gap
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import GeneSets, Note

_NOT_ONE_GENE = re.compile(r"[\s,;]|GO:|^-?\d*\.\d+$")


def read_lists(header: list[str], table: Table) -> GeneSets | None:
    """A set for each column; None unless each is a run of different genes from the top down."""
    if len(table) < 4 or not all(header) or ANY_ID.find(header) is not None:
        return None
    lists = {}
    for name, cells in zip(header, table[1:].columns(range(len(header))), strict=True):
        genes = [cell for cell in cells if not is_gap(cell)]  # R pads with NA
        if not genes or is_gap(cells[len(genes) - 1]) or len(set(genes)) < 0.9 * len(genes):
            return None
        if 2 * sum(bool(_NOT_ONE_GENE.search(gene)) for gene in genes) > len(genes):
            return None
        lists[name] = genes
    note = Note("gene-set-columns", f"Read each column of {table.name} as a list of genes.")
    return replace(collect(lists.items()), notes=(note,))
