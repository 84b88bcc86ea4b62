"""The range of useful preferences, and the search for one that gives k clusters."""

from dataclasses import replace

import numpy as np

from coexa._arrays import blocks
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.methods.affinity._links import links_of
from coexa.methods.affinity._propagate import Propagation
from coexa.model import Clustering, CoexaError, Status

_PROBES = (1e-3, 1e-2, 1e-1)
_BISECTIONS = 20
_PAIR_WORK, _PAIR_COLUMNS = 500_000_000, 16


@shared
def quantile_of(derived: Derived, share: float) -> float:
    """That quantile of the similarities between different items."""
    return links_of(derived).quantile(share)


@shared
def preference_range(derived: Derived, exact: bool = False) -> tuple[float, float]:
    """The preferences at which one or two clusters, and all items alone, become the best answer.

    The lower end is only a lower bound, unless `exact`, which takes time n³.
    """
    links = links_of(derived)
    strongest = np.sort(links.strongest[links.strongest > -np.inf])
    if not len(strongest):
        raise CoexaError("No two items are linked, so every preference leaves each item alone.")
    two_exemplars = _best_pair(derived) if exact else strongest[2:].sum()
    return float(links.column_sums().max() - two_exemplars), float(strongest[-1])


def _best_pair(derived: Derived) -> float:
    from coexa._kernels.exemplars import best_pair_sum

    n_items = derived.n_genes
    columns = np.empty((n_items, n_items))
    for rows in derived.blocks:
        columns[:, rows] = derived.similarity_rows(rows, np.float64).T
    np.fill_diagonal(columns, 0)
    spans = blocks(n_items, min(max(_PAIR_WORK // n_items**2, 1), _PAIR_COLUMNS))
    return max(parallel_map(lambda span: best_pair_sum(columns, span.start, span.stop), spans))


def with_k_clusters(
    derived: Derived, propagate: Propagation, k: int, tolerance: float
) -> Clustering:
    """Bisect the preference until the number of clusters is within ``tolerance × k`` of `k`."""
    if k >= derived.n_genes:
        raise CoexaError(f"k is {k:,}, but it must be less than the {derived.n_genes:,} items.")
    runs = _search(derived, replace(propagate, traces=False), k, tolerance * k)
    closest = min(reversed(runs), key=lambda modules: abs(len(modules) - k))
    if propagate.traces:
        closest = propagate(links_of(derived), closest.details["preference"])
    closest = replace(closest, details={**closest.details, "preferences_tried": len(runs)})
    if abs(len(closest) - k) > tolerance * k:
        reason = (
            f"None of {len(runs)} preferences gave {k:,} clusters; the closest gave "
            f"{len(closest):,}. Raise k_tolerance, or merge clusters with exemplar-tree."
        )
        return replace(closest, status=Status.NOT_CONVERGED, reason=reason)
    if len(closest) != k:
        note = f"There are {len(closest):,} clusters, not {k:,}; set k_tolerance to 0 to insist."
        return replace(closest, details={**closest.details, "note": note})
    return closest


def _search(derived: Derived, propagate: Propagation, k: int, slack: float) -> list[Clustering]:
    links = links_of(derived)
    low, high = preference_range(derived)
    if low >= high:  # skipping forbidden links can turn the bound over
        low = high - derived.n_genes * (high - quantile_of(derived, 0.0) or 1)
    runs = []
    # The bound is far too low as a rule, and the lower the preference, the slower the run.
    for preference in [high - share * (high - low) for share in _PROBES]:
        runs.append(propagate(links, preference))
        if 0 < len(runs[-1]) < k:
            low = preference
            break
    for _ in range(_BISECTIONS):
        if abs(len(runs[-1]) - k) <= slack:
            break
        middle = (low + high) / 2
        runs.append(propagate(links, middle))
        low, high = (middle, high) if len(runs[-1]) < k else (low, middle)
    return runs
