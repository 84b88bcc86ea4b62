"""What each step and setting of `stable` earns: ``python -m benchmarks.ablation``.

Each row of the table in docs/stable.md changes one field of `Tuning`, mostly to turn its step off.
"""

from dataclasses import fields, replace
from functools import cache

import numpy as np

import coexa
from benchmarks import page, recovery
from coexa._parallel import thread_pool
from coexa.derive import Derived
from coexa.methods.stable import TUNING, find_modules
from coexa.methods.stable.tuning import Tuning
from coexa.model import Clustering, Expression
from coexa.model.results import positions_of
from coexa.prepare import prepare

CHANGES = {
    "held_out": 0.5,
    "flattening": (0,),
    "overall_flattening": (1.0,),
    "many_genes": 0,
    "outlying": 100,
    "neighbours": 15,
    "floor_quantile": 1,
    "isolation_power": 1,
    "exact_genes": 0,
    "size_step": 0.6,
    "sampled_genes": 10**6,
    "min_held_out_correlation": 0,
    "min_score": 0.15,
    "weak_score": 0,
    "enough_candidates": 0,
    "min_fit": 0,
    "fit_gap": 2,
    "seed_size_power": 0,
    "largest_size": 3000,
    "oversize_power": -0.3,
    "min_seed_priority": 0,
    "min_free_share": 0,
    "seed_fit": 0,
    "tight_fit": 0.35,
    "tight_score": 0,
    "min_seed_share": 0,
    "min_halves_correlation": -1,
    "large": 10**6,
    "join_correlation": 2,
    "part_correlation": 2,
    "part_gap": -1,
    "vote_rounds": 0,
    "min_votes": 0,
    "loyalty": 0,
    "chance_cost": 0,
    "relative_fit": 0,
    "min_tested_share": 1,
    "min_child_share": 1,
    "max_child_size": 0.5,
    "good_merit": 9,
    "nested_share": 1,
    "min_residual": 0,
    "min_core_correlation": -1,
    "same_direction": 2,
    "many_directions": 1,
    "tight_merit": 9,
    "untested_score": 0,
    "merit_size_power": 1,
    "clear_recurrence": 0,
}
REAL = "eisen1998", "ecoli_m3d", "gasch2000", "spellman1998"


def clustered(derived: Derived, tuning: Tuning) -> Clustering:
    defaults = {"fdr": 0.05, "min_size": 5, "max_modules": None, "subsamples": None}
    return find_modules(derived, **defaults, rng=np.random.default_rng(0), tuning=tuning)


@cache
def real(name: str) -> Derived:
    prepared = prepare(recovery.matrix(name), coexa.Recipe())
    return Derived(prepared.expression, design=prepared.design)


PLANTED = {
    "tight and tiny modules beside nested parts": (
        (1200, 40, 0.5),
        [(0, 400, 0.8), (0, 30, 1), (30, 130, 0.5), (400, 600, 5)]
        + [(start, start + 6, 1) for start in range(600, 900, 6)],
    ),
    "a programme of large parts": (
        (2500, 60, 0.7),
        [(0, 1000, 1)] + [(start, start + 200, 0.6) for start in range(0, 1000, 200)],
    ),
    "a programme of many small parts": (
        (1500, 100, 0.6),
        [(0, 1000, 1)] + [(start, start + 20, 0.8) for start in range(0, 600, 20)],
    ),
    "a programme of faint parts": (
        (2500, 100, 1),
        [(0, 1000, 1)] + [(start, start + 100, 0.55) for start in range(0, 1000, 100)],
    ),
    "very tight modules": ((1500, 20, 0.1), [(start, start + 300, 1) for start in (0, 300, 600)]),
    "loose modules among many other genes": (
        (4000, 24, 1),
        [(0, 400, 1), (400, 500, 1), (500, 550, 1.5)],
    ),
}
"""Genes, samples and the noise's SD; then each set's first gene, its end and its strength."""


@cache
def planted() -> list[tuple[Derived, list[np.ndarray]]]:
    """The simulator's clusters, and the `PLANTED` sets."""
    simulation, rng = coexa.simulate(scattered=1, sd=0.4), np.random.default_rng(0)
    cases = [(Derived(simulation.expression), list(simulation.truth))]
    for (genes, samples, noise), sets in PLANTED.values():
        values = noise * rng.normal(size=(genes, samples))
        for start, stop, strength in sets:
            values[start:stop] += strength * rng.normal(size=samples)
        cases.append((Derived(Expression(values)), [np.arange(*own[:2]) for own in sets]))
    return cases


def scores(tuning: Tuning) -> list[str]:
    """Three scores as geometric means over the real data; then misses and extras among planted."""
    rows, missed, extra = [], 0, 0
    for name in REAL:
        genes = recovery.matrix(name).genes
        found = clustered(real(name), tuning).placed(positions_of(real(name).genes, genes), genes)
        recovered = [recovery.recovery(name, each) for each in (found, recovery.first_main(found))]
        rows.append([*recovered, recovery.saelens(name)(found)])
    for derived, truth in planted():
        found = [set(genes.tolist()) for genes in clustered(derived, tuning)]
        matched = sum(
            any(len(own & true) >= 0.8 * len(own | true) for own in found)
            for true in map(set, truth)
        )
        missed, extra = missed + len(truth) - matched, extra + len(found) - matched
    means = np.prod(rows, axis=0) ** (1 / len(rows))
    return [f"{means[0]:.1f}", f"{means[1]:.1f}", f"{means[2]:.2f}", str(missed), str(extra)]


def main() -> None:
    variants = {"Defaults": TUNING} | {
        f"`{field.name}`: {getattr(TUNING, field.name)} → {CHANGES[field.name]}": replace(
            TUNING, **{field.name: CHANGES[field.name]}
        )
        for field in fields(Tuning)
    }
    with thread_pool():
        for label, tuning in variants.items():
            cells = [label, *scores(tuning)]
            print(page.row(cells), flush=True)
            page.record("ablation", cells, recovery.PAGE)


if __name__ == "__main__":
    main()
