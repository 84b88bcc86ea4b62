"""The levels of a HOPACH tree: split every cluster, order the children, merge near neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import inf
from statistics import median
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, frozen
from coexa._parallel import checkpoint, parallel_map
from coexa.methods._medoids import Partition, around_each_count
from coexa.methods._silhouette import silhouettes

MAX_CHILDREN = 9


class Cluster(NamedTuple):
    """Ascending genes, their medoid, their split silhouette, and which cluster they came from."""

    genes: Array
    medoid: int
    split_silhouette: float | None
    parent: int


def median_split_silhouette(clusters: Iterable[Cluster]) -> float:
    """The median among siblings, then over parents; infinite if every cluster is too small."""
    siblings = defaultdict(list)
    for cluster in clusters:
        if cluster.split_silhouette is not None:
            siblings[cluster.parent].append(cluster.split_silhouette)
    return median(map(median, siblings.values())) if siblings else inf


class Levels:
    """Builds each level from the one above, for read-only float32 distances (genes, genes)."""

    def __init__(self, distances: Array) -> None:
        self._distances = distances
        self._known: dict[bytes, float | None] = {}  # the same genes meet again for many k

    def first(self) -> list[Cluster]:
        """The root's children, ordered so that distant ones lie far apart."""
        root = self._whole(np.arange(len(self._distances)), 0)
        children = min(self._splits(root.genes, 0), key=median_split_silhouette, default=[root])
        order = spread_order(self._between([child.medoid for child in children]))
        return self._collapsed([children[index] for index in order])

    def below(self, level: Sequence[Cluster]) -> list[Cluster]:
        """Split each cluster unless that raises its split silhouette, then collapse."""

        def children_of(index: int) -> list[Cluster]:
            node = level[index]._replace(parent=index)
            children = min([[node], *self._splits(node.genes, index)], key=median_split_silhouette)
            last = index == len(level) - 1
            toward = self._distances[level[index - 1 if last else index + 1].medoid]
            return sorted(children, key=lambda child: toward[child.medoid] * (1 if last else -1))

        families = parallel_map(children_of, range(len(level)))
        return self._collapsed([child for family in families for child in family])

    def _collapsed(self, level: list[Cluster]) -> list[Cluster]:
        while len(level) > 2:
            checkpoint()
            between = self._between([cluster.medoid for cluster in level]).copy()
            np.fill_diagonal(between, np.inf)
            first, second = divmod(int(between.argmin()), len(level))
            genes = np.union1d(level[first].genes, level[second].genes)
            merged = level[:second] + level[second + 1 :]
            merged[first] = self._whole(genes, level[first].parent)
            if median_split_silhouette(merged) > median_split_silhouette(level):
                break
            level = merged
        return level

    def _between(self, genes: Sequence[int] | Array) -> Array:
        return frozen(self._distances[np.asarray(genes)[:, None], genes])

    def _within(self, genes: Array) -> Array:
        return self._distances if len(genes) == len(self._distances) else self._between(genes)

    def _whole(self, genes: Array, parent: int) -> Cluster:
        medoid = genes[self._within(genes).sum(axis=1, dtype=np.float64).argmin()]
        return Cluster(genes, medoid, self._split_silhouette(genes), parent)

    def _splits(self, genes: Array, parent: int) -> list[list[Cluster]]:
        def children(partition: Partition) -> list[Cluster]:
            parts = [genes[partition.labels == label] for label in range(len(partition.medoids))]
            return [
                Cluster(part, medoid, self._split_silhouette(part), parent)
                for part, medoid in zip(parts, genes[partition.medoids], strict=True)
            ]

        return parallel_map(children, _partitions(self._within(genes)))

    def _split_silhouette(self, genes: Array) -> float | None:
        if len(genes) < 3:
            return None
        if (key := genes.tobytes()) not in self._known:
            self._known[key] = split_silhouette(self._within(genes))
        return self._known[key]


def split_silhouette(distances: Array) -> float:
    """The median silhouette of the split with the best mean one; 0 if all genes are alike."""
    widths = (
        silhouettes(distances @ np.eye(len(medoids), dtype=np.float32)[labels], labels)
        for medoids, labels, _ in _partitions(distances)
    )
    return median(max(widths, key=np.sum, default=np.zeros(1)).tolist())


def _partitions(distances: Array) -> Iterator[Partition]:
    return around_each_count(distances, min(MAX_CHILDREN, len(distances) - 1))


def spread_order(distances: Array) -> tuple[int, ...]:
    """The order of a few items in which the gap in rank correlates best with distance.

    That order maximises Σ gap × distance, which is the sum, over the places where the order can be
    cut, of the distances that cross the cut. So each leading set needs solving only once.
    """
    items = frozenset(range(len(distances)))

    @cache
    def best(leading: frozenset[int]) -> tuple[float, tuple[int, ...]]:
        if not leading:
            return 0.0, ()
        crossing = sum(float(distances[a, b]) for a in leading for b in items - leading)
        total, last = max((best(leading - {item})[0], item) for item in leading)
        return total + crossing, (*best(leading - {last})[1], last)

    return best(items)[1]
