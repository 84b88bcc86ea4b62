"""Each gene's links to its nearest genes, once the dominant factors are flattened."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._kernels.forest import inner_shares
from coexa.derive.neighbours import nearest
from coexa.methods.stable.runs import Runs
from coexa.prepare.profiles import correlation_vectors, unit_length

NEIGHBOURS = 50
_CROWDED = 0.9  # the quantile of the last neighbours' similarities at which floors stop
_HIGHEST_FLOOR = np.float32(0.999)  # leaves a weight to the links between identical genes
_OUTLYING = 1.5  # standard deviations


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
    """Damp the dominant factors, and then the outlying values, of float32 rows.

    With the standardised rows as U·S·Vᵀ, S becomes S·(S² + c)^(−power/2), where c is the upper
    quartile of S². The result is again of unit rows over the same samples.
    """
    rows = correlation_vectors(rows)
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    rank = min(rows.shape)  # with more samples than genes, the other axes would make c zero
    variances, axes = np.maximum(variances[-rank:], 0), axes[:, -rank:]
    scales = (variances + np.quantile(variances, 0.75) + 1e-3) ** (-power / 2)
    flat = unit_length(rows @ ((axes * scales) @ axes.T).astype(np.float32))
    return correlation_vectors(np.arcsinh(flat * (rows.shape[1] ** 0.5 / _OUTLYING)))


def link(points: Array) -> Links:
    """Weigh each link by how far its similarity exceeds that of the gene's last neighbour."""
    targets, similarities = nearest(points, NEIGHBOURS)
    # In a large and tight module, the last neighbour is as near as the first.
    highest = min(np.quantile(similarities[:, -1], _CROWDED), _HIGHEST_FLOOR)
    floors = np.minimum(similarities[:, -1:], highest)
    return Links(targets, similarities - floors)
