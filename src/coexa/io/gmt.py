"""GMT: one set on each line, as its name, a description and its genes."""

import string
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from coexa.io.notes import listing
from coexa.io.numbers import is_gap
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.io.vocabularies import has_id
from coexa.model import GeneSets

_CLASSES = str.maketrans(string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "9" * 10)
_SAMPLED_SETS, _SAMPLED_GENES = 100, 30


def read_gmt(table: Table) -> GeneSets:
    """Read the sets. A description that is blank or a web address gives way to the name."""
    first_gene = 2 if _has_descriptions(table) else 1
    descriptions = {}

    def rows() -> Iterator[tuple[str, list[str]]]:
        for row, line in enumerate(table.lines):
            cells = line.split("\t")
            if len(cells) <= first_gene or line.startswith("#"):
                continue
            term, description = cells[0].strip(), cells[1].strip()
            if not term:
                raise table.error(row, "the set has no name. Give it one in the first column.")
            if not is_gap(description) and not description.startswith(("http:", "https:")):
                descriptions[term] = description
            yield term, cells[first_gene:]

    sets = collect(rows(), descriptions if first_gene == 2 else None)
    what = f"{table.name} has no descriptions, so its second column was read as genes"
    genes = [] if first_gene == 2 else [*descriptions.values()]
    return replace(sets, notes=tuple(listing("gmt-descriptions", what, genes)))


def looks_like_gmt(table: Table) -> bool:
    """Whether a wide table has a set on each row, and not a gene with its terms."""
    rows = [*table.spread(_SAMPLED_SETS)]
    lists_terms = any(has_id(" ".join(cells[2:])) for cells in rows)
    is_ragged = len({len(cells) for cells in rows}) > 2
    if lists_terms or (not is_ragged and any(has_id("".join(cells[1:2])) for cells in rows)):
        return False
    return len(set(*table.columns([0]))) == len(table)


def _has_descriptions(table: Table) -> bool:
    """Whether the second column differs from the genes, as in the format's definition."""
    lines = (line for line in table.spread(_SAMPLED_SETS).lines if not line.startswith("#"))
    rows = [
        [c.strip() for c in line.split("\t", _SAMPLED_GENES)[:_SAMPLED_GENES]] for line in lines
    ]
    rows = [cells for cells in rows if len(cells) > 1]
    seconds = [cells[1] for cells in rows if cells[1] != cells[0] and not is_gap(cells[1])]
    if 2 * len(seconds) <= len(rows) or 2 * sum(" " in cell for cell in seconds) > len(rows):
        return True
    genes = {cell for cells in rows for cell in cells[2:]}
    if len(set(seconds)) > 1 and 2 * sum(cell in genes for cell in seconds) > len(rows):
        return False
    # Sets that share no genes: the cells must be written as the genes are, and as variously.
    forms, own_forms = {*map(_form, genes)}, [*map(_form, seconds)]
    fits = sum(form in forms for form in own_forms) > 0.8 * len(rows)
    third_forms = {_form(cells[2]) for cells in rows if len(cells) > 2}
    varies = 2 * len(set(seconds)) > len(rows) and 3 * len(set(own_forms)) > len(third_forms)
    return not (fits and varies)


def _form(name: str) -> str:
    """How a name is written: "A9A" for YAL001C, and "Aa9" for Trp53."""
    return "".join(kind for kind, _ in groupby(name.translate(_CLASSES)))
