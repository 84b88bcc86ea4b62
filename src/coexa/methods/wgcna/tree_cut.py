"""The dynamic tree cut (Langfelder, Zhang and Horvath 2008).

It reads only the outline of the dendrogram: the height at which each leaf first merges, in the
order in which the leaves are drawn.
"""

from itertools import pairwise

import numpy as np

from coexa._arrays import Array
from coexa.model import Tree


def tree_cut(tree: Tree, min_size: int, deep_split: bool, height: float) -> Array:
    """Label each gene with a module or −1. A `height` of 0 means 99% of the tree's."""
    labels, heights = np.full(len(tree.leaves), -1), tree.merges[:, 2]
    if not len(heights):
        return labels
    if not 0 < height <= heights[-1]:
        height = 0.99 * heights[-1]
    order, outline = _outline(tree)
    branches = tree.cut(1 + int((heights > height).sum()))[order]
    pending = np.split(np.arange(len(order)), np.flatnonzero(np.diff(branches)) + 1)
    pending = [piece for piece in pending if len(piece) >= min_size]
    while pending:
        segment = pending.pop()
        pieces = np.split(segment, _breaks(outline[segment], min_size))
        if deep_split and len(pieces) > 1:
            pending += pieces
            continue
        for piece in pieces:
            if len(piece) >= min_size:
                labels[order[piece]] = piece[0]
    return labels


def _outline(tree: Tree) -> tuple[Array, Array]:
    """The leaves as R draws them, and the height at which each hangs."""
    count, children = len(tree.leaves), tree.merges[:, :2].astype(np.intp)
    hangs_at = np.empty(2 * count - 1)
    hangs_at[children] = tree.merges[:, 2:3]
    order, stack, pairs = [], [2 * count - 2], children.tolist()
    while stack:
        if (node := stack.pop()) < count:
            order.append(node)
        else:
            stack += pairs[node - count][::-1]
    return np.array(order), hangs_at[order]


def _breaks(outline: Array, min_size: int) -> list[int]:
    """Where new pieces start, at the first of three levels that splits a segment."""
    mean = outline.mean()
    for level in (mean, (mean + outline.max()) / 2, (mean + outline.min()) / 2):
        if breaks := _tidied(_valley_ends(outline, level, min_size // 3 + 1), outline, min_size):
            return breaks
    return []


def _valley_ends(outline: Array, level: float, min_width: int) -> list[int]:
    """The positions at which the outline rises through `level`, after a wide enough valley."""
    rises = 1 + np.flatnonzero((outline[1:-1] < level) & (outline[2:] > level))
    last_peak = np.maximum.accumulate(np.where(outline > level, np.arange(len(outline)), 0))[rises]
    wide = (last_peak > np.append(0, rises)[:-1]) & (rises - last_peak >= min_width)
    return (rises[wide] + 1).tolist()


def _tidied(breaks: list[int], outline: Array, min_size: int) -> list[int]:
    """Join each small, low piece to the one before it, and likewise a last piece that is short."""
    starts = [1]
    for start, stop in pairwise([*breaks, len(outline)]):
        lower = outline[start:stop].mean() < outline[starts[-1] : start].mean()
        if len(breaks) == 1 or stop - start >= 2 * min_size or not lower:
            starts.append(start)
    return starts[1:-1] if len(outline) - starts[-1] + 1 < min_size else starts[1:]
