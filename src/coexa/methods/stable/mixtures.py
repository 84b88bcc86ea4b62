"""Genes whose profile is a mixture of two modules'."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from coexa._arrays import Array
from coexa.methods.stable.profiles import Profiles

_CLOSELY, _MARGIN = 0.7, 0.1
_FEW = 20
"""Among more modules than this, some two would add up to any profile."""


def mixtures(
    modules: Sequence[Array], profiles: Profiles, min_size: int
) -> Iterator[tuple[tuple[int, int], Array]]:
    """Each pair of modules, with the `min_size` or more genes that follow the sum of the two.

    They follow it closely, much better than either alone, and about as well as any one module:
    they may be a module of their own. And they follow each beyond chance, given the other.
    """
    if len(modules) > _FEW:
        return
    means = np.array([profiles.of(genes) for genes in modules])
    alone = means @ profiles.rows.T
    needed = np.maximum(alone.max(axis=0) - _MARGIN / 2, max(_CLOSELY, profiles.chance))
    for a, b in combinations(range(len(means)), 2):
        summed = (alone[a] + alone[b]) / (np.linalg.norm(means[a] + means[b]) + 1e-3)
        mixed = (summed >= needed) & (summed >= np.maximum(alone[a], alone[b]) + _MARGIN)
        genes, r = np.flatnonzero(mixed), means[a] @ means[b]
        fits = alone[[a, b]][:, genes]
        partial = (fits - r * fits[::-1]) / np.sqrt((1 - r * r) * (1 - fits[::-1] ** 2) + 1e-6)
        if len(genes := genes[partial.min(axis=0) >= profiles.chance]) >= min_size:
            yield (a, b), genes
