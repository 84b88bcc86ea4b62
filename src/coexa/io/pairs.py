"""Gene sets from a table with a gene and its terms on each row, as annotation tools write it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from coexa.io.evidence import Evidence
from coexa.io.numbers import is_gap
from coexa.io.pair_columns import PairColumns
from coexa.io.sets import collect
from coexa.io.vocabularies import VOCABULARIES, names_in, split_list, terms_in, vocabulary_of
from coexa.model import GeneSets, Note, some

_SOURCE_HEADINGS = ("source", "database", "collection", "gs_cat", "gs_collection")
_MAX_SOURCES = 20

_Cells = Sequence[str]


def read_pairs(columns: PairColumns, evidence: Evidence) -> tuple[GeneSets, list[str]]:
    """All the sets of the table, and the source that each belongs to.

    A source is a vocabulary such as "GO", a column's heading, or a cell of a column of sources.
    """
    columns = replace(
        columns, body=evidence.admitted(columns.header, columns.body, columns.examples)
    )
    ids = [_unquoted(cells) for cells in columns.body.columns(columns.genes)]
    genes = ids[0] if len(ids) == 1 else [_first_filled(row) for row in zip(*ids, strict=True)]
    members: dict[str, list[str]] = defaultdict(list)
    names: dict[str, str] = {}
    sources: dict[str, str] = {}
    of_terms = map(_unquoted, columns.body.columns([*columns.terms]))
    for column, cells in zip(columns.terms, of_terms, strict=True):
        for term, found in _genes_of_terms(genes, cells, columns, column, names).items():
            members[term] += found
            heading = columns.header[column] if len(columns.terms) > 1 else ""
            sources.setdefault(term, vocabulary_of(term) or heading)
        names |= _names_beside(cells, columns, column)
        sources |= _stated_sources(cells, columns)
    sets = collect(members.items(), names)
    message = (
        f"In {columns.body.name}, the genes are in {some(map(columns.label, columns.genes))} and "
        f"the terms in {some(map(columns.label, columns.terms), 10)}."
    )
    if not {"gene", "term"} <= {heading.casefold() for heading in columns.header}:
        message += " Head two columns 'gene' and 'term' to say otherwise."
        sets = replace(sets, notes=(Note("gene-set-columns", message),))
    return _with_other_names(sets, genes, ids, columns), [sources[term] for term in sets.terms]


def worth_testing(sources: Sequence[str]) -> list[str]:
    """A tool's sources, GO first. Pfam gives way to InterPro, and KO and EC to any other."""
    ranked = [name for name in VOCABULARIES if name in sources]
    ranked += [name for name in dict.fromkeys(sources) if name not in VOCABULARIES]
    minor = {"KO", "EC", "Pfam" if "InterPro" in sources else "KO"}
    return [name for name in ranked if name not in minor] or ranked


def _unquoted(cells: _Cells) -> _Cells:
    """A column without the single quotes that MapMan puts around every cell."""
    quoted = all(len(cell) > 1 and cell[0] == cell[-1] == "'" for cell in cells)
    return [cell[1:-1] for cell in cells] if quoted else cells


def _first_filled(cells: _Cells) -> str:
    return next((cell for cell in cells if not is_gap(cell)), "")


def _genes_of_terms(
    genes: _Cells, cells: _Cells, columns: PairColumns, column: int, names: dict[str, str]
) -> dict[str, list[str]]:
    """Each term of one column with its genes. Names that stand in the cells go into `names`."""
    genes_of_cell = defaultdict(list)
    for gene, cell in zip(genes, cells, strict=True):
        genes_of_cell[cell].append(gene)
    # Where each term has one row, the other cell may list all its genes.
    lists = len(genes_of_cell) == len(cells) < 2 * sum(len(split_list(g)) > 1 for g in genes)
    vocabularies, members = columns.terms[column], defaultdict[str, list[str]](list)
    for cell, found in genes_of_cell.items():
        terms = terms_in(cell, vocabularies)
        if not terms and len(columns.terms) == 1 and not _says_none(cell):
            terms = terms_in(cell, ())  # the user's own sets, among a vocabulary's
        elif vocabularies and not all(map(members.__contains__, terms)):
            names |= names_in(cell, vocabularies)
        for term in terms:
            members[term] += split_list(found[0]) if lists else found
    return members


def _says_none(cell: str) -> bool:
    """Whether a cell says that there is no term, as Blast2GO's "no GO terms" does."""
    return cell.casefold().startswith(("no ", "--"))


def _names_beside(cells: _Cells, columns: PairColumns, column: int) -> dict[str, str]:
    """The terms' names, from another column that has one text for each term."""
    near, vocabularies = columns.beside(column), columns.terms[column]
    for texts in columns.body.columns(near) if near else ():
        named: set[tuple[str, str]] = set()
        for cell, text in set(zip(cells, texts, strict=True)):
            terms = terms_in(cell, vocabularies)
            parts = text.split("; ") if len(terms) > 1 else [text]  # Blast2GO's parallel lists
            named.update(
                zip(terms, parts if len(parts) == len(terms) else [""] * len(terms), strict=True)
            )
        terms_named, distinct = len(dict(named)), len({name for _, name in named})
        if len(named) <= 1.05 * terms_named + any(columns.header) and 2 * distinct > terms_named:
            return {term: _plain_name(name) for term, name in sorted(named) if not is_gap(name)}
    return {}


def _plain_name(name: str) -> str:
    return name[2:] if name.startswith(("P:", "F:", "C:")) else name


def _stated_sources(cells: _Cells, columns: PairColumns) -> dict[str, str]:
    """Each term's source, if a column tells a few of them apart."""
    for column, heading in enumerate(columns.header):
        if heading.casefold() in _SOURCE_HEADINGS and column not in columns.terms:
            stated = set(zip(cells, *columns.body.columns([column]), strict=True))
            if len(stated) == len(dict(stated)) and len({s for _, s in stated}) <= _MAX_SOURCES:
                return dict(stated)
    return {}


def _with_other_names(
    sets: GeneSets, genes: _Cells, ids: Sequence[_Cells], columns: PairColumns
) -> GeneSets:
    """The sets, with each gene's symbol and other ids from the further columns of ids."""
    symbols: dict[str, tuple[str, ...]] = {}
    others: dict[str, list[str]] = defaultdict(list)
    for column, cells in zip(columns.genes[1:], ids[1:], strict=True):
        is_symbol = columns.header[column].casefold().endswith(("symbol", "name", "names"))
        for gene, cell in dict.fromkeys(zip(genes, cells, strict=True)):
            if not is_gap(cell) and (found := tuple(split_list(cell))):
                if is_symbol:
                    symbols.setdefault(gene, found)
                else:
                    others[gene] += found
    return replace(sets, synonyms=symbols, other_ids={g: tuple(n) for g, n in others.items()})
