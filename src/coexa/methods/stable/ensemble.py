"""Forests on many subsamples, whose nodes are the candidate modules."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.methods.stable.forest import Forest
from coexa.methods.stable.held_out import HeldOut
from coexa.methods.stable.links import flatten, link
from coexa.methods.stable.runs import Runs

MIN_SAMPLES = 5
"""Three samples to correlate, and two to hold out."""

_HELD_OUT = 0.3
_POWERS, _OVERALL_POWER = (0.75, 1.25), 1
_MIN_CORRELATION, _MIN_STABILITY = 0.15, 0.3


class Candidate(NamedTuple):
    """A set of genes, its p-value in the samples that did not build it, and those samples."""

    genes: Array
    p: float
    held_out: HeldOut

    @property
    def size(self) -> int:
        """The number of its genes."""
        return len(self.genes)

    def stands_out(self, among: Array, max_p: float) -> bool:
        """Whether it is more than an arbitrary part of those genes."""
        return self.held_out.stands_out(self.genes, among) <= max_p


class Ensemble:
    """The forests, and the measures that rank sets of genes by them.

    Parameters
    ----------
    rows
        The genes as complete unit rows, float32.
    values
        The same genes with their gaps, for the tests.
    """

    def __init__(
        self, rows: Array, values: Array, subsamples: int, rng: np.random.Generator
    ) -> None:
        count = rows.shape[1]
        orders = [rng.permutation(count) for _ in range(subsamples)]

        def grow(index: int) -> tuple[Forest, HeldOut]:
            held, used = np.split(orders[index], [max(2, round(_HELD_OUT * count))])
            points = flatten(rows[:, used], _POWERS[index % len(_POWERS)])
            return Forest.grow(link(points)), HeldOut(values[:, held])

        self._grown = parallel_map(grow, range(subsamples))
        self._links = link(flatten(rows, _OVERALL_POWER), exponent=2)

    def stability(self, sets: Runs) -> Array:
        """Each set's best Jaccard with a node, averaged over the forests."""
        return np.mean([forest.matches(sets) for forest, _ in self._grown], axis=0)

    def isolation(self, sets: Runs) -> Array:
        """The share of each set's link weight, over all the samples, that stays inside it."""
        return self._links.isolation(sets)

    def score(self, sets: Runs) -> Array:
        """Stability × isolation."""
        return self.stability(sets) * self.isolation(sets)

    def count_nodes(self, min_size: int) -> int:
        """How many sets are put to the test."""
        return sum(len(forest.nodes(min_size)) for forest, _ in self._grown)

    def candidates(self, min_size: int, max_p: float) -> list[Candidate]:
        """The nodes that recur, and hold together in their held-out samples; best first."""

        def sift(grown: tuple[Forest, HeldOut]) -> list[tuple[float, Candidate]]:
            forest, held_out = grown
            nodes = forest.nodes(min_size)
            correlations, p = held_out.concordance(nodes)
            together = (p <= max_p) & (correlations >= _MIN_CORRELATION)
            nodes, p = nodes.where(together), p[together]
            stability = self.stability(nodes)
            scores = stability * self.isolation(nodes)
            return [
                (scores[node], Candidate(genes, p[node], held_out))
                for node, genes in enumerate(nodes)
                if stability[node] >= _MIN_STABILITY
            ]

        scored = [pair for pairs in parallel_map(sift, self._grown) for pair in pairs]
        return [candidate for _, candidate in sorted(scored, key=lambda pair: -pair[0])]
