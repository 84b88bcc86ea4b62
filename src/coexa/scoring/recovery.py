"""Recovery: how many known gene sets some modules match, and how closely.

Modules and terms are paired one to one, best Jaccard first, and the pairs' Jaccards are added up.
Only the first 300 modules count, near-copies count once, and a pair must be significant after
Bonferroni, so neither many modules nor overlapping ones inflate it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coexa._arrays import Array
from coexa.model import Clustering, GeneSets
from coexa.scoring.sets import (
    Overlaps,
    Terms,
    annotated,
    incidence,
    similar_pairs,
    sizes,
    without_near_copies,
)

MAX_MODULES = 300
MIN_OVERLAP = 3
TERM_SIZES = (5, 500)


class Recovery:
    """Scores clusterings against sources whose genes, all of the input's, are the background.

    The terms are split in two halves, with related terms on one side, so that a setting can be
    chosen on one half and scored on the other.
    """

    def __init__(self, sources: Sequence[GeneSets]) -> None:
        self._n_genes = len(sources[0].genes)
        name_rank = np.argsort(np.argsort(np.array(sources[0].genes)))
        whole = [incidence(source, self._n_genes) for source in sources]
        counted = [_counted_terms(terms, name_rank) for terms in whole]
        backgrounds = [annotated(terms) for terms in whole]
        self._sources = [
            Terms(b, terms[:, b]) for b, terms in zip(backgrounds, counted, strict=True)
        ]
        sides = _sides(sparse.vstack(counted, format="csr"))
        self._sides = np.split(sides, np.cumsum([len(terms) for terms in self._sources])[:-1])

    @property
    def n_terms(self) -> int:
        """How many terms count."""
        return sum(map(len, self._sources))

    def by_half(self, clustering: Clustering) -> Array:
        """The recovery within each half of the terms; their sum is the recovery."""
        modules = without_near_copies(
            incidence(clustering, self._n_genes), MIN_OVERLAP, MAX_MODULES
        )
        halves = np.zeros(2)
        for terms, sides in zip(self._sources, self._sides, strict=True):
            distinct = without_near_copies(modules[:, terms.background], MIN_OVERLAP)
            pairs = terms.overlaps(distinct, MIN_OVERLAP)
            pairs = _one_to_one(pairs.take(pairs.p < 0.05 / max(distinct.shape[0] * len(terms), 1)))
            halves += np.bincount(sides[pairs.term], pairs.jaccard, minlength=2)
        return halves


def _counted_terms(terms: sparse.csr_array, name_rank: Array) -> sparse.csr_array:
    """Terms of a useful size, less near-copies of a smaller one; genes' names break ties."""
    terms = terms[np.flatnonzero((sizes(terms) >= TERM_SIZES[0]) & (sizes(terms) <= TERM_SIZES[1]))]
    ranks = np.split(name_rank[terms.indices], terms.indptr[1:])[:-1]
    keys = [(len(genes), np.sort(genes).astype(">u4").tobytes()) for genes in ranks]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    return without_near_copies(terms[order], MIN_OVERLAP)


def _one_to_one(pairs: Overlaps) -> Overlaps:
    modules, terms = pairs.module.tolist(), pairs.term.tolist()
    chosen, used_modules, used_terms = [], set(), set()
    for pair in np.argsort(-pairs.jaccard, kind="stable").tolist():
        if modules[pair] not in used_modules and terms[pair] not in used_terms:
            chosen.append(pair)
            used_modules.add(modules[pair])
            used_terms.add(terms[pair])
    return pairs.take(np.array(chosen, np.intp))


def _sides(terms: sparse.csr_array) -> Array:
    """Each term's half, 0 or 1. Families stay whole, and go, largest first, to the smaller half."""
    family = _families(terms)
    counts = np.bincount(family)
    side, load = np.zeros(len(counts), np.intp), [0, 0]
    for member in np.argsort(-counts, kind="stable"):
        side[member] = lighter = int(load[1] < load[0])
        load[lighter] += counts[member]
    return side[family]


def _families(terms: sparse.csr_array) -> Array:
    """Link terms at the lowest Jaccard that leaves no family with over a third of them."""
    count, thresholds = terms.shape[0], np.linspace(0.1, 0.5, 9)
    rows, columns, jaccard = similar_pairs(terms, thresholds[0])
    for threshold in thresholds:
        linked = jaccard >= threshold
        rows, columns, jaccard = rows[linked], columns[linked], jaccard[linked]
        links = sparse.coo_array((jaccard, (rows, columns)), shape=(count, count))
        family = connected_components(links, directed=False)[1]
        if 3 * np.bincount(family).max(initial=0) <= count:
            break
    return family
