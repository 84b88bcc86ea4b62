"""Classes of size. Small sets score highest, and on a large genome would take every place."""

from bisect import bisect_right
from collections import Counter

import numpy as np

from coexa._arrays import Array

_EDGES = 10, 50
CLASSES = len(_EDGES) + 1


def size_class(size: int) -> int:
    """0 for a small module, 1 for a middling one and 2 for a large one."""
    return bisect_right(_EDGES, size)


def in_turn(sizes: Array, scores: Array) -> Array:
    """Order modules as the best of each class, then the second best of each, and so on."""
    places, taken = np.empty(len(scores), int), Counter[int]()
    for module in np.argsort(-scores, kind="stable"):
        own = size_class(sizes[module])
        places[module] = taken[own] = taken[own] + 1
    return np.lexsort((-scores, places))
