"""Group unit profiles into as many patterns as are distinct."""

import numpy as np
from numpy.random import Generator

from coexa._arrays import Array
from coexa.methods._kmeans import Points, kmeans
from coexa.model.groupings import indicators
from coexa.prepare.profiles import unit_length

MIN_GENES = 10
_MIN_PIECES, _PIECES_PER_CONDITION = 24, 3
_MAX_SETTLING_STEPS = 10
_MAX_VALLEY_DEPTH = 0.6  # the density between two patterns, over that at the sparser one
_MIN_VALLEY_Z = 2


def pattern_centres(shapes: Array, max_similarity: float, rng: Generator) -> Array:
    """The patterns among rows of mean 0 and length 1: (patterns, conditions).

    k-means cuts the rows into too many pieces. The two most alike are then joined, until every
    two either correlate below `max_similarity` or have few genes between them.
    """
    pieces = max(_MIN_PIECES, _PIECES_PER_CONDITION * shapes.shape[1])
    pieces = max(1, min(pieces, 2 * len(shapes) // MIN_GENES))
    labels = kmeans(Points.of(shapes), pieces, rng).labels
    centres = _Centres(shapes, pieces)
    for _ in range(pieces):
        labels = centres.settled(labels)
        used = centres.used
        pair = _pair_to_join(shapes, used.searchsorted(labels), centres.rows[used], max_similarity)
        if not pair:
            break
        labels = np.where(labels == used[pair[0]], used[pair[1]], labels)
    return centres.rows[used]


class _Centres:
    """The centres of numbered pieces. A step changes few, and only those are computed again."""

    def __init__(self, shapes: Array, pieces: int) -> None:
        self._shapes, self._labels = shapes, np.full(len(shapes), -1)
        self._similarity = np.full((len(shapes), pieces), -np.inf)
        self.rows = np.zeros((pieces, shapes.shape[1]))

    @property
    def used(self) -> Array:
        """The pieces that have a centre. One that loses all its rows has none."""
        return np.unique(self._labels)

    def settled(self, labels: Array) -> Array:
        """Move each row to its nearest centre a few times."""
        for _ in range(_MAX_SETTLING_STEPS):
            self._follow(labels)
            labels = self._similarity.argmax(axis=1)
            if np.array_equal(labels, self._labels):
                break
        return labels

    def _follow(self, labels: Array) -> None:
        moved = labels != self._labels
        changed = np.union1d(labels[moved], self._labels[moved])
        self._similarity[:, changed] = -np.inf
        inside = np.isin(labels, changed)
        kept = np.unique(labels[inside])
        self.rows[kept] = unit_length(indicators(labels[inside]).T @ self._shapes[inside])
        self._similarity[:, kept] = self._shapes @ self.rows[kept].T
        self._labels = labels


def _pair_to_join(
    shapes: Array, labels: Array, centres: Array, max_similarity: float
) -> tuple[int, int] | None:
    similarity = np.triu(centres @ centres.T, 1)
    pairs = np.argwhere(similarity > max_similarity)
    for first, second in pairs[np.argsort(-similarity[tuple(pairs.T)], kind="stable")]:
        members = (labels == first) | (labels == second)
        if not _has_valley(shapes, members, centres[first], centres[second]):
            return first, second
    return None


def _has_valley(shapes: Array, members: Array, start: Array, end: Array) -> bool:
    """Whether genes are clearly sparser between two centres than at either.

    All genes near the line count, whatever their pattern, or a third one could make a false gap.
    """
    axis = end - start
    if (squared_length := axis @ axis) < 1e-12 or not members.any():
        return False
    along = (shapes @ axis - start @ axis) / squared_length
    off_axis = 2 - 2 * shapes @ start - along**2 * squared_length
    near = along[off_axis <= np.quantile(off_axis[members], 0.9)]
    # Two windows between the centres, since the gap lies nearer to the smaller pattern.
    at_start, *between, at_end = np.histogram(near, 4, (-1 / 6, 7 / 6))[0]
    peak, valley = min(at_start, at_end), min(between)
    is_clear = peak - valley > _MIN_VALLEY_Z * np.sqrt(peak + valley)
    return bool(is_clear and valley < _MAX_VALLEY_DEPTH * peak)
