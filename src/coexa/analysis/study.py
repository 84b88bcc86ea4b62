"""Methods against simulated truth: the study of Thalamuthu et al. 2006, as tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa.derive import Derived
from coexa.methods import as_method, execute, is_built_in
from coexa.model import Clustering, CoexaError, ModuleCount, Shape
from coexa.scoring.agreement import weighted_rand
from coexa.simulation.lognormal import CLUSTERS, SAMPLES, simulate
from coexa.store.digest import digest
from coexa.store.folder import Folder
from coexa.sweep.runner import Resources, run_tasks
from coexa.sweep.settings import Setting
from coexa.sweep.tasks import Outcome, Task


class Condition(NamedTuple):
    """One of the paper's settings: its type of perturbation, and the arguments of `simulate`."""

    type: str
    scattered: float
    sd: float


_NOISE = (0.05, 0.1, 0.2, 0.4, 0.8, 1.2)
CONDITIONS = (
    *(Condition("I", scattered, 0.0) for scattered in (0.0, 0.05, 0.1, 0.2, 0.6, 1.0, 2.0)),
    *(Condition("II", 0.0, sd) for sd in _NOISE),
    *(Condition("III", scattered, sd) for scattered in (1.0, 2.0) for sd in _NOISE),
)
PAPER_METHODS = ("complete", "kmeans", "pam", "som", "model-based", "tight")
_PAPER_PARAMETERS: dict[str, dict[str, Any]] = {
    "kmeans": {"starts": 100, "init": "random"},
    "pam": {"starts": 100},
    **{name: {"distance": "euclidean"} for name in ("single", "complete", "average", "mcquitty")},
}
_LARGEST = Shape(2500, SAMPLES)  # 200% scattered genes around unusually large clusters


def variants(methods: Sequence[Any]) -> dict[str, Setting]:
    """Settings by label. Each is a method, or text such as ``kmeans:starts=1,init=kmeans++``.

    What is not given is as in the paper, and a method that takes k is told the true one.
    """
    settings = {}
    for entry in methods:
        name, _, text = entry.partition(":") if isinstance(entry, str) else (entry, "", "")
        pairs = [part.partition("=") for part in text.split(",") if part]
        given = {key.strip().replace("-", "_"): value.strip() for key, _, value in pairs}
        method = as_method(name)
        told = {"k": CLUSTERS} if any(isinstance(p, ModuleCount) for p in method.parameters) else {}
        label = entry if isinstance(entry, str) else method.name
        if label in settings:
            raise CoexaError(f"Two of the study's methods are called {label}.")
        settings[label] = Setting(method, told | _PAPER_PARAMETERS.get(method.name, {}) | given)
    return settings


@dataclass(frozen=True, kw_only=True, eq=False)
class _DataSetTask(Task):
    """Simulate one matrix and run every variant on it, so that they share what they derive."""

    settings: Mapping[str, Setting]
    condition: Condition
    seed: int
    keeps_labels: bool

    def run(self, data: None) -> dict[str, Any]:
        simulation = simulate(self.condition.scattered, self.condition.sd, self.seed)
        derived, truth = Derived(simulation.expression), simulation.truth.labels
        rows, labels = [], {}
        for label, setting in self.settings.items():
            start = perf_counter()
            try:
                found = execute(derived, setting.method, setting.parameters, self.seed)
            except Exception as error:  # as in a sweep, one failure does not stop the rest
                rows.append(_failed(label, Outcome.of_error(error)))
            else:
                rows.append(_scored(label, found, truth, perf_counter() - start))
                labels[label] = found.labels
        return {"rows": rows, "labels": labels if self.keeps_labels else {}}


def _scored(label: str, found: Clustering, truth: Array, seconds: float) -> dict[str, Any]:
    return {
        "method": label,
        "weighted_rand": weighted_rand(truth, found.labels),
        "modules": len(found),
        "assigned": found.n_assigned / found.n_genes,
        "estimated_k": found.details["k"] if "k_criterion" in found.details else np.nan,
        "seconds": seconds,
        "status": found.status.value,
        "reason": found.reason,
    }


def _failed(label: str, outcome: Outcome) -> dict[str, Any]:
    return {"method": label, "status": outcome.status.value, "reason": outcome.reason}


_COLUMNS = (
    *(*Condition._fields, "seed", "method", "weighted_rand", "modules", "assigned"),
    *("estimated_k", "seconds", "status", "reason"),
)


@dataclass(frozen=True, eq=False)
class StudyResults:
    """What a study found.

    Attributes
    ----------
    scores
        One row per condition, replicate and method. ``seed`` is the replicate's, for `simulate`.
    parameters
        Each method's parameters, by its label.
    labels
        For the first replicate, each method's label per gene, by condition.
    """

    scores: pd.DataFrame
    parameters: Mapping[str, Mapping[str, Any]]
    labels: Mapping[Condition, Mapping[str, Array]]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row per condition and method: the replicates scored, their mean and its error."""
        groups = self.scores.groupby([*Condition._fields, "method"], sort=False)["weighted_rand"]
        return groups.agg(replicates="count", mean="mean", standard_error="sem").reset_index()


def identity(settings: Mapping[str, Setting], seed: int) -> str:
    """A digest of a study. More replicates or conditions leave it the same, and so extend it."""
    return digest("study", seed, [(label, s.parameters) for label, s in settings.items()])


def run_study(
    settings: Mapping[str, Setting],
    conditions: Sequence[Condition],
    seeds: range,
    resources: Resources,
    folder: Folder | None = None,
) -> StudyResults:
    """Run every setting on each condition's matrix for each seed. Call it in a `thread_pool`."""
    resolved = {label: s.method.resolve(s.parameters) for label, s in settings.items()}
    memory = sum(s.method.memory(_LARGEST, resolved[label]) for label, s in settings.items())
    study = identity(settings, seeds[0])
    reusable = all(is_built_in(s.method) for s in settings.values())
    tasks = [
        _DataSetTask(
            key=digest(study, condition, seed),
            label=f"replicate {seed}",
            group=str(condition),
            memory=memory,
            reusable=reusable,
            settings=settings,
            condition=condition,
            seed=seed,
            keeps_labels=seed == seeds[0],
        )
        for seed in seeds
        for condition in conditions
    ]
    resources.progress.stage("Simulating and clustering", len(tasks))
    rows, labels = [], {}
    for task, outcome in zip(tasks, run_tasks(tasks, None, resources, folder), strict=True):
        value = outcome.value or {"rows": [_failed(n, outcome) for n in settings], "labels": {}}
        rows += [{**task.condition._asdict(), "seed": task.seed, **row} for row in value["rows"]]
        if task.keeps_labels:
            labels[task.condition] = value["labels"]
    return StudyResults(pd.DataFrame(rows, columns=_COLUMNS), resolved, labels)
