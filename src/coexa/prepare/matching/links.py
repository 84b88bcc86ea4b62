"""Decide which gene of a source of annotation each gene of a matrix is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from coexa.model import GeneSets
from coexa.prepare.matching.names import Names, loose, split

_AMBIGUOUS = -1
_ID, _SYMBOL, _FIRST_SYNONYM, _SYNONYM = range(4)


def link(
    sets: GeneSets, genes: Sequence[str], others: Sequence[Names] = ()
) -> tuple[dict[int, int], Counter[str]]:
    """Positions in `genes` to positions in ``sets.genes``, and how many each route gave.

    Routes are tried from the surest down. A name that fits two genes fits neither, and a guess
    (a synonym or another spelling) never takes a gene that a surer route has found.
    """
    index = cache(lambda rank, spell: _index(sets, rank, spell))
    columns = _without_accidents([Names("id", "id", genes), *others], index(_ID, str))
    links: dict[int, int] = {}
    routes: Counter[str] = Counter()
    for names, rank, spell in _routes(columns, bool(sets.synonyms)):
        taken = set(links.values())
        is_guess = rank > _SYMBOL or names.are_aliases or (spell is loose and names.origin == "id")
        if len(links) == len(genes) or (is_guess and len(taken) == len(sets.genes)):
            continue
        waiting = ((g, cell) for g, cell in enumerate(names.cells) if cell and g not in links)
        found = _look_up(waiting, index(rank, spell), spell)
        if spell is loose:
            found = _without_rivals(found, names.cells)
        found = {
            gene: target for gene, target in found.items() if not is_guess or target not in taken
        }
        links |= found
        by_synonym = "symbol or synonym" if rank > _ID and names.origin == "id" else names.origin
        routes["another spelling" if spell is loose else by_synonym] += len(found)
    return links, +routes


def _routes(
    columns: list[Names], has_synonyms: bool
) -> Iterator[tuple[Names, int, Callable[[str], str]]]:
    stages = [(_ID, _SYMBOL), (_FIRST_SYNONYM, _SYNONYM)] if has_synonyms else [(_ID,)]
    columns = sorted(columns, key=lambda names: names.are_aliases)
    # Actb is the symbol ACTB before it is any other gene's synonym.
    for ranks in stages:
        for spell in (str, loose):
            yield from ((names, rank, spell) for names in columns for rank in ranks)


def _index(sets: GeneSets, rank: int, spell: Callable[[str], str]) -> dict[str, int]:
    """The names of one rank, spelt this way, to the position of their gene."""
    index: dict[str, int] = {}
    part = slice(rank, None if rank == _SYNONYM else rank + 1)
    for position, gene in enumerate(sets.genes):
        for name in map(spell, (gene, *sets.synonyms.get(gene, ()))[part]):
            index[name] = position if index.get(name, position) == position else _AMBIGUOUS
    return index


def _look_up(
    cells: Iterable[tuple[int, str]], index: dict[str, int], spell: Callable[[str], str]
) -> dict[int, int]:
    found = {}
    for gene, cell in cells:
        target = index.get(spell(cell))
        if target is None and not cell.isalnum():
            targets = {index[name] for name in map(spell, split(cell)) if name in index}
            target = targets.pop() if len(targets) == 1 else None
        if target is not None and target != _AMBIGUOUS:
            found[gene] = target
    return found


def _without_rivals(found: dict[int, int], cells: Sequence[str]) -> dict[int, int]:
    """Where Actb and actb are two genes of the matrix, neither is known to be ACTB."""
    cases = defaultdict(set)
    for gene in found:
        cases[cells[gene].casefold()].add(cells[gene])
    return {
        gene: target for gene, target in found.items() if len(cases[cells[gene].casefold()]) == 1
    }


def _without_accidents(columns: list[Names], ids: dict[str, int]) -> list[Names]:
    """Drop the matrix's own ids if they are probe numbers, some of which equal gene numbers."""
    if len(columns) == 1 or not all(map(str.isdigit, columns[0].cells)):
        return columns
    own, *rest = (sum(cell in ids for cell in names.cells) for names in columns)
    return columns[1:] if max(rest) > own else columns
