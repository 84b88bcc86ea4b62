"""Find CLICK's cores (the paper's "kernels"): gene sets whose minimum cut weighs over zero."""

from collections.abc import Iterator

import numpy as np

from coexa._arrays import Array
from coexa._kernels.click import peel, spread, weigh
from coexa.methods._budget import Budget
from coexa.methods._similarity_range import bands
from coexa.methods.click.cuts import minimum_cut
from coexa.methods.click.mixture import Mixture


class CoreSearch:
    """The recursion over the graph that a mixture makes of a similarity."""

    def __init__(self, similarity: Array, mixture: Mixture, min_size: int, budget: Budget) -> None:
        self._similarity, self._min_size, self._budget = similarity, min_size, budget
        self._curve, self._threshold = mixture.curve(), mixture.threshold()
        self._large_set = np.empty(0, np.uint32), np.empty(0)

    def cores(self, genes: Array) -> Iterator[Array]:
        """The cores among ascending uint32 `genes`."""
        pending = [genes]
        while pending:
            for component in self._components(pending.pop()):
                core = self._peeled(component)
                if len(core) < len(component):
                    pending.append(core)
                    continue
                weights = self._weights(core, core)
                side = minimum_cut(np.maximum(weights, 0, out=weights), self._budget)
                if self._totals(core[side], core[~side]).sum() > 0:
                    yield core
                else:
                    pending += [core[side], core[~side]]

    def _components(self, genes: Array) -> list[Array]:
        """The components of the graph of positive weights, but for those that are too small."""
        genes, opens, reached = genes.copy(), np.zeros(len(genes), bool), 0
        for part in self._budget.bands(len(genes), len(genes)):
            state = genes, opens, reached, part.start, part.stop
            reached = spread(self._similarity, self._threshold, *state)
        starts = np.flatnonzero(opens)
        sizes = np.diff(starts, append=len(genes))
        large = np.flatnonzero(sizes >= self._min_size)
        return [np.sort(genes[starts[i] : starts[i] + sizes[i]]) for i in large]

    def _peeled(self, genes: Array) -> Array:
        totals, genes = self._totals_within(genes).copy(), genes.copy()
        for part in self._budget.bands(len(genes), len(genes)):
            before, steps = len(genes), part.stop - part.start
            count = peel(self._similarity, self._curve, genes, totals, steps)
            genes, totals = genes[:count], totals[:count]
            if count > before - steps:
                break
        return genes

    def _totals_within(self, genes: Array) -> Array:
        """Each gene's total weight to the others.

        Each search meets the last one's giant component less a few genes, so its totals are kept.
        """
        earlier, totals = self._large_set
        if 2 * len(genes) <= len(earlier):
            return self._totals(genes, genes)
        kept = np.isin(earlier, genes)
        if np.count_nonzero(kept) == len(genes):
            totals = totals[kept] - self._totals(genes, earlier[~kept])
        else:
            totals = self._totals(genes, genes)
        self._large_set = genes, totals
        return totals

    def _weights(self, rows: Array, columns: Array) -> Array:
        weights = np.empty((len(rows), len(columns)), np.float32)
        for part in self._budget.bands(*weights.shape):
            weigh(self._similarity, self._curve, rows[part], columns, weights[part])
        return weights

    def _totals(self, rows: Array, columns: Array) -> Array:
        """Each row's total weight to the columns."""
        parts = bands(len(rows), len(columns))
        return np.concatenate(
            [self._weights(rows[part], columns).sum(axis=1, dtype=np.float64) for part in parts]
        )
