"""The design that a sample sheet declares."""

import re
from collections.abc import Mapping

import numpy as np

from coexa._arrays import Array
from coexa.model import CoexaError, Design, Recipe, Traits, some
from coexa.model.dependence import Dependence
from coexa.model.errors import unknown
from coexa.prepare.covariates import trait_of
from coexa.prepare.design import roles
from coexa.prepare.design.labels import count, crossed, labels_of, lies_within, replicated_share
from coexa.prepare.design.summary import MIN_COHORT, summarised
from coexa.prepare.order import by_name

_MIN_REPLICATED = 0.6
"""The share of the samples that have a replicate, in a replicated experiment."""

_MAX_IMBALANCE = 0.5
"""The variance of the conditions' sizes over their mean. Traits that fall by chance give 1."""

_MIN_COHORT_TRAITS = 3
_MIN_SUBJECTS = 5
_NUMBER = re.compile(r"(?:(?<![A-Za-z0-9])-)?[0-9]+(?:\.[0-9]+)?")
_HOURS = {"s": 1 / 3600, "m": 1 / 60, "h": 1, "d": 24, "w": 168, "mo": 730, "y": 8766}
_UNIT = re.compile(r"[0-9][ _]?(mo|[smhdwy])", re.IGNORECASE)
_BEFORE = re.compile(r"pre|before|base|control|ctrl|early|untreated", re.IGNORECASE)


def from_sheet(samples: tuple[str, ...], traits: Traits | None, recipe: Recipe) -> Design:
    """The design that the traits and the recipe declare, for the samples in this order."""
    traits = traits or Traits(samples, {})
    terms = _terms(recipe.design, traits) if recipe.design else ()
    named = tuple(dict.fromkeys(name for term in terms for name in term))
    _check_names(recipe, named, traits)
    columns = {name: trait_of(traits, name, samples) for name in sorted(traits.columns)}
    groups = {name: labels_of(*column) for name, column in columns.items()}
    varying = [name for name, labels in groups.items() if count(labels) > 1]

    subject = recipe.subject or _subject(varying, groups, traits)
    others = [name for name in varying if name != subject]
    blocks = [n for n in others if roles.is_technical(n) and n != recipe.time]
    others = [n for n in others if n not in blocks and n not in recipe.covariates]
    time = recipe.time or _time([n for n in others if columns[n][1].all()], groups)
    if recipe.time and not columns[time][1].all():
        blank = some(sorted(np.array(samples)[~columns[time][1]]))
        raise CoexaError(f"The time {time!r} is blank for {blank}. Fill it in, or drop them.")
    alone = np.arange(len(samples))
    subjects = groups.get(subject, alone)
    if named:
        factors = [n for n in others if n == time or (n in named and _is_factor(groups[n]))]
    else:
        factors = _factors({n: groups[n] for n in others}, time, bool(subject or recipe.time))
    factors.sort(key=list(traits.columns).index)
    conditions = crossed(*(groups[name] for name in sorted(factors))) if factors else alone
    groupings = (conditions, subjects, *(groups[name] for name in sorted(factors + blocks)))
    design = Design(
        conditions,
        subjects,
        np.zeros(len(samples), int),
        factors=tuple(factors),
        subject=subject,
        time=time if time in factors else "",
        times=_time_points(columns[time][0]) if time in factors else alone[:0],
        blocks=tuple(blocks),
        terms=terms,
        dependence=Dependence(tuple(g for g in groupings if 1 < count(g) < len(samples))),
    )
    return summarised(design)


def _check_names(recipe: Recipe, in_formula: tuple[str, ...], traits: Traits) -> None:
    asked = {"--subject": (recipe.subject,), "--time": (recipe.time,), "--design": in_formula}
    for flag, names in asked.items():
        for name in filter(None, names):
            if not traits.columns:
                raise CoexaError(f"{flag} needs the samples' traits. Pass --traits.")
            if name not in traits.columns:
                raise unknown(f"{flag} trait", name, traits.columns)
    if recipe.subject and recipe.subject == recipe.time:
        raise CoexaError(f"{recipe.time!r} cannot be both --subject and --time.")


