"""Fill gaps from the nearest genes (Troyanskaya et al. 2001)."""

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map

NEIGHBOURS = 10


def impute(values: Array) -> Array:
    """Fill each gap with the mean of the ten nearest genes that have a value there.

    Distance is the mean squared difference over shared samples. A gap with no such gene takes its
    own gene's mean. A complete matrix is returned as it is.
    """
    gaps = np.isnan(values)
    incomplete = np.flatnonzero(gaps.any(axis=1))
    if not len(incomplete):
        return values
    from coexa._kernels.impute import nearest_donors

    known, present = np.where(gaps, 0.0, values), (~gaps).astype(np.float32)
    terms = np.hstack([known, present, known**2])
    filled = values.copy()

    def fill(block: slice) -> None:
        genes = incomplete[block]
        distances = np.hstack([-2 * known[genes], known[genes] ** 2, present[genes]]) @ terms.T
        with np.errstate(invalid="ignore"):
            distances /= present[genes] @ present.T
        rows, samples = map(np.ascontiguousarray, np.nonzero(gaps[genes]))
        nearest = np.full((len(rows), NEIGHBOURS), np.inf)
        donors = np.full(nearest.shape, -1, np.int32)
        nearest_donors(distances, gaps, rows, samples, nearest, donors)
        found = (donors >= 0).sum(axis=1)
        totals = known[donors, samples[:, None]].sum(axis=1, where=donors >= 0)
        own_mean = np.nanmean(values[genes], axis=1)[rows]
        filled[genes[rows], samples] = np.divide(totals, found, out=own_mean, where=found > 0)

    parallel_map(fill, blocks(len(incomplete), 128))
    return filled
