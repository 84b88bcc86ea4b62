"""Decide once how each trait of a sample sheet is tested, in each data set."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa.model import Design, Note, Recipe, Traits, some
from coexa.model.formula import formula_terms
from coexa.model.levels import level_names
from coexa.model.survival import Survival, survival_outcomes
from coexa.prepare.design.roles import is_treatment
from coexa.scoring.traits.combine import combined
from coexa.scoring.traits.cox import cox_test
from coexa.scoring.traits.linear import f_test
from coexa.scoring.traits.result import Result, Rows
from coexa.scoring.traits.terms import (
    Variable,
    design_terms,
    formula_variable,
    ordered_variable,
    plain_variable,
    term_name,
)
from coexa.scoring.traits.units import Question, model_for

_MAX_STEPS = 6
_Test = Callable[[Rows], Result]


class Finding(NamedTuple):
    """A term's result over all the data sets, and in each one that could test it."""

    trait: str
    overall: Result
    by_dataset: dict[int, Result]


class TraitPlan:
    """The tests of a sheet's traits, ready to run on any rows.

    Attributes
    ----------
    notes
        Which traits were read as survival, and which cannot be tested.
    """

    def __init__(self, traits: Traits | None, design: Design, recipe: Recipe) -> None:
        columns, levels = (traits.columns, traits.levels) if traits else ({}, {})
        outcomes = survival_outcomes(columns)
        self._datasets = design.datasets
        self._tests: list[dict[str, _Test | None]] = []
        for dataset in range(design.datasets.max() + 1 if columns else 0):
            inside = design.datasets == dataset
            own = {name: values[inside] for name, values in columns.items()}
            part = design.of_dataset(dataset)
            plain = {name: plain_variable(name, own[name], levels.get(name, ())) for name in own}
            self._tests.append(dict(_tests(own, plain, outcomes, inside, part, recipe)))
        self._names = list(dict.fromkeys(name for tests in self._tests for name in tests))
        self._independent = not _share_subjects(columns, design)
        self.notes = tuple(map(_survival_note, outcomes))
        if untested := tuple(n for n in self._names if not any(t.get(n) for t in self._tests)):
            message = (
                f"Could not test {some(untested)}: too few independent samples or subjects are "
                "left, given the covariates and the other factors."
            )
            self.notes += (Note("untested-traits", message, untested),)

    def run(self, rows: Rows) -> list[Finding]:
        """Test every term in these rows."""
        results: dict[str, dict[int, Result]] = {name: {} for name in self._names}
        for dataset, tests in enumerate(self._tests):
            own = rows.of_samples(self._datasets == dataset)
            for name, test in tests.items():
                if test:
                    results[name][dataset] = test(own)
        return [
            Finding(name, combined(list(each.values()), self._independent), each)
            for name, each in results.items()
            if each
        ]


def _tests(
    columns: Mapping[str, Array],
    plain: Mapping[str, Variable],
    outcomes: list[Survival],
    inside: Array,
    design: Design,
    recipe: Recipe,
) -> Iterator[tuple[str, _Test | None]]:
    """The test of each term that varies in one data set, or None if it cannot be tested."""
    survival = {name for outcome in outcomes for name in outcome.columns}
    removed = [plain[name] for name in recipe.covariates if name in plain and plain[name].varies]
    designed = [n for n in dict.fromkeys([*design.factors, design.time]) if n in columns]
    ordered = {n for n in designed if n == design.time or _is_dose(plain[n])}
    factors = [
        ordered_variable(plain[n], columns[n]) if n in ordered else plain[n] for n in designed
    ]
    if recipe.design:
        written = formula_terms(recipe.design, columns)
        parts = {
            f: formula_variable(f, plain[f.trait], columns[f.trait], f.trait in ordered)
            for term in written
            for f in term
        }
        model = [tuple(parts[factor] for factor in term) for term in written]
        designed = [factor.trait for factor in parts]
    else:
        model = design_terms([factor for factor in factors if factor.name not in survival])
    model = [t for t in model if all(v.varies and v.name != design.subject for v in t)]
    others = [(v,) for name, v in plain.items() if v.varies and name not in designed]
    for term in [*model, *others]:
        if (name := term_name(term)) in {design.subject, *recipe.covariates, *survival}:
            continue
        # An interaction that nobody asked for takes no degrees of freedom from the main effects.
        given = [t for t in model if term in model and (recipe.design or len(t) <= len(term))]
        units = design.subjects, design.conditions, design.weights
        fit = model_for(Question(term, given, removed, factors, *units))
        if fit and fit.can_test():
            yield name, partial(f_test, term=term, model=fit)
        elif len(term) == 1 or recipe.design:
            yield name, None
    for (name, *_), time, event in outcomes:
        if event is not None:
            yield name, cox_test(time[inside], event[inside], design.subjects, removed)


def _is_dose(factor: Variable) -> bool:
    """Whether a factor's numbers are steps that were set, and not a measurement of each group."""
    return factor.kind == "line" and (len(factor.levels) <= _MAX_STEPS or is_treatment(factor.name))


def _share_subjects(columns: Mapping[str, Array], design: Design) -> bool:
    """Whether a subject's name is in two data sets, as when they are tissues of the same donors."""
    names = [
        set(level_names(columns[part.subject][design.datasets == dataset]))
        for dataset, part in enumerate(design.parts)
        if part.subject in columns
    ]
    return sum(map(len, names)) > len(set().union(*names))


def _survival_note(outcome: Survival) -> Note:
    *times, status = outcome.columns
    if outcome.event is None:
        message = (
            f"{some(times)} looks like survival, and was not tested, since 1 in {status} could "
            "mean an event or a censored time. Name that column event, or censored."
        )
        return Note("survival", message, outcome.columns, warning=True)
    events, censored = np.sum(outcome.event == 1), np.sum(outcome.event == 0)
    message = (
        f"Tested {some(times)} with {status} as survival, by a Cox model: {events:,} samples with "
        f"an event, and {censored:,} censored."
    )
    return Note("survival", message, outcome.columns)
