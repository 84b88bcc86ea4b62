"""Which columns of a table of annotation hold genes, and which hold terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from coexa.io.headings import GENE_ID, NAME, Heading
from coexa.io.numbers import is_gap, is_numeral
from coexa.io.separators import COMMENTS
from coexa.io.table import Table
from coexa.io.vocabularies import has_id, vocabularies_in, vocabulary_of
from coexa.model import CoexaError

_SET = "go|kegg|gs|term|pathway|geneset|set|complex|regulon|regulator|tf"
_TERM = Heading(f"({_SET})+s?(ids?|accession)?|(geneontology|pfam|interpro).*")
_TERM_NAME = Heading(f"({_SET})+(names?|description)")
_GROUPING = Heading("(category|source|module)s?(id|name)?")
_MEMBER = Heading("targets?(gene)?|members?|protid|seq(uence)?name|entry")
_VAGUE_HEADINGS = ("name", "description")
_SAMPLED_ROWS = 500
_MAX_ID_LENGTH = 100

_Cells = Sequence[str]


@dataclass(frozen=True)
class PairColumns:
    """The layout of a table of genes and terms.

    Attributes
    ----------
    header
        The headings; all blank if the table has none.
    body
        The rows of data.
    examples
        Some cells of each column.
    genes
        The columns of ids: first the genes' own, then their symbols, transcripts and the like.
    terms
        Each column of terms, with the vocabularies whose ids are picked from its cells, if any.
    """

    header: list[str]
    body: Table
    examples: Sequence[_Cells]
    genes: list[int]
    terms: dict[int, tuple[str, ...]]

    def label(self, column: int) -> str:
        """What messages call a column."""
        return repr(self.header[column]) if self.header[column] else f"column {column + 1}"

    def beside(self, column: int) -> list[int]:
        """The columns that may hold the names of a column's terms, likeliest first."""
        free = [c for c in range(len(self.header)) if c not in self.terms and c not in self.genes]
        if any(self.header):
            headed = [c for c in _headed_as_terms(self.header) if self.header[c] not in _GROUPING]
            free = sorted(
                set(free) & set(headed),
                key=lambda c: (self.header[c] not in _TERM_NAME, headed.index(c)),
            )
        near = (
            c
            for c in free
            if len(self.terms) == 1 or c == column + 1 or self.header[c] in _TERM_NAME
        )
        return [
            c
            for c in near
            if not vocabularies_in(self.examples[c]) and not _are_counts(self.examples[c])
        ]


def has_pair_header(header: list[str]) -> bool:
    """Whether the header names a column of genes and a column of terms."""
    terms = _headed_as_terms(header)
    return bool(terms) and bool(set(_headed_as_genes(header)) - {terms[0]})


def find_columns(table: Table) -> PairColumns | None:
    """The layout, by the ids in the cells and by the headings; None if neither shows one."""
    header, body = _header_and_body(table)
    examples = _sampled(body).columns(range(len(header)))
    found = {c: names for c, cells in enumerate(examples) if (names := vocabularies_in(cells))}
    found = {c: names for c, names in found.items() if c not in _headed_as_genes(header)[:1]}
    terms = _term_columns(header, examples, found)
    if not terms:
        if len(header) > 3:
            return None
        free = [column for column in range(len(header)) if column not in _headed_as_genes(header)]
        if not free:
            raise CoexaError(f"{table.name} has ids but no terms. Head a column 'term'.")
        terms = {min(free[: 1 if any(header) else 2], key=lambda c: len(set(examples[c]))): ()}
    genes = _gene_columns(header, examples, [c for c in range(len(header)) if c not in terms])
    return PairColumns(header, body, examples, genes, terms) if genes else None


def _sampled(table: Table) -> Table:
    """The first rows and some others. Evenly spaced ones could all be the same line of a record."""
    others = Random(0).choices(range(len(table)), k=_SAMPLED_ROWS) if table else []
    return table.take(sorted({*range(len(table))[:_SAMPLED_ROWS], *others}))


def _header_and_body(table: Table) -> tuple[list[str], Table]:
    header, rows = table.headed(has_pair_header)
    if (_headed_as_terms(header) or _headed_as_genes(header)) and not has_id(rows.lines[0]):
        rows[1:].check_width(len(header))
        return header, rows[1:]
    # Tools end a row at its last filled cell, so the first full row need not be the first row.
    table = table.take([r for r, line in enumerate(table.lines) if not line.startswith(COMMENTS)])
    if any(map(has_id, _sampled(table).lines)):
        rows = table[next(row for row, line in enumerate(table.lines) if has_id(line)) :]
        header = [""] * (1 + max(line.rstrip().count("\t") for line in rows.lines))
    rows.check_width(len(header))
    return [""] * len(header), rows.described(header_line=0)


