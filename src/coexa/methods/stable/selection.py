"""From the ranked candidates to distinct modules, at a false discovery rate."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods.stable.ensemble import Candidate, Ensemble
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.runs import Runs

_NESTED = 2 / 3


class _Kept:
    """The modules so far, indexed by gene."""

    def __init__(self, n_genes: int) -> None:
        self.modules: list[Candidate] = []
        self._holders: list[list[int]] = [[] for _ in range(n_genes)]

    def add(self, module: Candidate) -> None:
        for gene in module.genes.tolist():
            self._holders[gene].append(len(self.modules))
        self.modules.append(module)

    def admits(self, new: Candidate, max_p: float) -> bool:
        """Whether it is no near-copy, and differs from its nearest modules outside and inside."""
        size, outer, inner = len(new.genes), [], []
        holders = chain.from_iterable(map(self._holders.__getitem__, new.genes.tolist()))
        for index, shared in Counter(holders).items():
            old = self.modules[index]
            if 3 * shared > size + len(old.genes):  # a Jaccard over one half
                return False
            if shared >= _NESTED * min(size, len(old.genes)):
                (outer if len(old.genes) > size else inner).append(old)
        pairs = [(new, min(outer, key=size_of))] if outer else []
        pairs += [(max(inner, key=size_of), new)] if inner else []
        return all(stands_out(child, parent.genes, max_p) for child, parent in pairs)


def size_of(module: Candidate) -> int:
    """The number of its genes."""
    return len(module.genes)


def stands_out(module: Candidate, among: Array, max_p: float) -> bool:
    """Whether a module is more than an arbitrary part of these genes, in its held-out samples."""
    return module.held_out.stands_out(module.genes, among) <= max_p


@dataclass(frozen=True)
class Selection:
    """Goes down the candidates, and keeps each one that adds something."""

    ensemble: Ensemble
    profiles: Profiles
    min_size: int

    def at_rate(self, fdr: float, tests: int, most: int) -> tuple[list[Candidate], float]:
        """At most `most` modules, and the p-value that they all met.

        Of the `tests`, permuted data would pass ``tests × p``. That is set against the modules
        kept, not the nodes passed: those repeat each true module hundreds of times.
        """
        candidates = self.ensemble.candidates(self.min_size, fdr * most / tests)
        expected = most
        while True:
            max_p = fdr * expected / tests
            modules = self._keep([c for c in candidates if c.p <= max_p], max_p, most)
            if not 0 < len(modules) < expected:
                return modules, max_p
            expected = max(1, int(0.8 * len(modules)))  # aiming low saves passes

    def _keep(self, candidates: list[Candidate], max_p: float, most: int) -> list[Candidate]:
        kept = _Kept(len(self.profiles.rows))
        for candidate in candidates:
            checkpoint()
            if len(kept.modules) == most:
                break
            if kept.admits(candidate, max_p) and self.profiles.is_one(candidate.genes):
                module = self._polished(candidate, max_p)
                if kept.admits(module, max_p):
                    kept.add(module)
        return kept.modules

    def _polished(self, candidate: Candidate, max_p: float) -> Candidate:
        """Complete a mere fragment of a better module, and shed any stragglers."""
        genes, whole = candidate.genes, self.profiles.with_followers(candidate.genes)
        if not stands_out(candidate, whole, max_p):
            own_score, whole_score = self.ensemble.score(Runs.of([genes, whole]))
            genes = whole if whole_score > own_score else genes
        return candidate._replace(genes=self.profiles.without_stragglers(genes, self.min_size))
