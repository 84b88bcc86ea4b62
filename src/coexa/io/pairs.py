"""Gene sets as a table with a gene and a term on each row, in either order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

from coexa.io.evidence import Evidence
from coexa.io.headings import GENE_ID, NAME, Heading
from coexa.io.numbers import is_gap
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import CoexaError, GeneSets, Note

_SET = "go|kegg|gs|term|pathway|geneset|set|complex|regulon|regulator|tf"
_TERM = Heading(f"({_SET})+s?(id|accession)?")
_TERM_NAME = Heading(f"({_SET})+(name|description)")
_GROUPING = Heading("(category|source|module)s?(id|name)?")
_DESCRIPTION = Heading("name|description")
_QUALIFIER, _CODE = Heading("qualifiers?"), Heading("(go)?(term)?evidence(code|all)?|golinkagetype")
_MEMBER = Heading("targets?(gene)?|members?")
_TERM_ID = re.compile(r"(GO|HP|MP|DOID|PO):\d+|(path:)?\b[a-z]{2,4}\d{5}\b|R-[A-Z]{3}-\d+|IPR\d{6}")
_LIST = re.compile(r"\s*[,;|/]\s*|\s+")


def has_pair_header(header: list[str]) -> bool:
    """Whether the header names a column of genes and a column of terms."""
    return None not in _named_columns(header)


def read_pairs(header: list[str], table: Table, evidence: Evidence) -> GeneSets:
    """Read the pairs. One cell may list several term ids, or all the genes of a set."""
    gene, term = _named_columns(header)
    body = table if gene is None and term is None else table[1:]
    body.check_width(len(header))
    columns = body.columns(range(len(header)))
    notes = []
    if gene is None or term is None:
        if len(header) > 3:
            raise CoexaError(
                f"{table.name} has {len(header)} columns. Head two of them 'gene' and 'term', or "
                "name the file .gmt if each row is a set."
            )
        gene, term = _guessed_columns(columns, gene, term)
        message = (
            f"Read column {term + 1} of {table.name} as terms and column {gene + 1} as genes. "
            "Head them 'term' and 'gene' to say otherwise."
        )
        notes.append(Note("gene-set-columns", message))
    genes, terms = columns[gene], columns[term]
    others = [c for c in range(len(header)) if c not in (gene, term)]
    named = [c for c in others if body is table or _names_terms(header[c])]
    descriptions = dict(zip(terms, columns[named[0]], strict=True)) if named else None
    listed = len(set(terms)) == len(terms) and _mostly(_LIST, genes)
    judged = (_QUALIFIER.find(header), _CODE.find(header))
    qualifiers, codes = (repeat("") if column is None else columns[column] for column in judged)
    terms_in = {cell: _terms_in(cell) for cell in set(terms)}
    rows = (
        (name, _LIST.split(cell) if listed else [cell])
        for cell, names, qualifier, code in zip(genes, terms, qualifiers, codes, strict=False)
        if evidence.admits(qualifier, code)
        for name in terms_in[names]
    )
    return replace(collect(rows, descriptions), notes=tuple(notes))


def _names_terms(heading: str) -> bool:
    return heading in _TERM_NAME or heading in _DESCRIPTION


def _terms_in(cell: str) -> list[str]:
    """The ids that a cell lists, or else its one term."""
    parts = list(filter(None, _LIST.split(cell)))
    if all(map(_TERM_ID.fullmatch, parts)):
        return parts
    return [] if is_gap(cell) else [cell]


def _named_columns(header: list[str]) -> tuple[int | None, int | None]:
    """The columns of genes and of terms. A vague heading, such as "name", is the last choice."""

    def columns(*kinds: Heading) -> list[int]:
        return [column for kind in kinds for column, name in enumerate(header) if name in kind]

    terms = columns(_TERM, _TERM_NAME, _GROUPING, _DESCRIPTION)
    genes = sorted(columns(GENE_ID, _MEMBER), key=lambda column: header[column] in NAME)
    term = next(iter(terms), None)
    return next((column for column in genes if column != term), None), term


def _guessed_columns(
    columns: list[tuple[str, ...]], gene: int | None, term: int | None
) -> tuple[int, int]:
    """Terms look like ontology ids; failing that, there are fewer of them than of genes."""
    if gene is None and term is None:
        term = min((0, 1), key=lambda c: (not _mostly(_TERM_ID, columns[c]), len(set(columns[c]))))
    if term is None:
        term = int(gene == 0)
    return int(term == 0) if gene is None else gene, term


def _mostly(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return 2 * sum(bool(pattern.search(cell)) for cell in cells) > len(cells)
