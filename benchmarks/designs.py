"""Experiments in which no gene has anything to do with another, and modules planted among them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks import inputs
from coexa import io
from coexa.model import Expression, Recipe, Traits
from coexa.prepare import prepare

GENES = 1000
Generator = np.random.Generator


@dataclass(frozen=True)
class Experiment:
    """A matrix, its sample sheet, and the covariates to remove."""

    values: np.ndarray
    sheet: dict[str, np.ndarray] = field(default_factory=dict)
    covariates: tuple[str, ...] = ()

    def inputs(self, rng: Generator, with_sheet: bool) -> tuple[Expression, Recipe, Traits | None]:
        """The arguments of `prepare`. Names say nothing, and without a sheet neither do options."""
        samples = tuple(f"S{number}" for number in rng.permutation(self.values.shape[1]))
        genes, values = tuple(f"G{number}" for number in range(len(self.values))), self.values
        if with_sheet and self.sheet:
            traits = io.read_traits(pd.DataFrame(self.sheet, samples), samples)
            return Expression(values, genes, samples), Recipe(covariates=self.covariates), traits
        for name in self.covariates:
            values = values - pd.DataFrame(values.T).groupby(self.sheet[name]).transform("mean").T
        return Expression(np.round(values, 3), genes, samples), Recipe(), None


def named(prefix: str, labels: np.ndarray) -> np.ndarray:
    return np.char.add(prefix, labels.astype(str))


def noise(rng: Generator, samples: int) -> np.ndarray:
    return rng.normal(size=(GENES, samples))


def effect(rng: Generator, labels: np.ndarray, share: float = 1) -> np.ndarray:
    """An effect for each group, whose size differs from gene to gene; a `share` of them has one."""
    sizes = rng.lognormal(0, 0.6, (GENES, 1)) * (rng.random((GENES, 1)) < share)
    return sizes * noise(rng, labels.max() + 1)[:, labels]


def autoregressive(rng: Generator, length: int, low: float, high: float) -> np.ndarray:
    """Series whose correlation from step to step differs among the genes."""
    rho, steps = rng.uniform(low, high, GENES), noise(rng, length)
    for step in range(1, length):
        steps[:, step] = rho * steps[:, step - 1] + (1 - rho**2) ** 0.5 * steps[:, step]
    return steps


def grid(*counts: int) -> np.ndarray:
    return np.indices(counts).reshape(len(counts), -1)


def replicates(rng: Generator, conditions: int, sizes: tuple[int, ...], share: float = 1):
    labels = rng.permutation(np.repeat(np.arange(conditions), rng.choice(sizes, conditions)))
    values = effect(rng, labels, share) + 0.6 * noise(rng, len(labels))
    return Experiment(values, {"condition": named("C", labels)})


def series(rng: Generator, length: int, low: float, high: float):
    return Experiment(autoregressive(rng, length, low, high), {"time": np.arange(length)})


def smooth(rng: Generator, length: int, width: float):
    times = np.arange(length)
    variances, axes = np.linalg.eigh(np.exp(-0.5 * ((times[:, None] - times) / width) ** 2))
    curves = noise(rng, length) * np.maximum(variances, 0) ** 0.5 @ axes.T
    sizes = rng.lognormal(0, 0.4, (GENES, 1))
    return Experiment(sizes * curves + 0.3 * noise(rng, length), {"time": times})


def rhythms(rng: Generator, length: int, period: int):
    times, phases = np.arange(length), rng.uniform(0, 2 * np.pi, (GENES, 1))
    waves = rng.lognormal(0, 0.4, (GENES, 1)) * np.sin(2 * np.pi * times / period + phases)
    return Experiment(waves + 0.5 * noise(rng, length), {"time": times})


def random_walks(rng: Generator, length: int):
    values = noise(rng, length).cumsum(axis=1) + 0.3 * noise(rng, length)
    return Experiment(values, {"time": np.arange(length)})


def doses(rng: Generator):
    drug, dose, _ = grid(3, 5, 2)
    values = effect(rng, drug, 0.6) * dose / 3 + 0.6 * noise(rng, len(dose))
    return Experiment(values, {"drug": named("D", drug), "dose": dose})


def centred_series(rng: Generator, lengths: tuple[int, ...]):
    parts = [autoregressive(rng, length, 0.6, 0.9) for length in lengths]
    values = np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts])
    labels = np.repeat(np.arange(len(lengths)), lengths)
    times = np.hstack([np.arange(length) for length in lengths])
    return Experiment(values, {"series": named("run", labels), "time": times})


def replicated_series(rng: Generator, strains: int, length: int):
    strain, time, _ = grid(strains, length, 3)
    courses = np.hstack([autoregressive(rng, length, 0.5, 0.9) for _ in range(strains)])
    shared = autoregressive(rng, length, 0.5, 0.9)[:, time]
    values = shared + 0.6 * courses[:, strain * length + time] + 0.5 * noise(rng, len(time))
    return Experiment(values, {"strain": named("strain", strain), "time": time})


def factorial(rng: Generator, first: int, second: int):
    genotype, treatment, _ = grid(first, second, 3)
    values = effect(rng, genotype) + effect(rng, treatment) + 0.6 * noise(rng, len(genotype))
    values += 0.5 * effect(rng, genotype * second + treatment)
    return Experiment(
        values, {"genotype": named("g", genotype), "treatment": named("t", treatment)}
    )


def repeated(
    rng: Generator, subjects: int, visits: int, remove: bool = False, treated: bool = True
):
    subject, visit = grid(subjects, visits)
    courses = np.hstack([autoregressive(rng, visits, 0.3, 0.8) for _ in range(subjects)])
    values = effect(rng, subject) + courses + 0.5 * treated * effect(rng, visit, 0.5)
    sheet = {"subject": named("P", subject), "visit": named("V", visit)}
    return Experiment(values, sheet, ("subject",) * remove)


def batches(rng: Generator, count: int, size: int, remove: bool):
    batch, _ = grid(count, size)
    values = effect(rng, batch) + noise(rng, len(batch))
    return Experiment(values, {"batch": named("B", batch)}, ("batch",) * remove)


def replicates_in_batches(rng: Generator, remove: bool):
    condition, batch = grid(14, 3)
    values = effect(rng, condition) + effect(rng, batch) + 0.6 * noise(rng, len(batch))
    sheet = {"condition": named("C", condition), "batch": named("B", batch)}
    return Experiment(values, sheet, ("batch",) * remove)


def counts(rng: Generator, logs: np.ndarray, depths: np.ndarray | float = 1) -> np.ndarray:
    return rng.poisson(rng.lognormal(4, 2, (GENES, 1)) * depths * np.exp(logs)).astype(float)


def lanes(rng: Generator, conditions: int, libraries: int):
    condition, library, lane = grid(conditions, libraries, 2)
    library += libraries * condition
    logs = 0.3 * noise(rng, library.max() + 1)[:, library] + 0.3 * effect(rng, condition)
    sheet = {"condition": named("C", condition), "lane": named("L", lane)}
    return Experiment(counts(rng, logs), sheet)


def duplicates(rng: Generator):
    original = np.append(np.arange(20), rng.choice(20, 8))
    return Experiment(noise(rng, 20)[:, original], {"patient": named("P", original)})


def depth(rng: Generator, samples: int, fold: float):
    depths = np.exp(rng.uniform(-np.log(fold), 0, samples))
    values = counts(rng, 0.3 * noise(rng, samples), depths)
    return Experiment(values, {"weight": rng.normal(size=samples)})


@cache
def real(name: str) -> tuple[np.ndarray, pd.DataFrame]:
    prepared = prepare(io.read_expression(inputs.DATA / name / "matrix.tsv.gz"), Recipe())
    sheet = pd.read_csv(inputs.DATA / name / "samples.tsv", sep="\t", index_col=0)
    return prepared.values, sheet.loc[list(prepared.expression.samples)]


def permuted(rng: Generator, name: str, units: tuple[str, ...]):
    """Real data, with an order of whole conditions, and of their replicates, for each gene."""
    values, sheet = real(name)
    sheet = sheet.reset_index(drop=True)
    groups = [group.index for _, group in sheet.groupby(list(units))]
    columns = np.array([group for group in groups if len(group) == max(map(len, groups))])
    chosen = values[rng.choice(len(values), 2 * GENES, replace=False)]
    shuffled = [rng.permutation(rng.permuted(columns, axis=1)) for _ in chosen]
    values = np.take_along_axis(chosen, np.reshape(shuffled, (len(chosen), -1)), axis=1)
    return Experiment(values, {k: v.to_numpy() for k, v in sheet.loc[columns.ravel()].items()})


def flat(rng: Generator, strains: int, length: int):
    strain, time, _ = grid(strains, length, 3)
    return Experiment(noise(rng, len(time)), {"strain": named("strain", strain), "time": time})


def planted(rng: Generator, background: Callable[[Generator], Experiment], like=None):
    """Eight modules of 50 genes. Each follows a profile from `like`, or that of some other gene."""
    experiment = background(rng)
    values = experiment.values / experiment.values.std(axis=1, keepdims=True)
    profiles = like(rng, experiment.sheet) if like else values[-8:]
    modules = np.split(np.arange(400), 8)
    for genes, profile in zip(modules, profiles, strict=False):
        values[genes] = profile / profile.std() + 0.55 * values[genes]
    return replace(experiment, values=values[:-8]), modules


def by_condition(rng: Generator, sheet: dict[str, np.ndarray]) -> np.ndarray:
    return effect(rng, np.unique(sheet["condition"], return_inverse=True)[1])


def by_time(rng: Generator, sheet: dict[str, np.ndarray]) -> np.ndarray:
    return autoregressive(rng, sheet["time"].max() + 1, 0.6, 0.6)[:, sheet["time"]]


_REPLICATED = partial(replicates, conditions=22, sizes=(3,))
PLANTED = {
    "22 conditions × 3": partial(planted, background=_REPLICATED),
    "22 conditions × 3, in the means only": partial(
        planted, background=_REPLICATED, like=by_condition
    ),
    "Series of 12 × 3 among flat genes": partial(
        planted, background=partial(flat, strains=1, length=12), like=by_time
    ),
    "2 strains × 8 times × 3 among flat genes": partial(
        planted, background=partial(flat, strains=2, length=8), like=by_time
    ),
    "Series of 48": partial(planted, background=partial(series, length=48, low=0.5, high=0.9)),
    "Series of 12 × 3": partial(
        planted, background=partial(replicated_series, strains=1, length=12)
    ),
    "18 pairs": partial(
        planted, background=partial(repeated, subjects=18, visits=2, treated=False)
    ),
    "14 conditions in 3 batches": partial(
        planted, background=partial(replicates_in_batches, remove=False)
    ),
}

NULLS: dict[str, Callable[[Generator], Experiment]] = {
    "8 conditions × 3": partial(replicates, conditions=8, sizes=(3,)),
    "12 conditions × 4": partial(replicates, conditions=12, sizes=(4,)),
    "50 conditions × 2": partial(replicates, conditions=50, sizes=(2,)),
    "20 conditions × 1 to 5": partial(replicates, conditions=20, sizes=(1, 2, 3, 4, 5)),
    "16 conditions × 3, a fifth respond": partial(replicates, conditions=16, sizes=(3,), share=0.2),
    "5 conditions × 12": partial(replicates, conditions=5, sizes=(12,)),
    "Factorial, 4 × 5 × 3": partial(factorial, first=4, second=5),
    "Factorial, 2 × 10 × 3": partial(factorial, first=2, second=10),
    "Series of 24, ρ = 0.9": partial(series, length=24, low=0.9, high=0.9),
    "Series of 60, ρ from 0 to 0.95": partial(series, length=60, low=0, high=0.95),
    "Smooth series of 20": partial(smooth, length=20, width=2),
    "Smooth series of 48": partial(smooth, length=48, width=5),
    "Rhythms of any phase, 24 times": partial(rhythms, length=24, period=12),
    "Random walks of 12": partial(random_walks, length=12),
    "3 drugs × 5 doses × 2": doses,
    "4 centred series": partial(centred_series, lengths=(18, 24, 17, 14)),
    "6 short centred series": partial(centred_series, lengths=(7,) * 6),
    "Series of 12 × 3": partial(replicated_series, strains=1, length=12),
    "2 strains × 6 times × 3": partial(replicated_series, strains=2, length=6),
    "20 libraries × 2 lanes": partial(lanes, conditions=20, libraries=1),
    "10 conditions × 3 × 2 lanes": partial(lanes, conditions=10, libraries=3),
    "Duplicates": duplicates,
    "18 treated pairs": partial(repeated, subjects=18, visits=2),
    "18 pairs, removed": partial(repeated, subjects=18, visits=2, remove=True, treated=False),
    "18 treated pairs, removed": partial(repeated, subjects=18, visits=2, remove=True),
    "12 subjects × 3 visits, removed": partial(repeated, subjects=12, visits=3, remove=True),
    "8 subjects × 8 visits": partial(repeated, subjects=8, visits=8),
    "3 subjects × 12 visits": partial(repeated, subjects=3, visits=12),
    "8 batches of 4, removed": partial(batches, count=8, size=4, remove=True),
    "3 batches of 12, removed": partial(batches, count=3, size=12, remove=True),
    "3 batches of 12": partial(batches, count=3, size=12, remove=False),
    "14 conditions in 3 batches": partial(replicates_in_batches, remove=False),
    "14 conditions in 3 batches, removed": partial(replicates_in_batches, remove=True),
    "Depth, 100-fold": partial(depth, samples=30, fold=100),
    "Depth, 10-fold": partial(depth, samples=80, fold=10),
    "fission, permuted": partial(permuted, name="fission", units=("strain", "minute")),
    "t47d, permuted": partial(permuted, name="t47d", units=("treatment", "mutation")),
    "flu_challenge, subjects permuted": partial(permuted, name="flu_challenge", units=("subject",)),
    "flu_challenge, times permuted": partial(permuted, name="flu_challenge", units=("hours",)),
}
