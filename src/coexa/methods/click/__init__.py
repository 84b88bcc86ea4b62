"""CLICK-style clustering: cores by minimum cuts, then adoption and merging."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coexa._arrays import Array
from coexa.derive import Derived, shared
from coexa.methods._budget import Budget, BudgetSpentError, search_status
from coexa.methods._similarity_range import (
    SimilarityRange,
    range_of,
    similarity_range,
    stringency_parameter,
)
from coexa.methods.click.mixture import Mixture, fit_by_em, fit_to_tail, sample_pairs
from coexa.methods.click.modules import Modules
from coexa.model import Choice, Clustering, CoexaError, Integer, Method, Needs, Real

_TAIL_STRINGENCY = 0.7
_MIN_ASSIGNED_SHARE = 0.05  # of the genes
_FELL_BACK = "The fit by EM left nearly every gene out, so the most similar pairs served as mates."


@shared
def _signed(derived: Derived) -> tuple[Array, SimilarityRange]:
    """The signed similarity and its range. Two normal distributions cannot model |r|."""
    if derived.supplied is not None or derived.recipe.signed:
        return derived.similarity(), similarity_range(derived)
    return derived.correlation_matrix(), range_of(derived.correlation_matrix())


def _run(
    derived: Derived,
    *,
    homogeneity: float | None,
    stringency: float | None,
    fit: str,
    min_size: int,
    budget: int,
    rng: Generator,
) -> Clustering:
    if derived.n_genes < min_size:
        return Clustering.from_sets([], derived.n_genes)
    similarity, extent = _signed(derived)
    low, high = (-1, 1) if derived.supplied is None else (extent.absent, extent.top)
    if homogeneity is not None and not low <= homogeneity <= high:
        raise CoexaError(
            f"homogeneity is a similarity, from {low:g} to {high:g}, not {homogeneity:g}."
        )
    pairs, reads = np.maximum(sample_pairs(similarity, rng), extent.absent), Budget(budget)
    span = 2 if derived.supplied is None else float(extent.closest.max() - pairs.min())
    scale = span / 2 or 1
    if homogeneity is None and stringency is not None:
        homogeneity = extent.level(stringency)

    def by_tail() -> Clustering:
        level = extent.level(_TAIL_STRINGENCY) if homogeneity is None else homogeneity
        return _cluster(derived, fit_to_tail(pairs, level, scale), min_size, reads)

    if fit == "tail":
        return by_tail()
    by_em = _cluster(derived, fit_by_em(pairs, homogeneity, scale), min_size, reads)
    if fit == "em" or by_em.n_assigned >= _MIN_ASSIGNED_SHARE * derived.n_genes or by_em.reason:
        return by_em
    modules = by_tail()
    if modules.n_assigned < by_em.n_assigned and not modules.reason:
        return by_em
    return replace(modules, details={**modules.details, "note": _FELL_BACK})


def _cluster(derived: Derived, mixture: Mixture, min_size: int, budget: Budget) -> Clustering:
    from coexa.methods.click.cores import CoreSearch

    similarity, extent = _signed(derived)
    threshold = mixture.threshold()
    search = CoreSearch(similarity, mixture, min_size, budget)
    modules = Modules(similarity, extent.absent, threshold)
    linked = extent.closest > threshold
    finished, found = True, -1
    try:
        while len(modules) > found:
            found = len(modules)
            free = np.flatnonzero(linked & (modules.labels < 0)).astype(np.uint32)
            for core in search.cores(free):
                modules.open(core)
            modules.adopt()
    except BudgetSpentError:
        finished = False
    modules.merge()
    modules.adopt()
    details = {**mixture._asdict(), "threshold": threshold if math.isfinite(threshold) else None}
    stop = search_status(finished, "some cores were never sought", "raise the homogeneity")
    return Clustering.from_labels(modules.labels, details=details, **stop).by_size()


METHOD = Method(
    name="click",
    summary="CLICK-style: cuts the similarity graph until each part is probably one module.",
    run=_run,
    parameters=(
        Real(
            "homogeneity",
            help="Mean similarity of two genes in one module. Default: fitted to the data.",
        ),
        stringency_parameter("homogeneity", None),
        Choice(
            "fit",
            choices=("auto", "em", "tail"),
            default="auto",
            help="How mates are told from other pairs: by EM, as the upper tail of the "
            "similarities, or by the tail only if EM leaves nearly every gene out (auto).",
        ),
        Integer("min_size", low=2, default=5, help="Fewest genes in a core."),
        Integer("budget", low=0, default=100_000, help="Most weights to read, in millions."),
    ),
    grid=lambda shape: [{}, *({"stringency": value} for value in (0.5, 0.6, 0.8))],
    memory=lambda shape, _: 2 * shape.square_bytes + 4 * shape.profile_bytes + (1 << 25),
    needs=Needs.SYMMETRIC,
    family="graph",
    leaves_out=True,
    random=True,
    cost="Time about n² per module; memory n².",
    notes="""\
Choose it for a few broad modules when their number is unknown. No source of CLICK is public, so
this is a CLICK-style method, and it will not reproduce the original program's modules.

1. Two normal distributions are fitted to the similarities of up to 100,000 random pairs: one for
   mates, whose mean `homogeneity` can fix, and one for other pairs. Correlation is always signed.
2. A pair's weight is its log odds of being mates, made monotone. The *threshold* is the similarity
   at which that turns positive.
3. In each component of the positive weights, the gene of least total weight is peeled off while
   that total is not positive. What is left is a core if its exact minimum cut on the positive
   weights is still positive with the negative ones; otherwise both sides are searched again.
4. Genes join the module of highest mean similarity, if that reaches the threshold. Steps 3 and 4
   repeat on the genes left over until no core appears.
5. Modules whose mean similarity reaches the threshold merge, and adopt once more.

On real data the correlations often form a single hump, in which EM finds hardly a pair that is more
likely mates than not. The *tail* fit, which is not in the paper, takes as mates the most similar
pairs: as many as average `homogeneity` (by default, that of stringency 0.7), and at most half. It
takes over where EM assigns under 5% of the genes, unless it assigns fewer still. The result's note
says when this happened, and `fit="em"` forbids it.

In a supplied similarity, a missing link counts as 0, or as the least similarity if that is
negative. The many zeros of an edge list then make every edge look like mates, so use `leiden` or a
clique method for one that has chance edges.

The budget counts weights read; once it runs out, step 5 uses the cores found so far.
""",
    citation="Sharan and Shamir 2000, Proceedings of ISMB 8:307",
)
