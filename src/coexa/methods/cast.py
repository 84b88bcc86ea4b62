"""The cluster affinity search technique."""

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.derive import Derived
from coexa.methods._similarity_range import (
    SimilarityRange,
    similarity_range,
    single_precision,
    stringency_parameter,
)
from coexa.model import Clustering, CoexaError, Integer, Method, Needs, Real, Status

_READS_PER_CALL = 1 << 25


def _run(
    derived: Derived, *, threshold: float | None, stringency: float, max_iterations: int
) -> Clustering:
    similarity, extent = derived.similarity(), similarity_range(derived)
    rescaled = derived.supplied is None
    if threshold is None:
        level = extent.level(stringency)
        threshold = (1 + level) / 2 if rescaled else level
    elif rescaled and not 0 <= threshold <= 1:
        raise CoexaError(
            f"threshold must be from 0 to 1, not {threshold:g}: it applies to (1 + r) / 2."
        )
    else:
        level = 2 * threshold - 1 if rescaled else threshold
    level = single_precision(level)

    # A gene that is this similar to no other can only be a module of its own.
    labels = np.arange(derived.n_genes)
    free = np.flatnonzero(extent.closest >= level).astype(np.uint32)
    unsettled = 0
    while len(free):
        inside, settled = _next_module(similarity, extent, level, free, max_iterations)
        members, free = free[inside], free[~inside]
        labels[members] = members[0]
        unsettled += not settled
    reason = f"{unsettled:,} modules were still changing; raise max_iterations."
    return Clustering.from_labels(
        labels,
        status=Status.NOT_CONVERGED if unsettled else Status.COMPLETE,
        reason=reason if unsettled else "",
        details={"threshold": threshold},
    ).by_size()


def _next_module(
    similarity: Array, extent: SimilarityRange, level: float, free: Array, max_iterations: int
) -> tuple[Array, bool]:
    """Which `free` genes form the module that the first of them opens, and whether it settled."""
    from coexa._kernels.cast import move_genes

    affinity, inside = np.zeros(len(free)), np.zeros(len(free), bool)
    state = similarity, extent.absent, extent.top, level, free, affinity, inside
    limit = 1 + _READS_PER_CALL // len(free)

    def phase(size: int, sign: int) -> int:
        while True:
            checkpoint()
            before, size = size, move_genes(*state, size, sign, limit)
            if abs(size - before) < limit:
                return size

    size = 0
    for _ in range(max_iterations):
        grown = phase(size, 1)
        if grown == size:
            return inside, True
        size = phase(grown, -1)
    return inside, False


METHOD = Method(
    name="cast",
    summary="Builds one module at a time, of genes whose mean similarity to it passes a threshold.",
    run=_run,
    parameters=(
        Real(
            "threshold",
            help="Least mean similarity to a module, on the scale (1 + r) / 2: 0.875 is r = 0.75. "
            "A supplied similarity is not rescaled.",
        ),
        stringency_parameter("threshold", 0.8),
        Integer(
            "max_iterations",
            low=1,
            default=100,
            help="Most alternations of adding and releasing genes, per module.",
        ),
    ),
    grid=lambda shape: [{"stringency": value} for value in (0.5, 0.6, 0.7, 0.8, 0.9)],
    memory=lambda shape, _: shape.square_bytes + 6 * shape.profile_bytes + (1 << 25),
    needs=Needs.SYMMETRIC,
    family="graph",
    cost="Time and memory n².",
    notes="""\
Choose it for tight modules of any size when their number is unknown. A gene that fits nowhere is a
module of one.

A module opens with the first free gene. It takes in the free gene of highest mean similarity while
that reaches the threshold, releases the member of lowest while that does not, and alternates until
nothing changes. A member's mean includes its similarity to itself.

The scale of `threshold` is MeV's. MeV skips the release phase for absolute correlation; coexa never
does. In a supplied similarity, a gene's similarity to itself is the greatest in the matrix, and a
missing link counts as 0, or as the least similarity if that is negative.
""",
    citation="Ben-Dor, Shamir and Yakhini 1999, Journal of Computational Biology 6:281",
)
