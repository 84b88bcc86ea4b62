"""Each gene's mean in each condition, and whether the means differ by more than replicates do."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import fdtrc

from coexa._arrays import Array
from coexa.derive.linear import basis_of, group_numbers, indicators, mean_weights, residuals
from coexa.derive.significance import moderated
from coexa.model import Design

_CLEAR = 0.01  # the p at which the lesser part of a response, within or between subjects, counts


class Responses(NamedTuple):
    """What the replicates show.

    Attributes
    ----------
    profiles
        The means, allowing for differences between subjects: (genes, conditions).
    halves
        The same from each of two disjoint halves of the replicates.
    p
        The moderated F test that each gene's means are equal, or None without replicates.
    """

    profiles: Array
    halves: tuple[Array, ...]
    p: Array | None


def responses_of(values: Array, design: Design) -> Responses:
    """Fit the conditions to complete values (genes, samples)."""
    units = group_numbers(design.subjects, design.conditions)  # a subject's repeats count once
    first = np.unique(units, return_index=True)[1]
    conditions, subjects = design.conditions[first], group_numbers(design.subjects[first])
    if np.mean(np.bincount(subjects)[subjects] > 1) <= 0.5:  # too few pairs to rely on
        subjects = np.arange(len(first))
    means = values.mean(axis=1)
    centred = (values - means[:, None]) @ mean_weights(units)
    removed = np.ones((len(units), 1)) if design.removed is None else design.removed
    removed = mean_weights(units).T @ removed

    # Conditions that share subjects are compared within them, and the others between them.
    in_condition, in_subject = indicators(conditions), indicators(subjects)
    arms = connected_components(in_condition.T @ in_subject @ in_subject.T @ in_condition)[1]
    in_arm, by_subject = indicators(arms)[conditions], mean_weights(subjects)
    tests = [
        _f_test(centred, means, in_condition, np.hstack([in_subject, removed])),
        _f_test(centred @ by_subject, means, by_subject.T @ in_arm, by_subject.T @ removed),
    ]
    strata = [p for p in tests if p is not None]
    if not strata:
        return Responses(centred @ mean_weights(conditions), (), None)
    # Subjects differ far more than their visits do, so noise between them would set the shape.
    best = np.min(strata, axis=0)
    within, between = (0 if p is None else (p <= np.maximum(best, _CLEAR))[:, None] for p in tests)

    def profiles(kept: Array) -> Array:
        offsets = residuals(in_subject[kept], basis_of(in_arm[kept]))
        fit = np.linalg.pinv(np.hstack([in_condition[kept], offsets]), 1e-8)
        fitted = centred[:, kept] @ fit[: len(arms)].T
        of_arms = (fitted @ mean_weights(arms))[:, arms]
        return within * (fitted - of_arms) + between * of_arms

    halves = tuple(map(profiles, _halves(subjects, arms[conditions])))
    return Responses(profiles(np.ones(len(first), bool)), halves, np.minimum(len(strata) * best, 1))


def _f_test(values: Array, means: Array, effects: Array, nuisance: Array) -> Array | None:
    """Each gene's p for the effects, or None if the design cannot test them."""
    given = basis_of(nuisance)
    tested = basis_of(residuals(effects, given))
    df, error_df = tested.shape[1], values.shape[1] - given.shape[1] - tested.shape[1]
    if not df or not error_df:
        return None
    explained = np.sum((values @ tested) ** 2, axis=1)
    left = np.sum(residuals(values.T, np.hstack([given, tested])) ** 2, axis=0)
    variances, total_df = moderated(left / error_df, error_df, means)
    rounding = 1e-13 * np.sum(values**2, axis=1) + 1e-28 * means**2 + np.finfo(float).tiny
    return fdtrc(df, total_df, explained / df / np.maximum(variances, rounding))


def _halves(subjects: Array, arms: Array) -> Array:
    """Two masks that take each arm's subjects in turn. An arm's only subject is in both."""
    halves = np.zeros((2, len(subjects)), bool)
    for arm in range(arms.max() + 1):
        own = np.unique(subjects[arms == arm])
        halves |= [np.isin(subjects, own[start % len(own) :: 2]) for start in (0, 1)]
    return halves