def _terms(formula: str, traits: Traits) -> tuple[tuple[str, ...], ...]:
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError
    from formulaic.parser.types import Factor

    def names(factor: Factor) -> list[str]:
        # formulaic lists no variable for a stateful transform, such as bs(minute, df=3).
        inside = traits.columns.keys() & set(re.findall(r"\w+", factor.expr))
        return sorted(set(map(str, factor.required_variables)) or inside)

    example = 'Write it as in "~ strain * minute", and name repeated measures with --subject.'
    try:
        parsed = Formula(formula)
        if not isinstance(parsed, SimpleFormula):
            raise CoexaError(f"--design takes only the terms to the right of ~. {example}")
        terms = [tuple(n for factor in term.factors for n in names(factor)) for term in parsed]
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise CoexaError(f"Cannot read --design {formula!r}: {reason}. {example}") from None
    if not any(terms):
        raise CoexaError(f"--design {formula!r} names no trait. {example}")
    return tuple(term for term in terms if term)


def _subject(names: list[str], groups: Mapping[str, Array], traits: Traits) -> str:
    """The finest trait that is named as subjects are, or else the ids that cross another trait."""
    repeated = [name for name in names if np.bincount(groups[name]).max() > 1]
    factors = [groups[name] for name in repeated if _is_factor(groups[name])]

    def is_id(name: str) -> bool:
        labels = groups[name]
        return (
            traits.columns[name].dtype.kind != "f"
            and not (roles.is_treatment(name) or roles.is_technical(name))
            and count(labels) >= _MIN_SUBJECTS
            and _is_factor(labels)
            and any(
                count(crossed(labels, other)) == len(labels) >= 0.8 * count(labels) * count(other)
                and count(other) < count(labels)
                for other in factors
            )
        )

    found = [name for name in repeated if roles.is_subject(name)] or list(filter(is_id, repeated))
    return max(found, key=lambda name: count(groups[name]), default="")


def _time(names: list[str], groups: Mapping[str, Array]) -> str:
    """A trait that is named as times are. In a cohort, times that all differ are follow-up."""
    found = [name for name in names if roles.is_time(name)]
    if len(names) > _MIN_COHORT_TRAITS or {"status", "event"} & {n.lower() for n in names}:
        found = [name for name in found if _is_factor(groups[name])]
    return min(found, key=lambda name: count(groups[name]), default="")


def _is_factor(labels: Array) -> bool:
    return replicated_share(labels) >= _MIN_REPLICATED


def _factors(groups: Mapping[str, Array], time: str, planned: bool) -> list[str]:
    """The traits that make replicated conditions of about one size, or none in a cohort."""
    factors = [time] if time else []
    cells = groups[time] if time else np.zeros(1, int)
    candidates = [name for name in groups if name != time and _is_factor(groups[name])]
    candidates = [name for name in candidates if not roles.is_survival(name)]
    candidates.sort(
        key=lambda n: (not roles.is_treatment(n), roles.is_personal(n), count(groups[n]))
    )
    for name in candidates:
        finer = crossed(groups[name], cells)
        sizes = np.bincount(finer)
        nested = lies_within(groups[name], cells)
        balanced = nested or sizes.var() <= _MAX_IMBALANCE * sizes.mean()
        # Several series without replicates are as planned as replicated conditions are.
        series = bool(time) and not nested and count(groups[name]) < count(groups[time])
        if count(finer) > count(cells) and balanced and (_is_factor(finer) or series):
            factors.append(name)
            cells = finer
    if not factors:
        return []
    recorded = [name for name, labels in groups.items() if not lies_within(cells, labels)]
    recorded = [name for name in recorded if name not in factors and not _is_id(groups[name], name)]
    set_by_hand = planned or any(map(roles.is_treatment, factors))
    if all(map(roles.is_personal, factors)) and (
        recorded or np.bincount(cells).max() >= MIN_COHORT
    ):
        return []
    return factors if set_by_hand or len(recorded) < _MIN_COHORT_TRAITS else []


def _is_id(labels: Array, name: str) -> bool:
    return count(labels) == len(labels) and roles.is_subject(name)


def _time_points(values: Array) -> Array:
    """The rank of each time, given as a number or as text such as "T15", "30min" or "pre"."""
    levels, labels = np.unique(values, return_inverse=True)
    if values.dtype.kind == "f":
        return labels

    def moment(level: str) -> float:
        number, unit = _NUMBER.search(level), _UNIT.search(level)
        if not number:
            return -np.inf if _BEFORE.search(level) else np.inf
        return float(number[0]) * (_HOURS[unit[1].lower()] if unit else 1)

    order = sorted(by_name(levels.tolist()), key=lambda level: moment(levels[level]))
    return np.argsort(order)[labels]
