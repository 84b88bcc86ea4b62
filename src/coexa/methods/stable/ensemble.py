"""Forests on many subsamples, whose nodes are the candidate modules."""

from collections import defaultdict
from itertools import chain

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.methods.stable.candidate import Candidate, Witness
from coexa.methods.stable.forest import Forest
from coexa.methods.stable.held_out import HeldOut
from coexa.methods.stable.links import flatten, link
from coexa.methods.stable.runs import Runs
from coexa.model import Design

MIN_SAMPLES = 5
"""Three samples to correlate, and two to hold out."""

_HELD_OUT = 0.3
_POWERS, _OVERALL_POWER = (0.75, 1.25), 1
_PREFERENCE = 1.5

_MIN_CORRELATION, _MIN_STABILITY = 0.15, 0.3
"""Below these a large set is still significant, as any genes are that share a slight trend."""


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
        self, rows: Array, values: Array, design: Design, subsamples: int, rng: np.random.Generator
    ) -> None:
        splits = [design.split(rng, _HELD_OUT) for _ in range(subsamples)]

        def grow(index: int) -> tuple[Forest, HeldOut]:
            split = splits[index]
            points = flatten(split.training(rows), _POWERS[index % len(_POWERS)])
            return Forest.grow(link(points)), HeldOut(split.evidence(values))

        self._grown = parallel_map(grow, range(subsamples))
        links = link(flatten(rows, _OVERALL_POWER))
        # Squaring leaves isolation to the strongest links, the ones that say most about function.
        self._overall, self._links = Forest.grow(links), links._replace(weights=links.weights**2)

    def stability(self, sets: Runs) -> Array:
        """Each set's best Jaccard with a node, averaged over the forests."""
        return np.mean([forest.matches(sets)[0] for forest, _ in self._grown], axis=0)

    def isolation(self, sets: Runs) -> Array:
        """The share of each set's link weight, over all the samples, that stays inside it."""
        return self._links.isolation(sets)

    def score(self, sets: Runs) -> Array:
        """Stability × isolation."""
        return self.stability(sets) * self.isolation(sets)

    def agreement(self, sets: Runs) -> Array:
        """Each set's best Jaccard with a node of the forest of all the samples."""
        return self._overall.matches(sets)[0]

    def count_nodes(self, min_size: int) -> int:
        """How many sets are put to the test."""
        return sum(len(forest.nodes(min_size)) for forest, _ in self._grown)

    def candidates(self, min_size: int, max_p: float) -> list[Candidate]:
        """The nodes that recur, and hold together in their held-out samples; best first.

        Each also vouches for its near-copy in the forest of all the samples. Those are preferred,
        since no seed changes them.
        """

        def sift(grown: tuple[Forest, HeldOut]) -> list[tuple[float, Candidate]]:
            forest, held_out = grown
            nodes = forest.nodes(min_size)
            correlations, p = held_out.concordance(nodes)
            together = (p <= max_p) & (correlations >= _MIN_CORRELATION)
            nodes, p = nodes.where(together), p[together]
            stability = self.stability(nodes)
            scores = stability * self.isolation(nodes)
            return [
                (scores[node], Candidate(genes, (Witness(genes, held_out, p[node]),)))
                for node, genes in enumerate(nodes)
                if stability[node] >= _MIN_STABILITY
            ]

        by_forest = [pairs for pairs in parallel_map(sift, self._grown) if pairs]
        copies = self._vouched_for([[node for _, node in pairs] for pairs in by_forest], min_size)
        scored = sorted(chain(copies, *by_forest), key=lambda pair: -pair[0])
        return [candidate for _, candidate in scored]

    def _vouched_for(
        self, by_forest: list[list[Candidate]], min_size: int
    ) -> list[tuple[float, Candidate]]:
        """The overall forest's nodes that have near-copies, with each forest's closest one."""
        witnesses = defaultdict[int, tuple[Witness, ...]](tuple)
        for nodes in by_forest:
            jaccards, copies = self._overall.matches(Runs.of([node.genes for node in nodes]))
            near = np.flatnonzero((jaccards > 0.5) & (self._overall.sizes[copies] >= min_size))
            near = near[np.argsort(-jaccards[near], kind="stable")]
            for closest in near[np.unique(copies[near], return_index=True)[1]]:
                witnesses[copies[closest]] += nodes[closest].witnesses
        sets = self._overall.genes_of(np.fromiter(witnesses, int))
        candidates = map(Candidate, sets, witnesses.values())
        return list(zip(_PREFERENCE * self.score(sets), candidates, strict=True))
