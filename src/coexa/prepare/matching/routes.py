"""Decide which gene of a source of annotation each row of a matrix is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple

from coexa.model import GeneSets
from coexa.prepare.matching.names import NameColumn, loose, split, stems

_AMBIGUOUS = -1
_Spelling = Callable[[str], str]
_Targets = dict[int, tuple[int, ...]]


class _Kind(IntEnum):
    """The kinds of name that gene sets have for a gene, surest first."""

    ID = 0
    SYMBOL = 1
    OTHER_ID = 2
    FIRST_SYNONYM = 3
    SYNONYM = 4


class Match(NamedTuple):
    """What the rows of a matrix are in one source.

    Attributes
    ----------
    targets
        Each matched row's positions in the source's genes. There are several where the source
        lists a gene's transcripts or proteins.
    routes
        How many rows each way of matching gave.
    """

    targets: _Targets
    routes: Counter[str]

    def has_shared_genes(self) -> bool:
        """Whether two rows are one gene of the source."""
        return len(set().union(*self.targets.values())) < sum(map(len, self.targets.values()))

    def pairs(self) -> list[tuple[int, int]]:
        """Each ``(position in the source, row)``."""
        return [(target, row) for row, targets in self.targets.items() for target in targets]


def match_rows(sets: GeneSets, ids: Sequence[str], others: Sequence[NameColumn] = ()) -> Match:
    """Match the rows that have these ids and other names.

    Routes are tried from the surest down. A name that fits two genes fits neither, and a guess
    (a synonym or another spelling) never takes a gene that a surer route has found.
    """
    index = cache(partial(_index, sets))
    columns = [NameColumn("id", "id", ids), *others]
    own_kinds = _kinds_for_own_ids(columns, index)
    targets: _Targets = {}
    routes: Counter[str] = Counter()
    taken: set[int] = set()
    for names, kind, spell in _routes(columns, sets):
        is_own = names.origin == "id"
        if is_own and kind not in own_kinds:
            continue
        is_guess = kind > _Kind.OTHER_ID or names.are_aliases or (spell is loose and is_own)
        if len(targets) == len(ids) or (is_guess and len(taken) == len(sets.genes)):
            continue
        found = _look_up(names, targets, index(kind, spell), spell)
        if spell is loose:
            found = _without_rivals(found, names.cells)
        if is_guess:
            found = {row: genes for row, genes in found.items() if taken.isdisjoint(genes)}
        targets |= found
        taken.update(*found.values())
        routes[_route_name(names, kind, spell)] += len(found)
    if 2 * (len(targets) - routes["another spelling"]) < min(len(ids), len(sets.genes)):
        _add_isoforms(Match(targets, routes), sets, ids)
    return Match(targets, +routes)


def _routes(
    columns: list[NameColumn], sets: GeneSets
) -> Iterator[tuple[NameColumn, _Kind, _Spelling]]:
    sure = [
        _Kind.ID,
        *[_Kind.SYMBOL] * bool(sets.synonyms),
        *[_Kind.OTHER_ID] * bool(sets.other_ids),
    ]
    unsure = [_Kind.FIRST_SYNONYM, _Kind.SYNONYM] if sets.synonyms else []
    columns = sorted(columns, key=lambda names: names.are_aliases)
    # Actb is the symbol ACTB before it is any other gene's synonym.
    for kinds in (sure, unsure):
        for spell in (str, loose):
            yield from ((names, kind, spell) for names in columns for kind in kinds)


def _route_name(names: NameColumn, kind: _Kind, spell: _Spelling) -> str:
    if spell is loose:
        return "another spelling"
    if names.origin != "id" or kind is _Kind.ID:
        return names.origin
    return "another id" if kind is _Kind.OTHER_ID else "symbol or synonym"


def _names(sets: GeneSets, kind: _Kind) -> Iterator[tuple[int, str]]:
    """The names of one kind, each with the position of its gene."""
    if kind is _Kind.ID:
        return enumerate(sets.genes)
    table = sets.other_ids if kind is _Kind.OTHER_ID else sets.synonyms
    parts = {
        _Kind.SYMBOL: slice(1),
        _Kind.FIRST_SYNONYM: slice(1, 2),
        _Kind.SYNONYM: slice(2, None),
    }
    part = parts.get(kind, slice(None))
    return ((p, name) for p, gene in enumerate(sets.genes) for name in table.get(gene, ())[part])


def _index(sets: GeneSets, kind: _Kind, spell: _Spelling) -> dict[str, int]:
    """The names of one kind, spelt this way, to the position of their gene."""
    index: dict[str, int] = {}
    for position, text in _names(sets, kind):
        # A FASTA file names a protein like sp|P60709|ACTB_HUMAN, and so do the tools that read it.
        for name in map(spell, (text, *split(text)) if spell is loose and "|" in text else (text,)):
            if index.setdefault(name, position) != position:
                index[name] = _AMBIGUOUS
    return index


def _look_up(
    names: NameColumn, done: _Targets, index: dict[str, int], spell: _Spelling
) -> _Targets:
    found: _Targets = {}
    for row, cell in enumerate(names.cells):
        if cell and row not in done:
            if (target := index.get(spell(cell))) is not None:
                found[row] = (target,)
            elif not cell.isalnum():
                found[row] = tuple({index[n] for n in map(spell, split(cell)) if n in index})
    several = any(len(genes) > 1 for genes in found.values()) and names.are_isoforms
    return {
        row: genes
        for row, genes in found.items()
        if genes and _AMBIGUOUS not in genes and (several or len(genes) == 1)
    }


def _without_rivals(found: _Targets, cells: Sequence[str]) -> _Targets:
    """Drop loose matches that fit two rows: of Actb and actb, neither is known to be ACTB."""
    cases = defaultdict(set)
    for row in found:
        cases[cells[row].casefold()].add(cells[row])
    return {row: genes for row, genes in found.items() if len(cases[cells[row].casefold()]) == 1}


def _kinds_for_own_ids(
    columns: list[NameColumn], index: Callable[[_Kind, _Spelling], dict[str, int]]
) -> list[_Kind]:
    """The kinds of name that the matrix's own ids may be.

    Numbers of probes, of Entrez and of other databases are equal by accident. So numbers are of
    the one kind that fits best, and of none if another column fits better.
    """
    if not all(map(str.isdigit, columns[0].cells)):
        return list(_Kind)
    own, *rest = (
        {kind: sum(map(index(kind, str).__contains__, names.cells)) for kind in _Kind}
        for names in columns
    )
    best = max(own, key=own.__getitem__)
    return [] if any(max(hits.values()) > own[best] for hits in rest) else [best]


def _add_isoforms(match: Match, sets: GeneSets, ids: Sequence[str]) -> None:
    """Match the ids of transcripts and proteins to the ids that they extend, on either side.

    Names such as NKX2-1 look like that by chance, so it must explain more than equal ids do.
    """
    theirs = [*_names(sets, _Kind.ID), *_names(sets, _Kind.OTHER_ID)]
    ours = [*enumerate(ids)]
    longer_rows = [*_extending(ours, theirs)]
    longer_genes = [(row, target) for target, row in _extending(theirs, ours)]
    found = defaultdict(set)
    for row, target in max(longer_rows, longer_genes, key=len):
        found[row].add(target)
    if len(found) > len(match.targets.keys() - found.keys()):
        match.routes["the gene of a transcript or protein"] += len(found.keys() - match.targets)
        for row, targets in found.items():
            match.targets[row] = tuple(targets.union(match.targets.get(row, ())))


def _extending(
    longer: Iterable[tuple[int, str]], shorter: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, int]]:
    """The position of each of `longer`, with that of the longest of `shorter` that it extends."""
    positions = {name.casefold(): position for position, name in shorter}
    for position, name in longer:
        stem = next((stem for stem in stems(name.casefold()) if stem in positions), None)
        if stem is not None and name.casefold() not in positions:
            yield position, positions[stem]
