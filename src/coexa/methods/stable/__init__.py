"""The recommended modules: sets that recur across subsamples and hold in the samples left out."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa.derive import Derived
from coexa.derive.correlation import require_samples
from coexa.methods.stable.candidate import Candidate
from coexa.methods.stable.ensemble import MIN_SAMPLES, Ensemble
from coexa.methods.stable.hierarchy import arrange
from coexa.methods.stable.links import NEIGHBOURS
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.runs import Runs
from coexa.methods.stable.selection import Selection
from coexa.model import Clustering, Design, Integer, Method, Real, Shape
from coexa.prepare.order import identical_samples
from coexa.prepare.profiles import correlation_vectors

_MODULES, _GENES_PER_MODULE = 300, 60
_SURPLUS = 4 / 3  # some modules will find no place in the hierarchy
_FEW_SAMPLES = 15
_CLEARLY = 0.5  # a fit that earns a label even where samples are so few that chance reaches it


def _run(
    derived: Derived,
    *,
    fdr: float,
    min_size: int,
    max_modules: int | None,
    subsamples: int,
    rng: np.random.Generator,
) -> Clustering:
    n_genes = derived.n_genes
    require_samples(derived.shape.samples)
    # A sample's copy, held out, would confirm whatever the sample did by chance.
    samples = [first for first, *_ in identical_samples(derived.values)]
    if len(samples) < MIN_SAMPLES or n_genes < min_size:
        needs = f"{MIN_SAMPLES} different samples and {min_size} genes"
        return _nothing(derived, f"it takes {needs} to test one")
    kind = derived.recipe.correlation
    rows = correlation_vectors(derived.imputed().take(samples, axis=1), kind).astype(np.float32)
    whole = len(samples) == derived.shape.samples
    design = derived.design if whole else Design.independent(len(samples))
    ensemble = Ensemble(rows, derived.values.take(sorted(samples), axis=1), design, subsamples, rng)
    profiles = Profiles(rows)
    most = max_modules or max(_MODULES, n_genes // _GENES_PER_MODULE)
    selection = Selection(ensemble, profiles, fdr, min_size, round(_SURPLUS * most))
    if not selection.modules:
        return _nothing(derived, "no set of genes holds together better than in permuted data")
    modules, parents = arrange(selection, most)
    sets = Runs.of([module.genes for module in modules])
    stability, isolation = ensemble.stability(sets), ensemble.isolation(sets)
    rates = selection.fdr_per_p * np.array([module.p for module in modules])
    # First come the modules that another seed would find again.
    merit = stability**2 * isolation * ensemble.agreement(sets) ** 4
    return Clustering.from_sets(
        sets,
        n_genes,
        parents=parents,
        assignment=_assignment(modules, profiles),
        statistics={"stability": stability, "isolation": isolation, "fdr": rates},
        details={"max_modules": most, "max_p": selection.max_p, **_caveats(derived)},
    ).select(np.argsort(-merit, kind="stable"))


def _nothing(derived: Derived, why: str) -> Clustering:
    return Clustering.from_sets(
        [],
        derived.n_genes,
        parents=np.empty(0, int),
        statistics=dict.fromkeys(("stability", "isolation", "fdr"), np.empty(0)),
        details={"note": f"No modules found: {why}."},
    )


def _assignment(modules: list[Candidate], profiles: Profiles) -> Array:
    """Label each gene with the one of its modules that it follows best, if it follows any.

    A module that is under half as tight as the tightest is a background trend, and labels none.
    """
    labels = np.full(len(profiles.rows), -1, np.int32)
    best = np.full(len(labels), min(profiles.chance, _CLEARLY))
    fits = [profiles.fits(module.genes) for module in modules]
    tightness = np.array([np.median(own) for own in fits])
    for label in np.flatnonzero(2 * tightness >= tightness.max()):
        genes, better = modules[label].genes, fits[label] > best[modules[label].genes]
        labels[genes[better]], best[genes[better]] = label, fits[label][better]
    return labels


def _caveats(derived: Derived) -> dict[str, str]:
    notes = []
    if derived.shape.samples < _FEW_SAMPLES:
        notes.append(
            f"With {derived.shape.samples} samples, only large or very tight modules can be told "
            "from noise, and their edges are uncertain."
        )
    if not derived.recipe.signed:
        notes.append("The stable method is always signed: opposite profiles are separate modules.")
    return {"note": " ".join(notes)} if notes else {}


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    per_subsample = shape.profile_bytes // 6 + 200 * shape.genes
    return (
        8 * shape.profile_bytes
        + parameters["subsamples"] * per_subsample
        + 120 * NEIGHBOURS * shape.genes
    )


METHOD = Method(
    name="stable",
    summary="Finds nested modules that recur across subsamples and hold in the samples left out.",
    run=_run,
    parameters=(
        Real(
            "fdr",
            low=0,
            high=1,
            default=0.05,
            help="The share of the modules that permuted data may be expected to explain.",
        ),
        Integer("min_size", low=3, default=5, help="The fewest genes in a module."),
        Integer(
            "max_modules",
            low=1,
            help=f"The most modules to return. Default: "
            f"{_MODULES}, or one for every {_GENES_PER_MODULE} genes if that is more.",
        ),
        Integer("subsamples", low=2, default=16, help="How many subsamples to build trees on."),
    ),
    memory=_memory,
    family="ensemble",
    overlaps=True,
    leaves_out=True,
    random=True,
    cost="Time n²·d for each subsample; memory n·d.",
    notes="""\
The default, and the source of a run's recommended modules. It never sees annotation, needs no
number of modules, and finds none in noise. Modules nest under a short, disjoint top level, and
each has a stability, an isolation and a false discovery estimate.

It uses the recipe's correlation, always signed and standardised. It needs five samples.
[The recipe and its evidence](stable.md) have a page of their own.
""",
    citation="Introduced in coexa; the rank test is that of Friedman 1937, J Am Stat Assoc 32:675",
)
