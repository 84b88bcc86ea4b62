"""Model-based clustering: a mixture of Gaussians and uniform noise."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa._parallel import available_cores
from coexa.derive import Derived
from coexa.methods._counts import counts_around, planned_k
from coexa.methods.model_based.families import FAMILIES
from coexa.methods.model_based.search import best_mixture
from coexa.model import (
    Choice,
    Clustering,
    CoexaError,
    Flag,
    Integer,
    Method,
    ModuleCount,
    Real,
    Shape,
    Status,
)

_REPORTED = ("covariance", "bic", "log_likelihood", "iterations")


def _run(
    derived: Derived, *, k: int, covariance: str | None, min_correlation: float, **options: Any
) -> Clustering:
    families = list(FAMILIES) if covariance == "auto" else [covariance or "VII"]
    notes = []
    try:
        best = best_mixture(derived, k, families, **options)
    except CoexaError:
        if covariance is not None:
            raise
        best = best_mixture(derived, k, ["EII"], **options)
        notes.append("VII was singular or empty from every start, so all modules share one spread.")
    modules = Clustering.from_labels(best.labels, best.posteriors.max(axis=0)).by_size()
    if options["noise"] and derived.recipe.standardise:
        diffuse = _mean_correlations(derived, modules) < min_correlation
        if diffuse.any():
            notes.append(
                f"{diffuse.sum()} of the {k} Gaussians held {modules.sizes[diffuse].sum():,} genes "
                f"with a mean correlation below {min_correlation:g}; those are left out as noise."
            )
            modules = modules.select(np.flatnonzero(~diffuse))
    details = {name: getattr(best, name) for name in _REPORTED}
    modules = replace(modules, details={**details, "note": " ".join(notes)} if notes else details)
    if best.converged:
        return modules
    reason = f"The likelihood still rose after {best.iterations} iterations; raise max_iterations."
    return replace(modules, status=Status.NOT_CONVERGED, reason=reason)


def _mean_correlations(derived: Derived, modules: Clustering) -> Array:
    """The mean correlation of the pairs of genes in each module; 1 for a single gene."""
    rows, sizes = derived.standardised(), modules.sizes
    sums = np.array([np.square(rows[genes].sum(axis=0)).sum() for genes in modules])
    over_pairs = sums / (derived.shape.samples - 1) - sizes
    return np.divide(over_pairs, sizes * (sizes - 1), out=np.ones(len(sizes)), where=sizes > 1)


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    k = planned_k(shape, parameters)
    per_fit = 3 * shape.profile_bytes + (16 * k + 1024) * shape.genes
    fits = 30 if parameters["covariance"] == "auto" else 5
    kept = 8 * k * shape.genes * fits
    return 6 * shape.profile_bytes + kept + min(available_cores(), fits) * per_fit


METHOD = Method(
    name="model-based",
    summary="Fits k Gaussian modules over a background of noise, and leaves the noise out.",
    run=_run,
    parameters=(
        ModuleCount(),
        Choice(
            "covariance",
            choices=(*FAMILIES, "auto"),
            help="The modules' shape; auto chooses by BIC. Default: VII, or EII if that fails.",
        ),
        Flag("noise", default=True, help="Add a uniform component, whose genes are left out."),
        Real(
            "min_correlation",
            low=-1,
            high=1,
            default=0.2,
            help="Count a Gaussian as noise if the mean correlation of its genes is below this.",
        ),
        Real("tolerance", low=0, default=1e-6, help="Stop at this relative log-likelihood gain."),
        Integer("max_iterations", low=1, default=1000, help="Most iterations of one EM run."),
    ),
    grid=lambda shape: [
        {**count, "covariance": covariance}
        for count in counts_around(shape, 0.25, 0.5, 1)
        for covariance in (None, "EEE")
    ],
    memory=_memory,
    family="model",
    leaves_out=True,
    k_criterion="bic",
    cost="Time n²·d for the starts, then n·k·d per iteration (n·k·d² for VVV); memory n·(d + k).",
    notes="""\
Choose it when many genes belong to no module. `membership` is the posterior probability, and
`details` has the `covariance`, `log_likelihood` and `bic` (larger is better, as in mclust).

| `covariance` | Each module is | Shared by all modules |
|---|---|---|
| `EII`, `VII` | a sphere | `EII` |
| `EEI`, `VVI` | an ellipsoid along the axes | `EEI` |
| `EEE`, `VVV` | any ellipsoid | `EEE` |

`VII` lets modules differ in tightness, and is quick with any number of samples. `VVV` needs more
genes than samples in every module. `auto` fits all six, of mclust's 14, and keeps the best BIC.

- Standardised genes fill one dimension fewer than there are samples, which makes full covariances
  singular. Such data is first turned onto its principal axes, which `EEI` and `VVI` then follow.
- With under three genes per sample, the noise fills a cube instead of the genes' bounding box.
- There are five starts. Each takes as noise the 0, 10, 30, 50 or 70% of
  genes that are farthest from their fifth neighbour, and cuts a Ward tree of the rest.
- Starts are compared at 100 times the `tolerance`, and only the likeliest is finished. The default
  is a tenth of mclust's, at which EM is still climbing. `max_iterations` limits each of the two
  stages, and `iterations` counts the second.
- A start that meets an empty component or a singular covariance is dropped. If all do, that is an
  error, except that the default first falls back from `VII` to `EII`.
- With tens of samples, one wide Gaussian explains unrelated genes far better than uniform noise
  does, and they would come back as the largest module. So a Gaussian whose genes correlate below
  `min_correlation` is reported as noise, with a note, leaving fewer than k modules. This needs
  `noise` and standardised genes, and does not change the fit; −1 turns it off.
""",
    citation="Fraley and Raftery 2002, Journal of the American Statistical Association 97:611",
)
