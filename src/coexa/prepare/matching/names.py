"""Every name that the genes of a matrix go by."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from coexa.model import CoexaError, Expression, IdMap, some

_SEPARATOR = re.compile(r"\s*(?:\||///|;)\s*")
_VERSIONED = re.compile(r"(ens[a-z]*\d{6,}|[nx][mrp]_\d+|at[1-5cm]g\d{5})[._].*|(\d+)\.0")
_PUNCTUATION = str.maketrans("._ ", "---")
_NAMING = re.compile(
    r"id\b|symbol|name|gene|entrez|ncbi|orf|locus|accession|alias|synonym|^description",
    re.I,
)
_NOT_NAMING = re.compile(
    r"type|length|width|chr|seq_?name|strand|start|end|stop|gene.?version|content|tax|cluster|"
    r"count|n_genes",
    re.I,
)
_ALIASES = re.compile(r"alias|synonym|previous", re.I)


def loose(name: str) -> str:
    """A name without what varies between tools: case, a version, "gene:" and punctuation."""
    name = name.casefold().removeprefix("gene:").removeprefix("gene-")
    if match := _VERSIONED.fullmatch(name):
        name = match[1] or match[2]
    return name.translate(_PUNCTUATION)


def split(cell: str) -> list[str]:
    """The names in a cell such as "ACTB|60" or "A /// B"."""
    return list(filter(None, _SEPARATOR.split(cell)))


@dataclass(frozen=True)
class Names:
    """One kind of name for the genes of a matrix.

    Attributes
    ----------
    heading
        Its column's heading.
    origin
        Where it comes from, as a note says it.
    cells
        One text per gene, which may list several names.
    """

    heading: str
    origin: str
    cells: Sequence[str]

    @property
    def are_aliases(self) -> bool:
        """Whether these are former or informal names, which may be another gene's real one."""
        return bool(_ALIASES.search(self.heading))


def other_names(expression: Expression, id_map: IdMap | None) -> list[Names]:
    """The id map's columns, then those of the matrix's own labels that name genes."""
    mapped = _mapped(expression.genes, id_map) if id_map else {}
    return [
        Names(heading, origin, cells)
        for origin, columns in (("the id map", mapped), ("the matrix's labels", expression.labels))
        for heading, cells in columns.items()
        if not _NOT_NAMING.search(heading) and (_NAMING.search(heading) or _varied(cells))
    ]


def _varied(cells: Sequence[str]) -> bool:
    """Text that mostly differs between genes. Numbers could equal Entrez ids by accident."""
    filled = list(filter(None, cells))
    return 2 * len({cell for cell in filled if cell[0].isalpha()}) > len(filled)


def _mapped(genes: Sequence[str], id_map: IdMap) -> dict[str, list[str]]:
    """The other columns for each gene, through the column that has most of the matrix's ids."""
    spellings = list(map(loose, genes))
    rows = {heading: _rows(cells, loose) for heading, cells in id_map.columns.items()}
    key = max(rows, key=lambda heading: sum(name in rows[heading] for name in spellings))
    exact = _rows(id_map.columns[key], str)
    found = [exact.get(g) or rows[key].get(s, ()) for g, s in zip(genes, spellings, strict=True)]
    if not any(found):
        name = id_map.source.name if id_map.source else "The id map"
        first = some(cells[0] for cells in id_map.columns.values() if cells)
        raise CoexaError(
            f"{name} has none of the matrix's ids ({some(genes, 3)}); its first row is {first}. "
            "Give it a column with those ids."
        )
    return {
        heading: ["|".join(sorted({cells[row] for row in places} - {""})) for places in found]
        for heading, cells in id_map.columns.items()
        if heading != key
    }


def _rows(cells: Sequence[str], spell: Callable[[str], str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, cell in enumerate(cells):
        if cell:
            rows[spell(cell)].append(row)
    return rows
