"""The modules chosen so far, and whether another would add anything to them."""

from collections import Counter

import numpy as np

from coexa.methods.stable.candidate import Candidate
from coexa.methods.stable.sizes import size_class

NESTED = 0.85
"""A module with this share of its genes in a larger one lies inside it."""


class Kept:
    """Modules, indexed by gene.

    Parameters
    ----------
    rivals
        For each candidate that was refused, the module that it repeats. It is added to here, and
        may come from an earlier selection, whose `max_p` was no less.
    """

    def __init__(self, n_genes: int, max_p: float, rivals: dict[Candidate, Candidate]) -> None:
        self.modules: list[Candidate] = []
        self.per_class = Counter[int]()
        self._max_p, self._rivals, self._known = max_p, rivals, set[Candidate]()
        self._holders = np.zeros((n_genes, 1), np.intp)  # numbered from 1; a row always ends in 0

    def add(self, module: Candidate) -> None:
        """Keep a module."""
        self.modules.append(module)
        self._known.add(module)
        self.per_class[size_class(module.size)] += 1
        free = self._holders[module.genes].argmin(axis=1)
        self._holders[module.genes, free] = len(self.modules)
        if free.max() == self._holders.shape[1] - 1:
            self._holders = np.pad(self._holders, [(0, 0), (0, 1)])

    def admits(self, new: Candidate) -> bool:
        """Whether it is no near-copy, and differs from all around it and the largest inside it."""
        if self._rivals.get(new) in self._known:
            return False
        counts = np.bincount(self._holders.take(new.genes, axis=0).ravel())[1:]
        outer, inner = list[Candidate](), list[Candidate]()
        for module in counts.nonzero()[0].tolist():
            old, shared = self.modules[module], int(counts[module])
            if 3 * shared > new.size + old.size:  # a Jaccard over one half
                return self._refuse(new, old)
            if shared >= NESTED * min(new.size, old.size):
                (outer if old.size > new.size else inner).append(old)
        for old in outer:
            if not new.stands_out(old, self._max_p):
                return self._refuse(new, old)
        return not inner or max(inner, key=lambda old: old.size).stands_out(new, self._max_p)

    def _refuse(self, new: Candidate, rival: Candidate) -> bool:
        self._rivals[new] = rival
        return False
