"""Whether the genes show the effect of a grouping of the samples."""

from collections.abc import Sequence

import numpy as np

from coexa._arrays import Array
from coexa.model.groupings import averages, count, indicators, lies_within
from coexa.model.linear import basis_of
from coexa.prepare.work import spread

_ALPHA = 0.05
_MIN_RESPONDING = 5
_GENES_FOR_SHARE = 1000


def has_effect(
    genes: Array, grouping: Array, others: Sequence[Array] = (), share: float = 0
) -> bool:
    """Whether the groups differ, beyond what the other groupings explain, or that is untestable.

    They do if a few genes, and this `share` of all, pass at 5% FDR, or many at p < 0.05.
    """
    p = _p_values(genes, grouping, others)
    if p is None:
        return True
    discovered = np.sort(p) <= _ALPHA * np.arange(1, len(p) + 1) / len(p)
    many = np.mean(p < _ALPHA) > _ALPHA + max(_ALPHA, 3 * (_ALPHA / len(p)) ** 0.5)
    return bool(many or discovered[max(_MIN_RESPONDING, round(share * len(p))) - 1 :].any())


def affected_share(genes: Array, grouping: Array) -> float:
    """The share of the genes that differ between the groups at p < 0.05."""
    p = _p_values(spread(genes, _GENES_FOR_SHARE), grouping, ())
    return 0 if p is None else float(np.mean(p < _ALPHA))


def _p_values(genes: Array, grouping: Array, others: Sequence[Array]) -> Array | None:
    """Each gene's F test, on the means of the coarsest of the `others` that lies within."""
    from scipy.special import fdtrc

    finer = [other for other in others if lies_within(other, grouping)]
    means = averages(min(finer, key=count, default=np.arange(len(grouping))))
    crossing = [indicators(other) for other in others if not lies_within(other, grouping)]
    known = means.T @ np.hstack([np.ones((len(grouping), 1)), *crossing])
    without, full = basis_of(known), basis_of(np.hstack([known, means.T @ indicators(grouping)]))
    tested, left = full.shape[1] - without.shape[1], len(full) - full.shape[1]
    if tested < 1 or left < 1:
        return None
    values = genes @ means
    total, before, after = (
        np.vecdot(part, part) for part in (values, values @ without, values @ full)
    )
    ratios = np.maximum(after - before, 0) / tested / (np.maximum(total - after, 1e-9) / left)
    return fdtrc(tested, left, ratios)
