"""A readable symbol for each row of a matrix, and the gene that each row measures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from coexa._arrays import Array
from coexa.model import GeneSets
from coexa.prepare.matching.names import NameColumn, split
from coexa.prepare.matching.routes import Match

_SYMBOL_HEADING = re.compile(r"symbol|gene.?names?$|gene.short.name|feature.name", re.I)
_SYMBOL = re.compile(r"(?!ENS[A-Z]*\d{6}|(?i:na|nan|null)$)(?=.*[A-Za-z])\S{1,25}")
_VAGUE_HEADINGS = ("name", "description", "gene")
_MAX_PROBES = 30  # a name on more rows is a family or a placeholder, such as Y_RNA or "unknown"

Matches = Sequence[tuple[GeneSets, Match]]


def row_symbols(ids: Sequence[str], others: list[NameColumn], matches: Matches) -> tuple[str, ...]:
    """Each row's symbol from the id map, a label column or a GAF; "" if none adds to its id."""
    found = [""] * len(ids)
    for candidates in _candidates(len(ids), others, matches):
        found = [
            symbol or (candidate if candidate != gene else "")
            for symbol, candidate, gene in zip(found, candidates, ids, strict=True)
        ]
    return tuple(found)


def _candidates(rows: int, others: list[NameColumn], matches: Matches) -> Iterator[Sequence[str]]:
    for names in others:
        if _SYMBOL_HEADING.search(names.heading) and not names.are_aliases:
            yield _symbols_in(names)
    for names in others:
        if names.heading.casefold().rstrip("s 0123456789") in _VAGUE_HEADINGS:
            column = _symbols_in(names)
            if sum(map(bool, column)) > 0.8 * sum(map(bool, names.cells)):  # not descriptions
                yield column
    for sets, match in matches:
        if sets.synonyms:
            genes = {row: sets.genes[min(targets)] for row, targets in match.targets.items()}
            yield [sets.synonyms.get(genes.get(row, ""), ("",))[0] for row in range(rows)]


def _symbols_in(names: NameColumn) -> list[str]:
    first = ("".join(split(cell)[:1]) for cell in names.cells)
    return [name if _SYMBOL.fullmatch(name) else "" for name in first]


def gene_numbers(symbols: Sequence[str], others: list[NameColumn], matches: Matches) -> Array:
    """A number for each row, from 0 in order of first use, which the rows of one gene share.

    Rows are one gene if any source takes them for one, or if they have one symbol or, without
    that, one name in the id map.
    """
    first = list(range(len(symbols)))

    def root(row: int) -> int:
        while first[row] != row:
            row = first[row]
        return row

    mapped = next((n.cells for n in others if n.origin == "the id map" and not n.are_aliases), None)
    names = [symbol or (mapped[row] if mapped else "") for row, symbol in enumerate(symbols)]
    uses = Counter(names)
    named = [
        (name, row)
        for row, name in enumerate(names)
        if name and " " not in name and uses[name] <= _MAX_PROBES
    ]
    shared = (match.pairs() for _, match in matches if match.has_shared_genes())
    groupings: list[Sequence[tuple[object, int]]] = [*shared, named]
    for pairs in groupings:
        seen: dict[object, int] = {}
        for gene, row in pairs:
            if (other := seen.setdefault(gene, row)) != row:
                low, high = sorted((root(row), root(other)))
                first[high] = low
    roots = [root(row) for row in range(len(first))]
    return np.unique(roots, return_inverse=True)[1].astype(np.int32)
