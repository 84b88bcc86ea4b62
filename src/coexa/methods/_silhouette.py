"""The silhouette (Rousseeuw 1987)."""

import numpy as np

from coexa._arrays import Array


def silhouettes(totals: Array, labels: Array) -> Array:
    """Each gene's (b − a) / max(a, b), or 0 if it is alone or at distance 0 from everything.

    `totals` (genes, k) sums each gene's distances to the members of each of k ≥ 2 clusters, and
    `labels` uses all of 0 to k − 1.
    """
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    mates = sizes[labels] - 1
    within, means = totals[own] / np.maximum(mates, 1), totals / sizes
    means[own] = np.inf
    between = means.min(axis=1)
    scale = np.maximum(within, between)
    return np.divide(between - within, scale, out=np.zeros(len(labels)), where=mates * scale > 0)
