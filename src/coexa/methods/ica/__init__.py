"""Modules from the tails of independent components."""

from typing import Any

import numpy as np
from numpy.random import Generator

from coexa._arrays import Array, blocks, frozen
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.methods.ica.rotation import rotate
from coexa.methods.ica.tails import median, outliers, robust_scores
from coexa.model import Clustering, CoexaError, Integer, Method, Real, Shape, Status
from coexa.prepare.profiles import centred

_VARIANCE_EXPLAINED, _MAX_COMPONENTS, _GENES_PER_COMPONENT = 0.95, 100, 20
_TOLERANCE = 0.06
"""Of the gradient, in units of 1 / √genes: about a fifth of its sampling error."""
_BLOCK, _MEDIAN_GENES = 2048, 8192


@shared
def _principal_axes(derived: Derived) -> tuple[Array, Array, Array]:
    """The genes as ICA sees them, their axes (samples, rank), and the mean square along each."""
    rows = centred(derived.imputed())
    if derived.recipe.standardise:
        variances = np.einsum("ij,ij->i", rows, rows)
        rows /= np.sqrt(variances + (median(variances) or 1))[:, None]
    rows -= centred(median(rows[:: 1 + len(rows) // _MEDIAN_GENES])[None])
    moments = sum(parallel_map(lambda part: rows[part].T @ rows[part], blocks(len(rows), _BLOCK)))
    squares, axes = np.linalg.eigh(moments / len(rows))
    kept = np.flatnonzero(squares > 1e-10 * squares[-1])[::-1]
    return frozen(rows), frozen(axes[:, kept]), frozen(squares[kept])


def _most_components(shape: Shape) -> int:
    return max(1, min(_MAX_COMPONENTS, shape.samples - 1, shape.genes // _GENES_PER_COMPONENT))


def independent_signals(
    derived: Derived, components: int | None, max_iterations: int, rng: Generator
) -> tuple[Array, int, bool]:
    """The float32 signals (components, genes), the iterations taken, and whether they converged."""
    rows, axes, squares = _principal_axes(derived)
    if components is None:
        enough = np.searchsorted(squares.cumsum(), _VARIANCE_EXPLAINED * squares.sum()) + 1
        components = min(int(enough), _most_components(derived.shape))
    if components > len(squares):
        raise CoexaError(
            f"ica needs {components:,} independent directions, but the centred genes vary in only "
            f"{len(squares):,}. Lower components, or add samples."
        )
    whitening = axes[:, :components] / np.sqrt(squares[:components])
    parts = parallel_map(lambda part: rows[part] @ whitening, blocks(len(rows), _BLOCK))
    white = np.concatenate(parts, dtype=np.float32)
    start = np.linalg.qr(rng.normal(size=(components, components)))[0]
    tolerance = _TOLERANCE / np.sqrt(len(white))
    rotation, iterations, converged = rotate(white, start, tolerance, max_iterations)
    return rotation.T.astype(np.float32) @ white.T, iterations, converged


def _run(
    derived: Derived,
    *,
    components: int | None,
    fdr: float,
    min_size: int,
    max_iterations: int,
    rng: Generator,
) -> Clustering:
    signals, iterations, converged = independent_signals(derived, components, max_iterations, rng)

    def tails(signal: Array) -> list[Array]:
        scores = robust_scores(signal, len(signals))
        genes = outliers(scores, fdr)
        return [genes[scores[genes] > 0], genes[scores[genes] < 0]]

    found = [
        (genes, component + 1)
        for component, both in enumerate(parallel_map(tails, signals))
        for genes in both
        if len(genes) >= min_size
    ]
    reason = f"The components were still turning after {iterations:,} steps; raise max_iterations."
    return Clustering.from_sets(
        [genes for genes, _ in found],
        derived.n_genes,
        status=Status.COMPLETE if converged else Status.NOT_CONVERGED,
        reason="" if converged else reason,
        statistics={"component": np.array([component for _, component in found], int)},
        details={"components": len(signals), "iterations": iterations},
    ).by_size()


def _grid(shape: Shape) -> list[dict[str, Any]]:
    counts = {max(1, round(share * _most_components(shape))) for share in (0.15, 0.3, 0.6)}
    return [{}, {"fdr": 0.001}, *({"components": count} for count in sorted(counts))]


METHOD = Method(
    name="ica",
    summary="Finds independent expression programmes, and the genes at either extreme of each.",
    run=_run,
    parameters=(
        Integer(
            "components",
            low=1,
            help="Components; each gives up to two modules. Default: as many as explain 95% of "
            "the variance, up to 100 and to one per 20 genes.",
        ),
        Real(
            "fdr", low=0, high=1, default=0.01, help="False discovery rate of a component's tails."
        ),
        Integer("min_size", low=1, default=5, help="Fewest genes in a module."),
        Integer("max_iterations", low=1, default=1000, help="Most steps of the rotation."),
    ),
    grid=_grid,
    memory=lambda shape, _: 4 * shape.profile_bytes + 32 * shape.samples**2,
    family="decomposition",
    overlaps=True,
    leaves_out=True,
    random=True,
    cost="Time n·d² once, then n·c² per iteration for c components; memory n·d.",
    notes="""\
Choose it when a gene may serve several programmes, or when a module shows in only a few samples.
It needs many samples: there are at most as many components as samples, less one.

Each gene is centred. If the recipe standardises, it is then divided by √(its variance + the median
variance), since full standardisation would flatten the very tails that make a module. Samples are
centred on their median, not their mean, which puts the bulk of the genes at zero however large a
module is. The leading principal components are whitened and rotated to minimise FastICA's log cosh
contrast, by quasi-Newton steps like those of Picard-O (Ablin, Cardoso and Gramfort 2018), but from
the Hessian's exact diagonal. Only heavy tails are sought.

Most genes have no part in a component, so the median and median absolute deviation of those within
3 SD define a normal null. That is widened by a factor of 1 + 1.5·√(components / genes), because the
rotation finds tails even in noise. Genes that depart from it at the false discovery rate `fdr`
(Benjamini and Hochberg) form two modules, one per tail; `component` pairs them.
""",
    citation="Hyvärinen 1999, IEEE Transactions on Neural Networks 10:626",
)
