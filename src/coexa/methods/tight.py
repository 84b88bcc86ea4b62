"""Tight clustering: the sets of genes that k-means keeps together, whatever the subsample and k."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from coexa._arrays import Array
from coexa._parallel import checkpoint, parallel_map
from coexa.derive import Derived
from coexa.methods._counts import usual_k
from coexa.methods._kmeans import Points, as_keys, kmeans, nearest, points_of, subsample
from coexa.model import Clustering, Integer, Method, ModuleCount, Real

_SPARE_CENTRES = _LEAST_K = 5
_MOST_RAISES = 10
_LEAST_REMAINING = 0.1


@dataclass(frozen=True)
class _Search:
    """The search for one tight cluster; the fields are the method's parameters."""

    alpha: float
    beta: float
    subsamples: int
    fraction: float
    candidates: int
    starts: int
    rng: Generator

    def stable_set(self, points: Points, first_k: int, last_k: int) -> Array | None:
        """The largest candidate at some k + 1 that is also one at k, for the lowest such k."""
        previous = None
        for k in range(first_k, last_k + 1):
            if k > min(self.fraction * len(points), len(points.distinct)):
                break
            current = _candidates(self._histories(points, k), self.alpha, self.candidates)
            if previous is not None:
                stable = np.flatnonzero(_best_jaccard(current, previous) >= self.beta)
                if len(stable):
                    return current == stable[0]
            previous = current
        return None

    def _histories(self, points: Points, k: int) -> Array:
        """Every point's nearest centre in each subsample's k-means: int32 (n, subsamples)."""

        def labels(rng: Generator) -> Array:
            sample = points.take(subsample(len(points), self.fraction, rng))
            fit = kmeans(sample, k, rng, starts=self.starts, init="random")
            return nearest(points, fit.centres)

        return np.column_stack(parallel_map(labels, self.rng.spawn(self.subsamples)))


def _candidates(histories: Array, alpha: float, keep: int) -> Array:
    """Label the `keep` largest of twice as many tight sets by falling size, and the rest −1."""
    from coexa._kernels.tight import take_candidate

    _, first, groups, counts = np.unique(as_keys(histories), True, True, True)
    distinct, allowed = histories[first], int(alpha * histories.shape[1] + 1e-9)
    members, scratch = np.empty_like(counts), np.empty_like(counts)
    owners = np.full(len(counts), 2 * keep)
    for candidate in range(2 * keep):
        checkpoint()
        owners[members[: take_candidate(distinct, counts, allowed, members, scratch)]] = candidate
    labels = owners[groups]
    largest = np.argsort(-np.bincount(labels, minlength=2 * keep)[: 2 * keep], kind="stable")
    ranks = np.full(2 * keep + 1, -1)
    ranks[largest[:keep]] = np.arange(keep)
    return ranks[labels]


def _best_jaccard(current: Array, previous: Array) -> Array:
    """Each candidate's largest overlap over union with a candidate of the `previous` labels."""
    width = max(current.max(), previous.max()) + 2
    table = np.bincount((current + 1) * width + previous + 1, minlength=width**2).reshape(width, -1)
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return (table / np.maximum(unions, 1))[1:, 1:].max(axis=1, initial=0)


def _run(derived: Derived, *, k: int, first_k: int | None, **options: Any) -> Clustering:
    points, search = points_of(derived), _Search(**options)
    first_k = first_k or max(k + _SPARE_CENTRES, usual_k(len(points)))
    remaining = np.arange(len(points))
    modules: list[Array] = []
    while len(modules) < k and len(remaining) >= _LEAST_REMAINING * len(points):
        lowered = max(first_k - len(modules), min(first_k, _LEAST_K))
        inside = search.stable_set(points.take(remaining), lowered, first_k + _MOST_RAISES)
        if inside is None:
            break
        modules.append(remaining[inside])
        remaining = remaining[~inside]
    details: dict[str, Any] = {"first_k": first_k}
    if len(modules) < k:
        details["note"] = f"Only {len(modules):,} of the {k:,} modules asked for are tight."
    return Clustering.from_sets(modules, len(points), details=details).by_size()


METHOD = Method(
    name="tight",
    summary="Finds up to k modules that stay together when genes are resampled; leaves the rest.",
    run=_run,
    parameters=(
        ModuleCount(help="The most modules to find. Default: √(genes / 2)."),
        Integer(
            "first_k",
            low=2,
            help="Centres of the first k-means runs. Default: k + 5, or √(genes / 2) if more.",
        ),
        Real(
            "alpha",
            low=0,
            high=0.5,
            default=0.1,
            help="Share of the subsamples that may part two genes of a module.",
        ),
        Real(
            "beta",
            low=0.01,
            high=1,
            default=0.6,
            help="Least Jaccard index of a module with itself when k-means has one more centre.",
        ),
        Integer("subsamples", low=1, default=10, help="Subsamples for each number of centres."),
        Real("fraction", low=0.1, high=1, default=0.7, help="Share of the genes in a subsample."),
        Integer(
            "candidates", low=1, high=100, default=7, help="Sets compared per number of centres."
        ),
        Integer("starts", low=1, default=1, help="k-means starts on each subsample."),
    ),
    grid=lambda shape: [{"k": k} for k in (5, 10, 20, 30) if k == 5 or k <= shape.genes // 10],
    memory=lambda shape, p: 5 * shape.profile_bytes + 32 * shape.genes * p["subsamples"],
    family="resampling",
    leaves_out=True,
    random=True,
    cost="About 25·k runs of k-means; memory n·d.",
    notes="""\
Choose it when most genes belong to no module and a short, reliable list matters more than
coverage. Modules are taken out one at a time, the most stable first.

`first_k` matters most. Too few centres make even unrelated genes stay together, and too many split
true modules: where no gene is scattered, expect only the cores of some. The paper asks for at
least k + 5; the default also grows with the number of genes.

Candidates are compared by overlap over union, as in the paper; R's `tightClust` divides by the
size of one of them. Genes with the same labels in every subsample are handled as one, so there is
no comembership matrix. The search also ends when too few different genes remain for k-means.
""",
    citation="Tseng and Wong 2005, Biometrics 61:10",
)
