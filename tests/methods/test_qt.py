import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coexa._parallel import thread_pool
from coexa.model import Similarity, Status
from tests.support import POINTS, as_sets, derive, planted, run, tied_similarity


def naive_qt(similarity, diameter, min_size):
    def candidate(start):
        members, keys = [start], np.where(free, similarity[start], -np.inf)
        while True:
            keys[members[-1]] = -np.inf
            if keys.max() < np.float32(1 - diameter):
                return members
            members.append(keys.argmax())
            keys = np.minimum(keys, similarity[members[-1]])

    free, modules = np.ones(len(similarity), bool), []
    while len(best := max(map(candidate, np.flatnonzero(free)), key=len, default=[])) >= min_size:
        modules.append(best)
        free[best] = False
    return as_sets(modules)


def test_points_on_a_line():
    modules = run("qt", Similarity(1 - np.abs(POINTS - POINTS.T)), diameter=3, min_size=2)
    assert modules.labels.tolist() == [0, 0, 0, 1, 1, 1, -1]


@given(
    seed=st.integers(0, 1000),
    n=st.integers(1, 40),
    diameter=st.sampled_from([0, 0.25, 0.5, 0.75, 1, 5]),
    min_size=st.sampled_from([2, 3, 4, 10**30]),
)
def test_ties_and_missing_links_match_the_definition(seed, n, diameter, min_size):
    similarity = tied_similarity(n, seed)
    modules = run("qt", Similarity(similarity), diameter=diameter, min_size=min_size)
    assert as_sets(modules) == naive_qt(similarity, diameter, min_size)


@pytest.mark.parametrize("diameter", [0.15, 0.4, 0.7, 0.9, 0.97])
def test_correlations_match_the_definition(diameter):
    values, _ = planted(sizes=(90, 50, 30, 10), samples=10, noise=0.8, scattered=100)
    derived = derive(values, signed=False)
    with thread_pool(2):
        modules = run("qt", derived, diameter=diameter, min_size=3)
    assert as_sets(modules) == naive_qt(derived.similarity(), diameter, 3)


def test_similarities_closer_than_a_level_are_told_apart():
    similarity = (0.5 + 1e-5 * np.corrcoef(planted(noise=1, samples=8)[0])).astype(np.float32)
    assert as_sets(run("qt", Similarity(similarity), diameter=0.5)) == naive_qt(similarity, 0.5, 5)


def test_modules_found_within_the_budget_are_exact():
    derived = derive(planted(sizes=(40,) * 10, noise=1, scattered=200)[0])
    whole, part = (run("qt", derived, diameter=0.8, budget=budget) for budget in (1000, 8))
    assert part.status is Status.STOPPED_AT_BUDGET
    assert set() < as_sets(part) < as_sets(whole)


def test_the_chosen_diameter_follows_the_scale_of_the_similarity():
    similarity = np.corrcoef(planted(noise=0.6, scattered=50)[0])
    modules = run("qt", Similarity(similarity))
    assert as_sets(run("qt", Similarity(64 * similarity - 20))) == as_sets(modules)
    again = run("qt", Similarity(similarity), diameter=modules.details["diameter"])
    assert as_sets(again) == as_sets(modules)
