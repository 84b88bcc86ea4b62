"""A simulated experiment for trying coexa. Nothing in it is real biology."""

from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa.model import Expression, GeneSets, Note

_SAMPLES, _UNRELATED, _DECOYS = 48, 700, 40
_PROGRAMMES = {150: (20, 12), 110: (16,), 80: (10,), 50: (), 35: (), 24: (), 14: (), 9: ()}
"""Each programme's size, and the sizes of the complexes inside it."""


class Experiment(NamedTuple):
    """A matrix, gene sets for its modules among decoys, and a sample sheet's columns."""

    expression: Expression
    gene_sets: GeneSets
    traits: dict[str, Array]


def demo_experiment() -> Experiment:
    """Programmes with complexes inside; the first three follow treatment, time and batch."""
    rng = np.random.default_rng(0)
    treated, hours = np.arange(_SAMPLES) >= _SAMPLES // 2, np.tile(np.repeat([0, 2, 4, 8], 6), 2)
    second_batch = np.arange(_SAMPLES) % 2 == 1
    drivers = rng.normal(size=(len(_PROGRAMMES), _SAMPLES))
    for driver, trait in zip(drivers, (treated, hours, second_batch), strict=False):
        driver[:] = 0.5 * driver + (trait - trait.mean()) / trait.std()
    values = rng.normal(size=(sum(_PROGRAMMES) + _UNRELATED, _SAMPLES))
    free, modules = rng.permutation(len(values)), {}
    for number, (size, complexes) in enumerate(_PROGRAMMES.items(), 1):
        inside, free = np.split(free, [size])
        values[inside] += rng.uniform(1, 2.2, (size, 1)) * drivers[number - 1]
        modules[f"simulated programme {number}"] = inside
        parts = np.split(inside, np.cumsum(complexes, dtype=int))[:-1]
        for letter, genes in zip("ab", parts, strict=False):
            values[genes] += 1.6 * rng.normal(size=_SAMPLES)
            modules[f"simulated complex {number}{letter}"] = genes
    names = np.array([f"SIM{gene + 1:04}" for gene in range(len(values))])
    # As in real annotation, a set misses some of its module and holds some unrelated genes.
    sets = {
        name: [*genes[rng.random(len(genes)) < 0.8], *rng.choice(free, len(genes) // 5)]
        for name, genes in modules.items()
    }
    for number in range(1, _DECOYS + 1):
        sets[f"simulated decoy {number}"] = list(rng.choice(len(values), rng.integers(8, 90)))
    samples = np.array([f"sample{sample + 1:02}" for sample in range(_SAMPLES)])
    note = Note("simulated", "These data and gene sets are simulated, and say nothing of biology.")
    return Experiment(
        Expression(0.5 * values.round(3), tuple(names), tuple(samples), notes=(note,)),
        GeneSets.from_mapping({name: names[genes] for name, genes in sets.items()}, "simulated"),
        {
            "sample": samples,
            "treatment": np.where(treated, "treated", "control"),
            "hours": hours,
            "batch": np.where(second_batch, "B", "A"),
        },
    )
