"""Gene sets as a table with a gene and a term on each row, in either order."""

import re
from collections.abc import Sequence
from dataclasses import replace

from coexa.io.headings import GENE_ID, Heading
from coexa.io.numbers import is_gap
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import CoexaError, GeneSets, Note

_SET = "go|kegg|gs|term|pathway|geneset|set|category|complex|regulon|regulator|tf|source|module"
_TERM = Heading(f"({_SET})+s?(id|accession)?")
_TERM_NAME = Heading(f"({_SET})*(name|description)")
_MEMBER = Heading("targets?(gene)?|members?")
_TERM_ID = re.compile(r"(GO|HP|MP|DOID|PO):\d+|(path:)?[a-z]{2,4}\d{5}$|R-[A-Z]{3}-\d+|IPR\d{6}")
_LIST = re.compile(r"\s*[,;|]\s*|\s+")


def has_pair_header(header: list[str]) -> bool:
    """Whether the header names a column of genes and a column of terms."""
    return None not in _named_columns(header)


def read_pairs(header: list[str], table: Table) -> GeneSets:
    """Read the pairs. One cell may list several GO terms, or all the genes of a set."""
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
    named = [c for c in others if header[c] in _TERM_NAME or body is table]
    descriptions = dict(zip(terms, columns[named[0]], strict=True)) if named else None
    listed = len(set(terms)) == len(terms) and _mostly(_LIST, genes)
    rows = (
        (name, _LIST.split(cell) if listed else [cell])
        for cell, names in zip(genes, terms, strict=True)
        for name in (_LIST.split(names) if re.match(r"GO:\d+\W+GO:", names) else [names])
        if not is_gap(name)
    )
    return replace(collect(rows, descriptions), notes=tuple(notes))


def _named_columns(header: list[str]) -> tuple[int | None, int | None]:
    terms = [c for kind in (_TERM, _TERM_NAME) for c, name in enumerate(header) if name in kind]
    genes = [c for kind in (GENE_ID, _MEMBER) for c, name in enumerate(header) if name in kind]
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
