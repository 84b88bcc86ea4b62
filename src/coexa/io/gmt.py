"""GMT: one set on each line, as its name, a description and its genes."""

from collections.abc import Iterator
from dataclasses import replace

from coexa.io.notes import listing
from coexa.io.numbers import is_gap
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import GeneSets


def read_gmt(table: Table) -> GeneSets:
    """Read the sets. A description that is blank or a web address gives way to the name."""
    descriptions = {}

    def rows() -> Iterator[tuple[str, list[str]]]:
        for row, line in enumerate(table.lines):
            cells = line.split("\t")
            if len(cells) < 3 or line.startswith("#"):
                continue
            term, description = cells[0].strip(), cells[1].strip()
            if not term:
                raise table.error(row, "the set has no name. Give it one in the first column.")
            if not is_gap(description) and not description.startswith(("http:", "https:")):
                descriptions[term] = description
            yield term, cells[2:]

    sets = collect(rows(), descriptions)
    genes = set(sets.genes)
    suspects = [text for term, text in descriptions.items() if text in genes and text != term]
    if 2 * len(suspects) <= len(sets):
        return sets
    what = f"GMT has descriptions in its second column, but {table.name} seems to have genes there"
    return replace(sets, notes=tuple(listing("gmt-descriptions", what, suspects, warning=True)))
