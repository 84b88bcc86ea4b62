"""Each gene's links to its nearest genes, once the dominant factors are flattened."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa._kernels.forest import inner_shares
from coexa.derive.neighbours import Neighbours
from coexa.methods.stable.slices import SetSlices
from coexa.prepare.profiles import correlation_vectors, unit_length

_HIGHEST_FLOOR = np.float32(0.999)  # leaves a weight to the links between identical genes


class NeighbourGraph(NamedTuple):
    """Each gene's neighbours, and the weights of its links to them: int32, float32 (genes, k)."""

    targets: Array
    weights: Array

    @classmethod
    def of(cls, neighbours: Neighbours, floor_quantile: float) -> "NeighbourGraph":
        """Weigh each link by how far its similarity exceeds that of the gene's last neighbour.

        In a large and tight module the last is as near as the first, so that floor has a ceiling.
        """
        targets, similarities = neighbours
        highest = min(np.quantile(similarities[:, -1], floor_quantile), _HIGHEST_FLOOR)
        return cls(targets, similarities - np.minimum(similarities[:, -1:], highest))

    def isolation(self, sets: SetSlices) -> Array:
        """The share of the weight of each set's links that stays inside it."""
        shares, inside = np.empty(len(sets)), np.zeros(len(self.targets), np.uint8)
        strides = sets.strides
        for step in sets.steps():
            inner_shares(sets.genes, sets.bounds[step], strides[step], *self, inside, shares[step])
        return shares


def flatten(rows: Array, power: float, outlying: float) -> Array:
    """Damp the dominant factors of float32 rows, and then their values beyond `outlying` SDs.

    With the standardised rows as U·S·Vᵀ, S becomes S·(S² + c)^(−power/2), where c is the upper
    quartile of S². The result is again of unit rows over the same samples.
    """
    rows = correlation_vectors(rows)
    tall = rows if len(rows) >= rows.shape[1] else rows.T  # the shorter side is decomposed
    variances, axes = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    variances = np.maximum(variances, 0)
    scales = (variances + np.quantile(variances, 0.75) + 1e-3) ** (-power / 2)
    flat = tall @ ((axes * scales) @ axes.T).astype(np.float32)
    flat = unit_length(flat if tall is rows else flat.T)
    return correlation_vectors(np.arcsinh(flat * (rows.shape[1] ** 0.5 / outlying)))
