"""Collect sets of genes, whatever format lists them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress, count

import numpy as np

from coexa._arrays import Array, offsets_of
from coexa.model import GeneSets
from coexa.model.relations import members_of, relation, with_members


def collect(
    rows: Iterable[tuple[str, Iterable[str]]], descriptions: Mapping[str, str] | None = None
) -> GeneSets:
    """Sets from ``(term, genes)``, in order of first mention. A repeated term gains the genes.

    `descriptions` is consulted after the last row, so whatever yields the rows may fill it.
    """
    cells: dict[str, int] = defaultdict(count().__next__)
    names, entries = [], [np.empty(0, np.int32)]
    for term, genes in rows:
        names.append(term)
        entries.append(np.fromiter(map(cells.__getitem__, genes), np.int32))
    offsets = offsets_of([len(row) for row in entries[1:]])
    listed = GeneSets("gene sets", tuple(names), (), tuple(cells), offsets, np.concatenate(entries))
    # Each distinct cell is tidied once, not once per mention.
    terms, ids = _distinct(names), _distinct(filter(None, map(str.strip, cells)))
    term_of = relation(
        [(terms[term], row) for row, term in enumerate(names)], len(terms), len(names)
    )
    pairs = [(column, ids[cell.strip()]) for column, cell in enumerate(cells) if cell.strip()]
    named = tuple((descriptions or {}).get(term) or term for term in terms)
    return with_members(
        replace(listed, terms=tuple(terms), descriptions=named, genes=tuple(ids)),
        term_of @ members_of(listed) @ relation(pairs, len(cells), len(ids)),
    )


def subset(sets: GeneSets, kept: Array) -> GeneSets:
    """The terms that a mask keeps, over only their own genes."""
    members = members_of(sets)[np.flatnonzero(kept)]
    used = np.unique(members.indices)
    part = replace(
        sets,
        terms=tuple(compress(sets.terms, kept)),
        descriptions=tuple(compress(sets.descriptions, kept)),
        genes=tuple(sets.genes[gene] for gene in used),
    )
    return with_members(part, members[:, used])


def _distinct(names: Iterable[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(dict.fromkeys(names))}
