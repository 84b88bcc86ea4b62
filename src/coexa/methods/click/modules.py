"""Turn cores into modules, by adopting genes and merging."""

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods._similarity_range import bands


class Modules:
    """Disjoint modules, and every gene's total similarity to each.

    A gene joins a module, and two modules merge, at a mean similarity of at least `threshold`.
    """

    def __init__(self, similarity: Array, absent: float, threshold: float) -> None:
        self._similarity, self._absent, self._threshold = similarity, absent, threshold
        self.labels = np.full(len(similarity), -1)
        self._totals: list[Array] = []

    def __len__(self) -> int:
        return len(self._totals)

    def open(self, core: Array) -> None:
        """Make a new module of these genes."""
        self._totals.append(np.zeros(len(self.labels)))
        self._join(core, len(self) - 1)

    def adopt(self) -> None:
        """Let all unassigned genes at once join their most similar module, if close enough."""
        free = np.flatnonzero(self.labels < 0)
        best, chosen = np.full(len(free), -np.inf), np.full(len(free), -1)
        for module, size in enumerate(self._sizes()):
            means = self._totals[module][free] / size
            better = (means > best) & (means >= self._threshold)
            best[better], chosen[better] = means[better], module
        for module in np.unique(chosen[chosen >= 0]):
            self._join(free[chosen == module], module)

    def merge(self) -> None:
        """Merge the two most similar modules, for as long as they are close enough."""
        count, sizes = len(self), self._sizes()
        if count < 2:
            return
        between = np.array([np.bincount(self.labels + 1, totals)[1:] for totals in self._totals])
        means = between / np.outer(sizes, sizes)
        np.fill_diagonal(means, -np.inf)
        into = np.arange(count)
        for _ in range(count - 1):
            checkpoint()
            kept, gone = sorted(np.unravel_index(means.argmax(), means.shape))
            if means.max() < self._threshold:
                break
            pair = [kept, gone]
            means[kept] = means[:, kept] = np.average(means[pair], axis=0, weights=sizes[pair])
            means[gone] = means[:, gone] = -np.inf
            sizes[kept] += sizes[gone]
            self._totals[kept] += self._totals[gone]
            into[into == gone] = kept
        survivors, renumbered = np.unique(into, return_inverse=True)
        self._totals = [self._totals[module] for module in survivors]
        self.labels = np.append(renumbered, -1)[self.labels]

    def _sizes(self) -> Array:
        return np.bincount(self.labels + 1)[1:]

    def _join(self, genes: Array, module: int) -> None:
        self.labels[genes] = module
        for part in bands(len(genes), len(self.labels)):
            checkpoint()
            rows = np.maximum(self._similarity[genes[part]], self._absent)
            self._totals[module] += rows.sum(axis=0, dtype=np.float64)
