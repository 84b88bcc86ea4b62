"""Trees on many subsamples, which propose sets of genes, rank them and test them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive.neighbours import approximately_nearest, nearest
from coexa.methods.stable.forest import Forest
from coexa.methods.stable.graph import NeighbourGraph, flatten
from coexa.methods.stable.held_out import HeldOut
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.slices import SetSlices
from coexa.methods.stable.tuning import Tuning
from coexa.model.design import Split


class Subsample(NamedTuple):
    """A forest grown on some samples, the other samples, and each node's p-value in those."""

    forest: Forest
    held_out: HeldOut
    p: Array


class Measures(NamedTuple):
    """What the ensemble says of some sets. The last axis of each array runs over the sets.

    Attributes
    ----------
    stability
        The best Jaccard with a node, averaged over the subsamples' forests but the closest, which
        may be the set's own.
    recurrence
        The same, with the forests of all the samples counted too. It is less noisy, and ranks sets.
    isolation
        The share of the weight of the set's links, over all the samples, that stays inside it.
    p
        The least p-value of those of its `nodes` that lie mostly inside it. The set itself may owe
        something to every sample, so the nodes take its tests.
    nodes, shared
        Each forest's best match with the set, and the number of genes that they share.
    """

    stability: Array
    recurrence: Array
    isolation: Array
    p: Array
    nodes: Array
    shared: Array

    @property
    def score(self) -> Array:
        """Recurrence × isolation."""
        return self.recurrence * self.isolation

    def take(self, sets: Array) -> "Measures":
        """Those of the sets at these indices, or under this mask."""
        return Measures(*(values[..., sets] for values in self))


class Ensemble:
    """A forest for each split of the samples, and a few of all the samples.

    Parameters
    ----------
    values
        The genes with their gaps, for the tests.

    Attributes
    ----------
    tests
        How many nodes were tested.
    """

    def __init__(
        self,
        profiles: Profiles,
        values: Array,
        splits: Sequence[Split],
        min_size: int,
        tuning: Tuning,
    ) -> None:
        search = nearest if len(values) <= tuning.exact_genes else approximately_nearest
        trend = min(profiles.trend(), tuning.min_held_out_correlation)

        def grow(rows: Array, power: float) -> tuple[Array, NeighbourGraph, Forest]:
            points = flatten(rows, power, tuning.outlying)
            neighbours = search(points, tuning.neighbours, signed=profiles.signed)
            graph = NeighbourGraph.of(neighbours, tuning.floor_quantile)
            return points, graph, Forest.grow(graph)

        def subsample(index: int) -> Subsample:
            split, power = splits[index], tuning.flattening[index % len(tuning.flattening)]
            points, _, forest = grow(split.training(profiles.rows), power)
            signs = np.ones(len(points), "f4") if profiles.signed else forest.orientation(points)
            held_out, p = HeldOut(split.evidence(values), signs), np.ones(len(forest.sizes))
            nodes = np.flatnonzero(forest.sizes >= min_size)
            correlations, tails = held_out.concordance(forest.genes_of(nodes), trend)
            p[nodes] = np.where(correlations >= tuning.min_held_out_correlation, tails, 1)
            return Subsample(forest, held_out, p)

        self.subsamples = parallel_map(subsample, range(len(splits)))
        powers = tuning.overall_flattening[: 1 if len(values) > tuning.many_genes else None]
        overall = parallel_map(lambda power: grow(profiles.rows, power)[1:], powers)
        self._overall, graph = [forest for _, forest in overall], overall[0][0]
        self._graph = graph._replace(weights=graph.weights**tuning.isolation_power)
        self.tests = sum(int((each.forest.sizes >= min_size).sum()) for each in self.subsamples)

    @property
    def _forests(self) -> list[Forest]:
        return [each.forest for each in self.subsamples] + self._overall

    def measure(self, sets: SetSlices) -> Measures:
        """Match the sets with every forest."""
        matches = parallel_map(lambda forest: forest.matches(sets), self._forests)
        every, nodes = map(np.array, zip(*matches, strict=True))
        jaccards, nodes = every[: len(self.subsamples)], nodes[: len(self.subsamples)]
        stability, recurrence = _mean_but_best(jaccards), _mean_but_best(every)
        pairs = list(zip(self.subsamples, nodes, strict=True))
        sizes = np.array([each.forest.sizes[own] for each, own in pairs])
        shared = np.rint(jaccards / (1 + jaccards) * (sets.sizes + sizes))
        p = np.where(2 * shared > sizes, [each.p[own] for each, own in pairs], 1).min(axis=0)
        return Measures(stability, recurrence, self._graph.isolation(sets), p, nodes, shared)

    def nodes(self, min_size: int, max_p: float, tuning: Tuning) -> SetSlices:
        """The nodes of all the forests, less those whose test or isolation rules them out."""
        passed: list[Array | bool] = [each.p <= max_p for each in self.subsamples]
        passed += [True] * len(self._overall)

        def sift(tested: tuple[Forest, Array | bool]) -> SetSlices:
            forest, passed = tested
            wanted = passed & forest.spaced(tuning.size_step) & (forest.sizes >= min_size)
            sets = replace(forest.genes_of(np.flatnonzero(wanted)), sampled=tuning.sampled_genes)
            return sets.where(self._graph.isolation(sets) >= tuning.min_score)

        return SetSlices.joined(parallel_map(sift, zip(self._forests, passed, strict=True)))


def _mean_but_best(jaccards: Array) -> Array:
    return (jaccards.sum(axis=0) - jaccards.max(axis=0)) / (len(jaccards) - 1)
