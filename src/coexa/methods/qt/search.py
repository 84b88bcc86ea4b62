"""The search for QT's largest candidate, which regrows as few candidates as it can.

Removing genes leaves a candidate's growth unchanged up to the first that it took. What it could
still reach at that point bounds its new size, so it waits until that bound is the best.
"""

import numpy as np

from coexa._arrays import Array, blocks, frozen
from coexa._kernels.qt import MARK_EVERY, Candidates, Pool, Scratch, grow
from coexa._parallel import checkpoint, parallel_map
from coexa.derive import Derived, shared
from coexa.methods._similarity_range import bands, similarity_range

_TOP_LEVEL = np.iinfo(np.uint16).max
_VISITED_SLOTS = 1 << 17
_CALLS_PER_WAVE, _STARTS_PER_CALL, _FIRST_STEPS = 4, 32, 256
_READS_WORTH_SHARING = 1 << 24
_READS_PER_COPY = 20
"""How many levels the kernel reads in the time that it takes to copy one to a smaller pool."""


def _as_levels(derived: Derived, similarities: Array) -> Array:
    """Map similarities, in order, to levels from 1 up."""
    _, low, _, high = similarity_range(derived)
    shares = (np.clip(similarities, low, high) - low) / (high - low or 1)
    return (1 + shares * (_TOP_LEVEL - 2)).astype(np.uint16)


@shared
def _levels(derived: Derived) -> Array:
    similarity = derived.similarity()
    levels = np.empty(similarity.shape, np.uint16)

    def fill(rows: slice) -> None:
        band = similarity[rows]
        if derived.supplied is not None:  # the search needs more symmetry than the check demands
            band = np.minimum(band, similarity[:, rows].T)
        levels[rows] = _as_levels(derived, band)

    parallel_map(fill, bands(*levels.shape))
    np.fill_diagonal(levels, 0)
    return frozen(levels)


class Search:
    """The candidates of the free genes, whose members are all at least `threshold` alike."""

    def __init__(self, derived: Derived, threshold: float, min_size: int, budget: int) -> None:
        n = derived.n_genes
        floor = int(_as_levels(derived, np.array([threshold], np.float32))[0])
        self._criterion = derived.similarity(), threshold, floor
        self._min_size, self._budget = min(min_size, n + 1), budget
        self._pool = Pool(np.arange(n), _levels(derived), np.full(n, _TOP_LEVEL, np.uint16))
        self._candidates = Candidates(
            bounds=np.where(similarity_range(derived).closest >= threshold, n, 1),
            finished=np.zeros(n, bool),
            ceilings=np.zeros((n, n), np.uint16),
            tags=np.random.default_rng(0).integers(1 << 63, size=n),
            visited=np.zeros((_VISITED_SLOTS, 2), np.int64),
        )
        self._reads = self._reads_at_last_copy = 0
        self._last_size = n
        self.stopped = False

    def largest(self) -> Array | None:
        """The largest candidate's genes; None if it is too small, or if the budget `stopped` it."""
        bounds, finished, ceilings, *_ = self._candidates
        places = np.flatnonzero(self._pool.keys)
        free, n = self._pool.genes[places], len(bounds)
        too_small = (self._min_size - 1) * n
        # Long candidates come in small waves at first, since what those find cuts the rest short.
        per_call = min(1 + _FIRST_STEPS // self._last_size, _STARTS_PER_CALL)
        while True:
            ranks = np.minimum(bounds[free], len(free)) * n - free
            best = ranks[finished[free]].max(initial=too_small)
            rivals = np.flatnonzero(ranks > best)
            if not len(rivals):
                return np.flatnonzero(ceilings[free[ranks.argmax()]]) if best > too_small else None
            if self._reads >= self._budget:
                self.stopped = True
                return None
            wave = rivals[np.argsort(-ranks[rivals])[: per_call * _CALLS_PER_WAVE]]
            self._grow(places[wave], per_call, int(best), salt=len(free))
            per_call = min(4 * per_call, _STARTS_PER_CALL)

    def remove(self, module: Array) -> None:
        """Take genes out, and reopen the candidates that held any."""
        genes, levels, keys = self._pool
        bounds, finished, ceilings, *_ = self._candidates
        places = np.searchsorted(genes, module)
        keys[places], self._last_size = 0, len(module)
        for part in bands(len(module), len(genes)):
            checkpoint()
            near = genes[np.minimum(levels[places[part]].max(axis=0), keys) >= self._criterion[2]]
            reach = ceilings[np.ix_(near, module[part])].max(axis=1)
            finished[near[reach > 0]] = False
            bounds[near] = np.maximum(bounds[near], reach.astype(np.int64) - 1)
        self._shrink_pool()

    def _grow(self, starts: Array, per_call: int, best: int, salt: int) -> None:
        """Grow a wave of candidates. Sets visited under another `salt` are not recognised."""
        width, visited = len(self._pool.genes), self._candidates.visited
        genes, places = self._pool.genes[starts], np.arange(width, dtype=np.uint16)
        longest = self._candidates.bounds[genes].max()
        marks = np.zeros((len(starts), longest // MARK_EVERY + 1), np.int64)

        def call(part: slice) -> int:
            keys, members, seen = np.empty((3, width), np.uint16)
            scratch = Scratch(keys, places, members, seen, np.empty(width, np.float32))
            state = self._pool, self._candidates, scratch
            return grow(*self._criterion, *state, starts[part], best, salt, marks[part])

        if len(starts) * self._last_size * width < _READS_WORTH_SHARING:
            checkpoint()
            self._reads += call(slice(None))
        else:
            self._reads += sum(parallel_map(call, blocks(len(starts), per_call)))
        # The table changes only between waves, so the work does not depend on the threads.
        runs, steps = np.divmod(np.flatnonzero(marks != 0), marks.shape[1])
        new = marks[runs, steps]
        visited[new % len(visited)] = np.column_stack([new, genes[runs]])

    def _shrink_pool(self) -> None:
        """Drop the removed genes, once reading past them has cost as much as a copy would."""
        genes, levels, keys = self._pool
        kept = np.flatnonzero(keys)
        wasted = (self._reads - self._reads_at_last_copy) * (1 - len(kept) / len(genes))
        if wasted <= _READS_PER_COPY * len(kept) ** 2:
            return
        smaller = np.empty((len(kept), len(kept)), np.uint16)

        def copy(rows: slice) -> None:
            smaller[rows] = levels[kept[rows]].take(kept, axis=1)

        parallel_map(copy, bands(len(kept), len(genes)))
        self._pool = Pool(genes[kept], frozen(smaller), keys[kept])
        self._reads_at_last_copy = self._reads
