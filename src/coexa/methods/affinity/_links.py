"""What affinity propagation asks of a similarity, answered for dense and for sparse ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from coexa._arrays import Array, blocks, offsets_of, owners_of
from coexa._parallel import checkpoint, parallel_map
from coexa.derive import Derived, shared
from coexa.derive.correlation import TILE
from coexa.methods.affinity._quantile import streamed_quantile
from coexa.model import Clustering

_T = TypeVar("_T")

MAX_GENES_IN_MEMORY = 10_000
"""Above this many genes, correlations are computed when they are needed, not held."""

_SAMPLE_SIZE = 200_000


def head_depth(n_columns: int) -> int:
    """How many links each row starts with: enough for most rows at a usual preference."""
    return min(max(n_columns // 48, 64), 512)


class Ranking(NamedTuple):
    """The strongest links of some rows, each row's in falling order and above its floor."""

    counts: Array
    floors: Array
    columns: Array
    similarities: Array


class Links(ABC):
    """The permitted links between different items. Only the first `n_columns` can be exemplars.

    Attributes
    ----------
    head
        The links that every run starts with.
    strongest
        Each item's greatest similarity to another, or −∞.
    """

    def __init__(self, n_items: int, n_columns: int, head: Ranking, strongest: Array) -> None:
        self.n_items, self.n_columns = n_items, n_columns
        self.head, self.strongest = head, strongest

    def rank(self, items: Array, depth: int, ceilings: Array) -> Ranking:
        """Up to `depth` more links of each item, continuing down from its last floor."""
        raise AssertionError("The head holds every link.")

    @abstractmethod
    def quantile(self, share: float) -> float:
        """The linearly interpolated quantile of the links; 0 if there are none."""

    @abstractmethod
    def nearest(self, choices: Sequence[Array]) -> list[tuple[Array, Array]]:
        """For each list of exemplars: every item's first nearest, and the similarity or −∞."""

    @abstractmethod
    def received_within(self, clusters: Clustering) -> Array:
        """Each item's summed similarity from the rest of its cluster; −∞ unless all are linked."""

    @abstractmethod
    def column_sums(self) -> Array:
        """Each possible exemplar's summed similarity from all that link to it."""


class DenseLinks(Links):
    """Links read a band of rows at a time, from an array or from anything indexed like one."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix
        n_items, n_columns = matrix.shape

        def scan(rows: slice) -> tuple[Ranking, Array, Array, int]:
            band = self._band(rows)
            rng = np.random.default_rng(rows.start)
            sample = rng.choice(band.ravel(), min(band.size, _SAMPLE_SIZE * len(band) // n_items))
            permitted = int(np.count_nonzero(band > -np.inf))
            return _ranked(band, head_depth(n_columns)), band.max(axis=1), sample, permitted

        heads, strongest, samples, counts = zip(*self._by_band(scan), strict=True)
        head = Ranking(*map(np.concatenate, zip(*heads, strict=True)))
        super().__init__(n_items, n_columns, head, np.concatenate(strongest).astype(np.float64))
        sample = np.sort(np.concatenate(samples))
        self._sample, self._count = sample[sample > -np.inf], sum(counts)

    def _by_band(self, work: Callable[[slice], _T]) -> list[_T]:
        return parallel_map(work, blocks(self._matrix.shape[0], TILE))

    def _band(self, rows: slice | Array) -> Array:
        """A new array of these rows, with −∞ on the diagonal and for NaN."""
        band = self._matrix[rows]
        if not isinstance(self._matrix, _Recomputed):  # whose rows are new and finite already
            band = np.fmax(band, -np.inf)
        items = np.r_[rows]
        inside = np.flatnonzero(items < band.shape[1])
        band[inside, items[inside]] = -np.inf
        return band

    def rank(self, items: Array, depth: int, ceilings: Array) -> Ranking:
        band = self._band(items)
        band[band > ceilings[:, None].astype(band.dtype)] = -np.inf
        return _ranked(band, depth)

    def quantile(self, share: float) -> float:
        def over_bands(work: Callable[[Array], _T]) -> list[_T]:
            return self._by_band(lambda rows: work(self._band(rows)))

        return streamed_quantile(over_bands, self._sample, self._count, share)

    def nearest(self, choices: Sequence[Array]) -> list[tuple[Array, Array]]:
        found = [(np.empty(self.n_items, np.int32), np.empty(self.n_items)) for _ in choices]

        def search(rows: slice) -> None:
            band = self._matrix[rows]
            for exemplars, (nearest, similarities) in zip(choices, found, strict=True):
                checkpoint()
                offered = np.fmax(band.take(exemplars, axis=1), -np.inf)
                nearest[rows] = exemplars[offered.argmax(axis=1)]
                similarities[rows] = offered.max(axis=1)

        self._by_band(search)
        return found

    def received_within(self, clusters: Clustering) -> Array:
        labels = clusters.labels

        def received(rows: slice) -> Array:
            fellows = clusters.select(labels[rows])
            senders, targets = owners_of(fellows.offsets), fellows.members
            wanted = (targets < self.n_columns) & (targets != senders + rows.start)
            sent = np.fmax(self._matrix[rows][senders[wanted], targets[wanted]], -np.inf)
            return np.bincount(targets[wanted], sent, self.n_columns)

        unsampled = np.full(self.n_items - self.n_columns, -np.inf)
        return np.append(sum(self._by_band(received)), unsampled)

    def column_sums(self) -> Array:
        def sums(rows: slice) -> Array:
            band = self._band(rows)
            return band.sum(axis=0, dtype=np.float64, where=band > -np.inf)

        return np.sum(self._by_band(sums), axis=0)


def _ranked(band: Array, depth: int) -> Ranking:
    """Each row's entries above its ``depth + 1``-th largest, so that ties are never split."""
    n_rows, width = band.shape
    if depth < width:
        floors = np.partition(band, width - depth - 1, axis=1)[:, width - depth - 1]
    else:
        floors = np.full(n_rows, -np.inf, band.dtype)
    above = np.flatnonzero(band > floors[:, None])
    counts = np.diff(np.searchsorted(above, np.arange(n_rows + 1) * width))
    # Padding the rows to one length lets NumPy sort them all in one call.
    filled = np.arange(counts.max()) < counts[:, None]
    keys = np.full(filled.shape, np.inf, band.dtype)
    keys[filled] = -band.ravel()[above]
    above = above[(keys.argsort(axis=1) + offsets_of(counts)[:-1, None])[filled]]
    return Ranking(counts, floors.copy(), (above % width).astype(np.int32), band.ravel()[above])


