"""Keep each item's best neighbours while similarities stream past.

A neighbour is one int64 key: its similarity's bits above its inverted index. Keys sort by
similarity and then by lowest index, so the outcome is the same in any order of offers, and a key
is inserted in a sorted list without a branch.

keys: int64 (n, k + 1), ascending, ending in the greatest int64. floors: float32 (n,), the least
similarity that could still enter each list.
"""

from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel

LAST = 0x7FFFFFFF


def ordered(bits: Any) -> Any:
    """Turn a float32's bits into an integer that sorts as it does, or back again."""
    return bits ^ (bits >> 31 & LAST)


_ordered = helper(ordered)


@helper
def _insert(item: int, neighbour: int, value: float, keys: Array, floors: Array) -> None:
    key = _ordered(np.float32(value).view(np.int32)) << 32 | LAST - neighbour
    for slot in range(keys.shape[1] - 1):
        held, above = keys[item, slot], keys[item, slot + 1]
        moved = above if above < key else key
        keys[item, slot] = held if held > moved else moved
    floors[item] = np.int32(_ordered(keys[item, 0] >> 32)).view(np.float32)


@helper
def _first_byte(hits: int) -> int:
    """Modulo 255, a number is the sum of its bytes: here, a 1 for each before the first hit."""
    return (~hits & (hits - 1) & 0x0101010101010101) % 255


@kernel
def offer_tile(
    tile: Array,
    first_row: int,
    first_column: int,
    keys: Array,
    floors: Array,
    words: Array,
    flags: Array,
) -> None:
    """Offer each pair in a float32 tile to both its items; on the diagonal, each pair once.

    words, flags: the same zeroed scratch, as int64 and as a byte for each column.
    """
    column_floors = floors[first_column:]
    for row in range(len(tile)):
        i, line, floor = first_row + row, tile[row], floors[first_row + row]
        for column in range(row if first_row == first_column else len(line)):
            other = column_floors[column]
            flags[column] = line[column] >= (floor if floor < other else other)
        for word in range(len(words)):
            hits = words[word]
            while hits:
                column, hits = 8 * word + _first_byte(hits), hits & hits - 1
                value, j = line[column] + np.float32(0), first_column + column  # −0 + 0 is 0
                for item, neighbour in ((i, j), (j, i)):
                    if value >= floors[item]:
                        _insert(item, neighbour, value, keys, floors)


@kernel
def offer_to_rows(
    tile: Array, rows: Array, columns: Array, keys: Array, floors: Array, words: Array, flags: Array
) -> None:
    """Offer the items of a float32 tile's columns to those of its rows; both lists are int64.

    words, flags: as for `offer_tile`.
    """
    for row in range(len(rows)):
        item, line, floor = rows[row], tile[row], floors[rows[row]]
        for column in range(len(line)):
            flags[column] = line[column] >= floor
        for word in range(len(words)):
            hits = words[word]
            while hits:
                column, hits = 8 * word + _first_byte(hits), hits & hits - 1
                if line[column] >= floors[item] and columns[column] != item:
                    _insert(item, columns[column], line[column] + np.float32(0), keys, floors)
