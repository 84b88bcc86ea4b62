import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from coexa.scoring.agreement import (
    adjusted_rand,
    variation_matrix,
    variation_of_information,
    weighted_rand,
)

U = np.array([1, 1, 1, 1, 2, 2, 2, -1, -1, -1])
V = np.array([1, 1, 1, 2, 2, 2, -1, -1, -1, 1])
LABELS = st.lists(st.integers(-1, 3), min_size=12, max_size=12).map(np.array)


def test_the_worked_example():
    assert adjusted_rand(U, V) == pytest.approx(9 / 44)
    assert weighted_rand(U, V) == pytest.approx(0.276413, abs=1e-6)
    assert variation_of_information(U, V, "group") == pytest.approx(1.213685, abs=1e-6)
    assert variation_of_information(U, V, "drop") == pytest.approx(0.693147, abs=1e-6)


@given(LABELS, LABELS)
def test_adjusted_rand_agrees_with_scikit_learn(first, second):
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


@given(LABELS, LABELS)
def test_variation_agrees_with_mutual_information(first, second):
    a, b = (np.where(labels < 0, 10 + np.arange(12), labels) for labels in (first, second))
    expected = mutual_info_score(a, a) + mutual_info_score(b, b) - 2 * mutual_info_score(a, b)
    assert variation_of_information(first, second) == pytest.approx(expected, abs=1e-9)
    np.testing.assert_allclose(
        variation_matrix([first, second]), [[0, expected], [expected, 0]], atol=1e-9
    )


@given(LABELS | st.just(np.full(12, -1)))
def test_identical_partitions_score_one(labels):
    assert weighted_rand(labels, np.where(labels < 0, -1, 3 - labels)) == 1
