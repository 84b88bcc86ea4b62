"""From the ranked candidates to distinct modules, at a false discovery rate."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods.stable.ensemble import Candidate, Ensemble
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.runs import Runs

_CLASS_EDGES = 10, 50
_FOLLOW_P = 0.01
NESTED = 0.85
"""A module with this share of its genes in a larger one must stand out from it."""


def _size_class(size: int) -> int:
    return bisect_right(_CLASS_EDGES, size)


def best_first(sizes: Array, scores: Array) -> Array:
    """The order of modules: the best of each class of size, then the second best, and so on."""
    places, taken = np.empty(len(scores), int), Counter[int]()
    for module in np.argsort(-scores, kind="stable"):
        size_class = _size_class(sizes[module])
        places[module] = taken[size_class] = taken[size_class] + 1
    return np.lexsort((-scores, places))


class Selection:
    """Goes down the candidates, and keeps each one that adds something.

    Attributes
    ----------
    modules
        Those kept, in the order of their candidates.
    max_p
        The p-value that each of their tests met.
    chance_finds
        How many nodes would pass a test in permuted data, per module kept and per unit of p. The
        nodes that do pass are no divisor: they repeat each true module hundreds of times.
    """

    def __init__(
        self, ensemble: Ensemble, profiles: Profiles, fdr: float, min_size: int, most: int
    ) -> None:
        self._ensemble, self._profiles = ensemble, profiles
        self._min_size = min_size
        tests, expected = max(1, ensemble.count_nodes(min_size)), most
        self._candidates = ensemble.candidates(min_size, fdr * most / tests)
        while True:
            self.max_p = fdr * expected / tests
            self.modules = self.extend([], most)
            if not 0 < len(self.modules) < expected:
                break
            expected = max(1, int(0.8 * len(self.modules)))  # aiming low saves passes
        self.chance_finds = tests / max(1, len(self.modules))

    def extend(
        self,
        modules: Iterable[Candidate],
        most: int,
        wanted: Callable[[Array], bool] = lambda _: True,
    ) -> list[Candidate]:
        """The modules, and then further ones whose genes are `wanted`, up to `most` in all."""
        kept = _Kept(len(self._profiles.rows), self.max_p)
        for module in modules:
            kept.add(module)

        def adds(new: Candidate) -> bool:
            return new.p <= self.max_p and wanted(new.genes) and kept.admits(new)

        # Small sets score highest, so each class of size first gets an equal share of the places.
        untried = self._candidates
        for quota in (most / (len(_CLASS_EDGES) + 1), most):
            waiting, untried = untried, []
            for candidate in waiting:
                checkpoint()
                if len(kept.modules) >= most:
                    break
                if kept.per_class[_size_class(candidate.size)] >= quota:
                    untried.append(candidate)
                elif adds(candidate) and self._profiles.is_one(candidate.genes):
                    if adds(module := self._polished(candidate)):
                        kept.add(module)
        return kept.modules

    def _polished(self, candidate: Candidate) -> Candidate:
        genes = self._without_hangers_on(candidate._replace(genes=self._completed(candidate)))
        return candidate._replace(genes=self._profiles.without_stragglers(genes, self._min_size))

    def _completed(self, candidate: Candidate) -> Array:
        """All the genes that follow it, if it is a mere fragment of those and they score better."""
        whole = self._profiles.with_followers(candidate.genes)
        if candidate.stands_out(whole, self.max_p):
            return candidate.genes
        own_score, whole_score = self._ensemble.score(Runs.of([candidate.genes, whole]))
        return whole if whole_score > own_score else candidate.genes

    def _without_hangers_on(self, candidate: Candidate) -> Array:
        """Members that fit no better than chance stay if, together, they follow when held out."""
        close = self._profiles.fits(candidate.genes) >= self._profiles.chance
        core, loose = candidate.genes[close], candidate.genes[~close]
        if min(len(core), len(loose)) < self._min_size:
            return candidate.genes
        return candidate.genes if candidate.held_out.follow(loose, core) <= _FOLLOW_P else core


class _Kept:
    """The modules so far, indexed by gene."""

    def __init__(self, n_genes: int, max_p: float) -> None:
        self.modules: list[Candidate] = []
        self.per_class = Counter[int]()
        self._holders: list[list[int]] = [[] for _ in range(n_genes)]
        self._sizes, self._max_p = np.empty(0, int), max_p

    def add(self, module: Candidate) -> None:
        for gene in module.genes.tolist():
            self._holders[gene].append(len(self.modules))
        self.modules.append(module)
        self.per_class[_size_class(module.size)] += 1
        self._sizes = np.append(self._sizes, module.size)

    def admits(self, new: Candidate) -> bool:
        """Whether it is no near-copy, and differs from its nearest modules outside and inside."""
        holders = chain.from_iterable(map(self._holders.__getitem__, new.genes.tolist()))
        shared, size = np.bincount(np.fromiter(holders, int), minlength=len(self._sizes)), new.size
        if (3 * shared > size + self._sizes).any():  # a Jaccard over one half
            return False
        nested = np.flatnonzero(shared >= NESTED * np.minimum(size, self._sizes))
        by_size = [self.modules[m] for m in nested[np.argsort(self._sizes[nested], kind="stable")]]
        outer, inner = [m for m in by_size if m.size > size], [m for m in by_size if m.size < size]
        return (not outer or new.stands_out(outer[0].genes, self._max_p)) and (
            not inner or inner[-1].stands_out(new.genes, self._max_p)
        )
