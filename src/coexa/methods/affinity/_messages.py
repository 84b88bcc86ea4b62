"""Pass messages until the exemplars settle."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from coexa._arrays import Array, blocks, offsets_of, runs_of
from coexa._kernels.affinity import LINK, NEVER, ROW, update_columns, update_rows
from coexa._parallel import checkpoint, parallel_map
from coexa.derive.correlation import TILE
from coexa.methods.affinity._links import Links, head_depth

_GROWTH = 4
_ROWS_PER_BLOCK, _MAX_BLOCKS = 1600, 16
_FREE_ITERATIONS, _ARRIVALS_TO_PIN = 200, 2
_TIE_BREAK = 1e-10
_SMALLEST_SCALE = 1e-50


class _RowBlock:
    """A run of rows that one thread updates, with the links that they hold."""

    def __init__(self, source: Links, rows: Array, items: slice, support: Array) -> None:
        self._source, self._first, self._support = source, items.start, support
        offsets = offsets_of(source.head.counts)[items.start : items.stop + 1]
        self.rows = rows[items]
        self.rows["start"], self.rows["stop"] = offsets[:-1] - offsets[0], offsets[1:] - offsets[0]
        self.links = np.zeros(offsets[-1] - offsets[0], LINK)
        self.links["s"] = source.head.similarities[offsets[0] : offsets[-1]]
        self.links["column"] = source.head.columns[offsets[0] : offsets[-1]]

    def update(self, state: tuple[Array, Array, float, float, float, float]) -> None:
        """Do this block's part of an iteration, fetching more links for rows that need them."""
        retry = False
        while update_rows(self.rows, self.links, *state, retry, self._support):
            starved = np.flatnonzero(self.rows["starved"])
            depths = self.rows["depth"][starved]
            for depth in np.unique(depths).tolist():
                alike = starved[depths == depth]
                for batch in blocks(len(alike), TILE):
                    checkpoint()
                    self._deepen(alike[batch], depth * _GROWTH)
            retry = True

    def _deepen(self, picked: Array, depth: int) -> None:
        """Move these rows to the end of the links, and add their next strongest."""
        rows = self.rows[picked]
        more = self._source.rank(picked + self._first, depth, rows["floor"])
        held = rows["stop"] - rows["start"]
        offsets = len(self.links) + offsets_of(held + more.counts)
        self.links.resize(offsets[-1], refcheck=False)  # in place, where a copy would double it
        self.links[runs_of(offsets[:-1], held)] = self.links.take(runs_of(rows["start"], held))
        added = runs_of(offsets[:-1] + held, more.counts)
        self.links["s"][added], self.links["column"][added] = more.similarities, more.columns
        rows["start"], rows["stop"] = offsets[:-1], offsets[1:]
        rows["floor"], rows["depth"] = more.floors, depth
        self.rows[picked] = rows


def exemplar_sets(
    links: Links, preferences: Array, damping: float, pin: bool = False
) -> Iterator[Array]:
    """The exemplars after each iteration, without end; the same object while they do not change.

    With `pin`, an item that keeps coming back as an exemplar is made to stay one.
    """
    n_items = links.n_items
    rows = np.zeros(n_items, ROW)
    rows["floor"], rows["depth"] = links.head.floors, head_depth(links.n_columns)
    rows["preference"] = _untied(preferences, links.strongest)
    rows["preference"][links.n_columns :] = NEVER
    n_blocks = min(-(-n_items // _ROWS_PER_BLOCK), _MAX_BLOCKS)
    support = np.zeros((n_blocks, n_items))
    spans = blocks(n_items, -(-n_items // n_blocks))
    row_blocks = parallel_map(
        lambda i: _RowBlock(links, rows, spans[i], support[i]), range(len(spans))
    )
    totals, offers, chosen = np.zeros(n_items), np.zeros(n_items), np.zeros(n_items, bool)
    best_offer, weight, scale, exemplars = 0.0, 0.0, 1.0, np.flatnonzero(chosen)
    arrivals = np.zeros(n_items, int)
    for iteration in count():
        checkpoint()
        update = partial(
            _RowBlock.update, state=(totals, offers, best_offer, damping, weight, scale)
        )
        parallel_map(update, row_blocks)
        best_offer, changed = update_columns(rows, support, damping, totals, offers, chosen)
        weight, scale = damping * weight + (1 - damping), damping * scale
        if scale < _SMALLEST_SCALE:
            for block in row_blocks:
                block.links["a"] *= scale
                block.links["r"] *= scale
            scale = 1.0
        if changed:
            before, exemplars = exemplars, np.flatnonzero(chosen)
            if pin and iteration >= _FREE_ITERATIONS:
                _pin(np.setdiff1d(exemplars, before, True), arrivals, rows, links.strongest)
        yield exemplars


def _pin(arrived: Array, arrivals: Array, rows: Array, strongest: Array) -> None:
    """Count the new exemplars, and let one that oscillates prefer itself to all of its links.

    Only one at a time: items that are alike oscillate together, and need just one exemplar.
    """
    arrivals[arrived] += 1
    restless = arrived[arrivals[arrived] >= _ARRIVALS_TO_PIN][:1]
    rows["preference"][restless] = np.maximum(rows["preference"][restless], strongest[restless])


def _untied(preferences: Array, strongest: Array) -> Array:
    """Lower each preference by a fixed, tiny amount, so that no two sets of exemplars tie."""
    size = np.abs(preferences) + np.abs(np.where(strongest > -np.inf, strongest, 0))
    size[size == 0] = size.max() or 1
    return preferences - _TIE_BREAK * size * np.random.default_rng(0).random(len(size))
