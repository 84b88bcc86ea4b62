"""The scores of Jay et al. 2012: each module's best Jaccard, and what is built on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.model import Clustering, GeneSets
from coexa.scoring.sets import as_lists, incidence, scratch, sizes

BINS = {"small": (3, 10), "medium": (11, 100), "large": (101, 1000)}
_TOP_SCORES = 5
PROMINENT = 0.25


def in_bin(module_sizes: Array, name: str) -> Array:
    """Which modules belong to a size bin."""
    least, most = BINS[name]
    return (module_sizes >= least) & (module_sizes <= most)


class Matches(NamedTuple):
    """How modules match terms. Terms are numbered through all sources in turn.

    Attributes
    ----------
    best, best_term
        Each module's highest Jaccard and its term; 0 and −1 where no term shares two genes.
    best_of_term
        Each term's highest Jaccard with a module of any size bin.
    """

    best: Array
    best_term: Array
    best_of_term: Array


class Matcher:
    """Matches clusterings against sources of annotation, restricted to the measured genes."""

    def __init__(self, sources: Sequence[GeneSets], n_measured: int) -> None:
        self._sources = []
        for source in sources:
            by_id = np.argsort(np.array(source.terms, str), kind="stable")  # the order of ties
            terms = incidence(source, n_measured)[by_id]
            terms.resize(len(source), len(source.genes))
            self._sources.append((by_id, as_lists(terms.T.tocsr()), sizes(terms)))

    def match(self, modules: Clustering) -> Matches:
        """Each source sees a module without the genes that it does not know; the best wins."""
        binned = np.any([in_bin(modules.sizes, name) for name in BINS], axis=0)
        best, best_term = np.zeros(len(modules)), np.full(len(modules), -1)
        best_of_term = np.empty(0)
        for by_id, index, term_sizes in self._sources:
            found = _match_source(modules, binned, index, term_sizes)
            better = found.best > best
            best[better] = found.best[better]
            best_term[better] = len(best_of_term) + by_id[found.best_term[better]]
            best_of_term = np.append(best_of_term, found.best_of_term[np.argsort(by_id)])
        return Matches(best, best_term, best_of_term)


def _match_source(
    modules: Clustering, binned: Array, index: tuple[Array, Array], term_sizes: Array
) -> Matches:
    from coexa._kernels.overlap import best_matches

    best, best_term = np.zeros(len(modules)), np.full(len(modules), -1, np.int32)

    def match(block: slice) -> Array:
        lists = modules.offsets[block.start :], modules.members
        outputs = best[block], best_term[block], np.zeros(len(term_sizes))
        best_matches(*lists, *index, term_sizes, binned[block], *scratch(len(term_sizes)), *outputs)
        return outputs[-1]

    parts = parallel_map(match, blocks(len(modules), 4096))
    return Matches(best, best_term, np.max([np.zeros(len(term_sizes)), *parts], axis=0))


def at5(scores: Array, divide_by_five: bool = False) -> float:
    """The mean of the five best scores, or of as many as there are; NaN for none."""
    top = np.sort(scores)[-_TOP_SCORES:]
    return float(top.sum() / (_TOP_SCORES if divide_by_five else len(top))) if len(top) else np.nan


def quartiles(scores: Array) -> Array:
    """Each score's quartile, 1 being best. Ties share the better rank, and NaN is left out."""
    better = (scores[None, :] > scores[:, None]).sum(axis=1)
    return np.where(np.isnan(scores), np.nan, 4 * better // max(np.isfinite(scores).sum(), 1) + 1)