def _headed_as_terms(header: list[str]) -> list[int]:
    """The columns that may hold terms, likeliest first."""
    kinds = ("term",), _TERM, _TERM_NAME, _GROUPING, _VAGUE_HEADINGS
    return [
        *{c: None for kind in kinds for c, name in enumerate(header) if name.casefold() in kind}
    ]


def _headed_as_genes(header: list[str]) -> list[int]:
    """The columns of ids: genes before their products, and a vague "name" last."""
    names = {
        c: name.casefold() for c, name in enumerate(header) if name in GENE_ID or name in _MEMBER
    }

    def rank(column: int) -> tuple[bool, ...]:
        name = names[column]
        return name != "gene", name in NAME, name.startswith(("transcript", "prot"))

    return sorted(names, key=rank)


def _term_columns(
    header: list[str], examples: Sequence[_Cells], found: dict[int, tuple[str, ...]]
) -> dict[int, tuple[str, ...]]:
    headed = _headed_as_terms(header)
    if headed and header[headed[0]].casefold() == "term":
        # In Bioconductor's tables, TERM is the name of the id beside it.
        ids = (c for c in found if c in headed and _follows(examples[headed[0]], examples[c]))
        term = headed[0] if headed[0] in found else next(ids, headed[0])
        return {term: found.get(term, ())}
    clear = [c for c in headed if header[c] in _TERM or header[c] in _TERM_NAME]
    if found and not set(clear).isdisjoint(found):
        clear = []
    # Beside a tool's ids, a column such as Blast2GO's "#GO" is a count.
    clear = [c for c in clear if not (found and _are_counts(examples[c]))]
    if found and not clear:
        # With one annotation on each row, as in QuickGO's tables, other ids are its evidence.
        single = [c for c in found if all(vocabulary_of(cell) == "GO" for cell in examples[c])]
        return {c: found[c] for c in found if not single or c == single[0] or header[c] in _TERM}
    first, *rest = clear or headed or [-1]
    more = [c for c in rest if header[c] in _TERM and not _follows(examples[c], examples[first])]
    return {} if first < 0 else {column: found.get(column, ()) for column in (first, *more)}


def _follows(cells: _Cells, others: _Cells) -> bool:
    """Whether one column has a single value for each of another's, as a term's name does."""
    return len(set(zip(cells, others, strict=True))) == len(set(others))


def _gene_columns(header: list[str], examples: Sequence[_Cells], free: list[int]) -> list[int]:
    """Those that are headed so, and the leftmost whose cells look like ids."""
    counts = {column: len(set(examples[column])) for column in free if _are_ids(examples[column])}
    enough = max(counts.values(), default=0) / 20
    leftmost = [column for column, count in counts.items() if count > max(2, enough)][:1]
    headed = [column for column in _headed_as_genes(header) if column in free]
    if not headed:
        return leftmost or free[:1]
    # "Gene Names" in UniProt's tables is a list for each protein, and cannot name the row.
    if leftmost and leftmost[0] < headed[0] and _has_spaces(examples[headed[0]]):
        headed = [*dict.fromkeys(leftmost + headed)]
    return headed[:1] + [c for c in headed[1:] if _are_further_ids(header[c], examples[c])]


def _are_further_ids(heading: str, cells: _Cells) -> bool:
    """Whether the cells are ids, and not names of terms, descriptions or sequences."""
    is_text = _has_spaces(cells) and "gene" not in heading.casefold()
    lengths = sorted(len(cell) for cell in cells if not is_gap(cell))
    return bool(lengths) and lengths[0] < _MAX_ID_LENGTH and heading not in NAME and not is_text


def _are_counts(cells: _Cells) -> bool:
    return all(map(is_numeral, filter(None, cells)))


def _has_spaces(cells: _Cells) -> bool:
    return 10 * sum(" " in cell for cell in cells) > len(cells)


def _are_ids(cells: _Cells) -> bool:
    counts_rows = "".join(cells[:5]) in ("01234", "12345")
    return not (counts_rows or _has_spaces(cells) or 10 * sum(map(is_gap, cells)) > len(cells))
