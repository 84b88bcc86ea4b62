"""From merges in the order that they were found to a tree in the order of height."""

import numpy as np

from coexa._arrays import Array, frozen
from coexa.model import Tree


def assemble(found: Array) -> Tree:
    """Number and sort merges, of which each comes after those that made its two clusters.

    found: (leaves − 1, 4): the two leaves that name the clusters, the height and the size. The
    first leaf goes on to name the union.
    """
    pairs, heights, sizes = found[:, :2], found[:, 2], found[:, 3]
    count = len(pairs) + 1
    # Among the mentions of one name in order, each refers to the union that the last one made.
    names = pairs.astype(np.intp).ravel()
    mentions = np.argsort(names, kind="stable")
    again = np.flatnonzero(np.diff(names[mentions]) == 0)
    children = pairs.astype(np.intp)
    children.flat[mentions[again + 1]] = count + mentions[again] // 2

    order = np.argsort(heights := _rising(children, heights), kind="stable")
    renumbered = np.arange(2 * count - 1)
    renumbered[count + order] = np.arange(count, 2 * count - 1)
    merges = np.column_stack([np.sort(renumbered[children], axis=1), heights, sizes])[order]
    return Tree(frozen(merges), frozen(np.arange(count, dtype=np.int32)))


def _rising(children: Array, heights: Array) -> Array:
    """Lift each merge that rounding has left below one beneath it."""
    merges = len(children)
    above = np.full(2 * merges + 1, merges - 1)
    above[children] = np.arange(merges)[:, None]
    above, heights = above[merges + 1 :], heights.astype(np.float64)
    while (heights > heights[above]).any():
        np.maximum.at(heights, above, heights.copy())
        above = above[above]
    return heights
