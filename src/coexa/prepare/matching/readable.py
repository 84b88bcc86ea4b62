"""A readable symbol for each gene."""

import re
from collections.abc import Iterable, Iterator, Sequence

from coexa.model import Expression, GeneSets, IdMap
from coexa.prepare.matching.links import link
from coexa.prepare.matching.names import Names, other_names, split

_SYMBOL_HEADING = re.compile(r"symbol|gene.?names?$|gene.short.name|feature.name", re.I)
_MAYBE_HEADING = re.compile(r"(name|description|gene)s?( \d+)?", re.I)
_SYMBOL = re.compile(r"(?!ENS[A-Z]*\d{6}|(?i:na|nan|null)$)(?=.*[A-Za-z])\S{1,25}")


def symbols(
    expression: Expression, sources: Iterable[GeneSets], id_map: IdMap | None = None
) -> tuple[str, ...]:
    """Each gene's symbol from the id map, a label column or a GAF; "" if none adds to its id."""
    found = [""] * len(expression.genes)
    for candidates in _candidates(expression, sources, other_names(expression, id_map)):
        found = [
            symbol or (candidate if candidate != gene else "")
            for symbol, candidate, gene in zip(found, candidates, expression.genes, strict=True)
        ]
    return tuple(found)


def _candidates(
    expression: Expression, sources: Iterable[GeneSets], others: list[Names]
) -> Iterator[Sequence[str]]:
    for names in others:
        if _SYMBOL_HEADING.search(names.heading) and not names.are_aliases:
            yield _symbols_in(names)
    for names in others:
        if _MAYBE_HEADING.fullmatch(names.heading):
            column = _symbols_in(names)
            if sum(map(bool, column)) > 0.8 * sum(map(bool, names.cells)):  # not descriptions
                yield column
    for sets in sources:
        if sets.synonyms:
            links, _ = link(sets, expression.genes, others)
            first = {
                gene: sets.synonyms.get(sets.genes[to], ("",))[0] for gene, to in links.items()
            }
            yield [first.get(gene, "") for gene in range(len(expression.genes))]


def _symbols_in(names: Names) -> list[str]:
    first = ("".join(split(cell)[:1]) for cell in names.cells)
    return [name if _SYMBOL.fullmatch(name) else "" for name in first]
