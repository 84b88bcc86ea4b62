"""From the ranked candidates to distinct modules, at a false discovery rate."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods.stable.ensemble import Candidate, Ensemble
from coexa.methods.stable.profiles import FEW, Profiles
from coexa.methods.stable.runs import Runs
from coexa.methods.stable.sizes import CLASSES, size_class

NESTED = 0.85
"""A module with this share of its genes in a larger one lies inside it."""

_FOLLOW_P = 0.01


class Selection:
    """Goes down the candidates, and keeps each one that adds something.

    Attributes
    ----------
    modules
        Those kept, `most` at most.
    max_p
        The p-value that each of their tests met.
    fdr_per_p
        Permuted data would pass p of all the nodes. This sets that against the modules kept, and
        not against the nodes passed, which repeat each true module hundreds of times.
    """

    def __init__(
        self, ensemble: Ensemble, profiles: Profiles, fdr: float, min_size: int, most: int
    ) -> None:
        self.ensemble, self.profiles, self.min_size = ensemble, profiles, min_size
        tests, expected = max(1, ensemble.count_nodes(min_size)), most
        self._candidates = ensemble.candidates(min_size, fdr * most / tests)
        while True:
            self.max_p = fdr * expected / tests
            self.modules = self.extend([], most)
            if not 0 < len(self.modules) < expected:
                break
            expected = max(1, int(0.8 * len(self.modules)))  # aiming low saves passes
        self.fdr_per_p = tests / max(1, len(self.modules))

    def extend(
        self,
        modules: Iterable[Candidate],
        most: int,
        wanted: Callable[[Array], bool] = lambda _: True,
    ) -> list[Candidate]:
        """The modules, and then further ones whose genes are `wanted`, up to `most` in all."""
        kept = _Kept(len(self.profiles.rows), self.max_p)
        for module in modules:
            kept.add(module)

        def adds(new: Candidate) -> bool:
            eligible = new.size >= self.min_size and new.p <= self.max_p
            return eligible and wanted(new.genes) and kept.admits(new)

        untried = self._candidates
        for quota in (most / CLASSES, most):  # an equal share first, and then what is left over
            waiting, untried = untried, []
            for candidate in waiting:
                checkpoint()
                if len(kept.modules) >= most:
                    break
                if kept.per_class[size_class(candidate.size)] >= quota:
                    untried.append(candidate)
                elif (
                    adds(candidate)
                    and self.profiles.is_one(candidate.genes)
                    and adds(module := self._polished(candidate))
                ):
                    kept.add(module)
        return kept.modules

    def _polished(self, candidate: Candidate) -> Candidate:
        genes = self._without_hangers_on(candidate._replace(genes=self._completed(candidate)))
        return candidate._replace(genes=self.profiles.without_stragglers(genes))

    def _completed(self, candidate: Candidate) -> Array:
        """All the genes that follow it, if it is a mere fragment of those and they score better."""
        whole = self.profiles.with_followers(candidate.genes)
        if candidate.stands_out(whole, self.max_p):
            return candidate.genes
        own_score, whole_score = self.ensemble.score(Runs.of([candidate.genes, whole]))
        return whole if whole_score > own_score else candidate.genes

    def _without_hangers_on(self, candidate: Candidate) -> Array:
        """Members that fit no better than chance stay if, together, they follow when held out."""
        close = self.profiles.fits(candidate.genes) >= self.profiles.chance
        core, loose = candidate.genes[close], candidate.genes[~close]
        if min(len(core), len(loose)) < FEW:
            return candidate.genes
        p = np.median([witness.held_out.follow(loose, core) for witness in candidate.witnesses])
        return candidate.genes if p <= _FOLLOW_P else core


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
        self.per_class[size_class(module.size)] += 1
        self._sizes = np.append(self._sizes, module.size)

    def admits(self, new: Candidate) -> bool:
        """Whether it is no near-copy, and differs from all around it and the largest inside it."""
        holders = chain.from_iterable(map(self._holders.__getitem__, new.genes.tolist()))
        shared, size = np.bincount(np.fromiter(holders, int), minlength=len(self._sizes)), new.size
        if (3 * shared > size + self._sizes).any():  # a Jaccard over one half
            return False
        nested = np.flatnonzero(shared >= NESTED * np.minimum(size, self._sizes))
        outer = [self.modules[m] for m in nested if self._sizes[m] > size]
        inner = [self.modules[m] for m in nested if self._sizes[m] < size]
        return all(new.stands_out(old.genes, self._max_p) for old in outer) and (
            not inner or max(inner, key=lambda old: old.size).stands_out(new.genes, self._max_p)
        )
