"""Each gene's links to its nearest genes, once the dominant factors are flattened."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._kernels.forest import inner_shares
from coexa.derive.neighbours import nearest
from coexa.derive.profiles import correlation_vectors, unit_length
from coexa.methods.stable.runs import Runs

NEIGHBOURS = 50
_CROWDED = 0.9


class Links(NamedTuple):
    """Each gene's neighbours, and the weights of its links to them: int32, float32 (genes, k)."""

    targets: Array
    weights: Array

    def isolation(self, sets: Runs) -> Array:
        """The share of the weight of each set's links that stays inside it."""
        shares, inside = np.empty(len(sets)), np.zeros(len(self.targets), np.uint8)
        for step in sets.steps():
            inner_shares(sets.genes, sets.bounds[step], *self, inside, shares[step])
        return shares


def flatten(rows: Array, power: float) -> Array:
    """The unit rows of U·S·(S² + median S²)^(−power/2), where U·S·Vᵀ are the rows, standardised."""
    rows = correlation_vectors(rows)
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    rank = min(rows.shape)  # with more samples than genes, the other axes would zero the median
    variances, axes = np.maximum(variances[-rank:], 0), axes[:, -rank:]
    scales = (variances + np.median(variances) + 1e-3) ** (-power / 2)
    return unit_length(rows @ (axes * scales).astype(rows.dtype))


def link(points: Array, count: int = NEIGHBOURS, exponent: int = 1) -> Links:
    """Weigh each link by a power of how far its similarity exceeds that of the last neighbour."""
    targets, similarities = nearest(points, count)
    # In a tight module of over `count` genes, the last neighbour is as near as the first.
    floors = np.minimum(similarities[:, -1:], np.quantile(similarities[:, -1], _CROWDED))
    return Links(targets, (similarities - floors) ** exponent)