class SparseLinks(Links):
    """The stored entries of a CSR array."""

    def __init__(self, matrix: Any) -> None:
        n_items = matrix.shape[0]
        senders, targets, values = owners_of(matrix.indptr), matrix.indices, matrix.data
        kept = np.flatnonzero((senders != targets) & (values > -np.inf))
        kept = kept[np.lexsort((-values[kept], senders[kept]))]
        self._senders, self._targets, self._values = senders[kept], targets[kept], values[kept]
        counts, floors = np.bincount(self._senders, minlength=n_items), np.full(n_items, -np.inf)
        head = Ranking(counts, floors, self._targets, self._values)
        super().__init__(n_items, n_items, head, floors.copy())
        np.maximum.at(self.strongest, self._senders, self._values)

    def quantile(self, share: float) -> float:
        return float(np.quantile(self._values, share)) if len(self._values) else 0.0

    def nearest(self, choices: Sequence[Array]) -> list[tuple[Array, Array]]:
        def search(exemplars: Array) -> tuple[Array, Array]:
            places = np.full(self.n_items, -1)
            places[exemplars] = np.arange(len(exemplars))
            offered = np.flatnonzero(places[self._targets] >= 0)
            keys = places[self._targets[offered]], -self._values[offered], self._senders[offered]
            offered = offered[np.lexsort(keys)]
            first = offered[np.diff(self._senders[offered], prepend=-1) > 0]
            nearest, similarities = np.zeros(self.n_items, np.int32), np.full(self.n_items, -np.inf)
            nearest[self._senders[first]] = self._targets[first]
            similarities[self._senders[first]] = self._values[first]
            return nearest, similarities

        return parallel_map(search, choices)

    def received_within(self, clusters: Clustering) -> Array:
        labels = clusters.labels
        inside = labels[self._senders] == labels[self._targets]
        sums = np.bincount(self._targets[inside], self._values[inside], self.n_items)
        senders = np.bincount(self._targets[inside], minlength=self.n_items)
        return np.where(senders == clusters.sizes[labels] - 1, sums, -np.inf)

    def column_sums(self) -> Array:
        return np.bincount(self._targets, self._values, self.n_items)


class _Recomputed:
    """The similarity of a `Derived`, indexed by a block or by ascending rows, and never held."""

    def __init__(self, derived: Derived) -> None:
        self._derived, self.shape = derived, (derived.n_genes, derived.n_genes)

    def __getitem__(self, rows: slice | Array) -> Array:
        if isinstance(rows, slice):
            return self._derived.similarity_rows(rows)
        bands, within = np.divmod(rows, TILE)
        picked = [self[self._derived.blocks[b]][within[bands == b]] for b in np.unique(bands)]
        return np.concatenate(picked)


@shared
def links_of(derived: Derived) -> Links:
    """The set-up that every preference shares."""
    if (supplied := derived.supplied) is not None:
        return (SparseLinks if supplied.is_sparse else DenseLinks)(supplied.values)
    small = derived.n_genes <= MAX_GENES_IN_MEMORY
    return DenseLinks(derived.similarity() if small else _Recomputed(derived))
