"""The soft threshold: the lowest power at which connectivity looks scale-free."""

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint, parallel_map
from coexa.derive import Derived, shared
from coexa.methods.wgcna.network import FAINTEST, link_strengths

POWERS = (*range(1, 11), *range(12, 21, 2))
GOOD_FIT = 0.85
_BINS = 10


@shared
def fit_table(derived: Derived, kind: str) -> dict[str, list[float]]:
    """For each of `POWERS`, the scale-free fit and the mean, median and maximum connectivity."""
    connectivities = _connectivities(derived, kind)
    fits, slopes = zip(*map(_scale_free_fit, connectivities), strict=True)
    return {
        "powers": list(POWERS),
        "r_squared": list(fits),
        "slopes": list(slopes),
        "mean_connectivity": connectivities.mean(axis=1).tolist(),
        "median_connectivity": np.median(connectivities, axis=1).tolist(),
        "max_connectivity": connectivities.max(axis=1).tolist(),
    }


def fitting_power(table: dict[str, list[float]]) -> float | None:
    """The lowest power whose fit is good and falling, if there is one."""
    rows = zip(table["powers"], table["r_squared"], table["slopes"], strict=True)
    return next((power for power, fit, slope in rows if fit > GOOD_FIT and slope < 0), None)


def fallback_power(n_samples: int, kind: str) -> int:
    """What WGCNA's authors advise when no power fits."""
    power = 9 - sum(n_samples >= limit for limit in (20, 30, 40))
    return 2 * power if kind == "signed" else power


def _connectivities(derived: Derived, kind: str) -> Array:
    """Each gene's summed adjacency at each power: float64 (powers, genes)."""
    shape = len(POWERS), derived.n_genes

    def sums_from(index: int) -> Array:
        rows = derived.blocks[index]
        sums = np.zeros(shape, np.float32)
        for columns in derived.blocks[index:]:
            checkpoint()
            links = link_strengths(derived.correlation_tile(rows, columns), kind)
            if rows == columns:
                links = np.triu(links, 1)
            steps = {1: links, 2: links * links}
            down, across = (np.ones(side, np.float32) for side in links.shape)
            raised = np.ones_like(links)
            for total, step in zip(sums, np.diff(POWERS, prepend=0), strict=True):
                raised *= steps[step]
                raised += FAINTEST
                total[rows] += raised @ across
                total[columns] += down @ raised
        return sums

    return sum(parallel_map(sums_from, range(len(derived.blocks))), np.zeros(shape))


def _scale_free_fit(connectivity: Array) -> tuple[float, float]:
    """R² and slope of log frequency on log connectivity, over bins of equal width."""
    low, high = connectivity.min(), connectivity.max()
    if high - low <= 1e-5 * high:
        return 0.0, 0.0
    edges = np.linspace(low, high, _BINS + 1)
    bins = np.searchsorted(edges[1:-1], connectivity)
    counts, totals = (np.bincount(bins, weights, _BINS) for weights in (None, connectivity))
    means = np.divide(totals, counts, out=(edges[:-1] + edges[1:]) / 2, where=totals > 0)
    (xx, xy), (_, yy) = np.cov(np.log10(means), np.log10(counts / len(bins) + 1e-9))
    return float(xy**2 / (xx * yy)) if yy else 0.0, float(xy / xx)
