"""The recommended modules: sets that recur across subsamples and hold in the samples left out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from coexa.derive import Derived
from coexa.derive.correlation import MIN_SAMPLES, require_samples
from coexa.methods.stable.ensemble import Ensemble
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.tree import module_tree, no_modules
from coexa.methods.stable.tuning import Tuning
from coexa.model import Clustering, Integer, Method, Real, Shape
from coexa.model.design import Split
from coexa.prepare.profiles import correlation_vectors

TUNING = Tuning()
_SUBSAMPLES, _SUBSAMPLES_OF_MANY_GENES = 10, 8
_FEW_SAMPLES = 15
_MIN_HELD_OUT = 2


def find_modules(
    derived: Derived,
    *,
    fdr: float,
    min_size: int,
    max_modules: int | None,
    subsamples: int | None,
    rng: np.random.Generator,
    tuning: Tuning = TUNING,
) -> Clustering:
    """Run the method. Only tests and the ablation benchmark change the `tuning`."""
    require_samples(derived.shape.samples)
    count = _subsamples(subsamples, derived.n_genes, tuning)
    splits = [derived.design.split(rng, tuning.held_out) for _ in range(count)]
    splits = [split for split in splits if _can_test(split, derived)]
    if len(splits) < 2 or derived.n_genes < min_size:
        needs = f"{MIN_SAMPLES + _MIN_HELD_OUT} independent samples and {min_size} genes"
        return _noted(no_modules(derived.n_genes), f"No modules found: a test takes {needs}.")
    recipe, samples = derived.recipe, derived.design.effective_samples
    rows = correlation_vectors(derived.imputed(), recipe.correlation).astype(np.float32)
    profiles = Profiles(rows, samples, recipe.signed, tuning)
    ensemble = Ensemble(profiles, derived.values, splits, min_size, tuning)
    modules = module_tree(ensemble, profiles, fdr, min_size, tuning)
    if not len(modules):
        why = "no set of genes holds together better than in permuted data"
        return _noted(modules, f"No modules found: {why}.")
    if max_modules is not None and len(modules) > max_modules:
        note = f"Kept the best {max_modules:,} of {len(modules):,} modules, as max_modules asks."
        modules = _noted(_best(modules, max_modules), note)
    if derived.shape.samples < _FEW_SAMPLES:
        modules = _noted(
            modules,
            f"With {derived.shape.samples} samples, only large or very tight modules can be told "
            "from noise, and their edges are uncertain.",
        )
    return modules


def _run(derived: Derived, **parameters: Any) -> Clustering:
    modules = find_modules(derived, **parameters)
    return replace(modules, details={**modules.details, "evidence": "co-expression"})


def _subsamples(given: int | None, n_genes: int, tuning: Tuning) -> int:
    return given or (_SUBSAMPLES_OF_MANY_GENES if n_genes > tuning.many_genes else _SUBSAMPLES)


def _can_test(split: Split, derived: Derived) -> bool:
    gene = derived.imputed()[:1]
    training, evidence = split.training(gene).shape[1], split.evidence(gene).shape[1]
    return training >= MIN_SAMPLES and evidence >= _MIN_HELD_OUT


def _best(modules: Clustering, count: int) -> Clustering:
    """The first `count` modules, where a main module counts as early as its best child."""
    mains = modules.main_labels[modules.members[modules.offsets[:-1]]]
    wanted = dict.fromkeys(np.column_stack([mains, np.arange(len(modules))]).ravel().tolist())
    return replace(modules.select(sorted(list(wanted)[:count])), given_names=())


def _noted(modules: Clustering, note: str) -> Clustering:
    note = f"{modules.details.get('note', '')} {note}".strip()
    return replace(modules, details={**modules.details, "note": note})


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    per_subsample = shape.profile_bytes // 6 + 200 * shape.genes
    return (
        8 * shape.profile_bytes
        + _subsamples(parameters["subsamples"], shape.genes, TUNING) * per_subsample
        + 120 * TUNING.neighbours * shape.genes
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
        Integer("max_modules", low=1, help="The most modules to return. Default: all that pass."),
        Integer(
            "subsamples",
            low=2,
            help=f"How many subsamples to build trees on. Default: {_SUBSAMPLES}, or "
            f"{_SUBSAMPLES_OF_MANY_GENES} with over {TUNING.many_genes:,} genes.",
        ),
    ),
    memory=_memory,
    family="ensemble",
    overlaps=True,
    leaves_out=True,
    random=True,
    cost="Time n²·d for each subsample; memory n·d.",
    notes="""\
The default, and the source of a run's recommended modules. It never sees annotation, needs no
number of modules, and finds none in noise. They form a tree under disjoint main modules, and
each has a stability, an isolation and a false discovery estimate.

It uses the recipe's correlation, signed or not, and always standardises. It needs five samples.
[The recipe and its evidence](stable.md) have a page of their own.
""",
    citation="Introduced in coexa; the rank test is that of Friedman 1937, J Am Stat Assoc 32:675",
)
