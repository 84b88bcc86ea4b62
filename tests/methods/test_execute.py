"""What stands between a caller and any method: seeds, the check of symmetry, foreign answers."""

import numpy as np
import pytest
from scipy import sparse

from coexa.methods import execute
from coexa.methods._adapter import as_method
from coexa.model import CoexaError, Similarity
from tests.support import as_sets, derive, partition, planted, run

VALUES, TRUTH = planted()


@pytest.mark.parametrize("option", [{"traces": True}, {"max_iterations": 5000}])
def test_limits_and_traces_do_not_redraw_the_random_numbers(option):
    derived = derive(planted(noise=1, scattered=100)[0])
    plain, other = (run("affinity", derived, fraction=0.1, **given) for given in ({}, option))
    assert np.array_equal(plain.exemplars, other.exemplars)


def two_links(there, back):
    """The link from b to c and its reverse; None leaves one out."""
    links = {(0, 1): 1, (1, 0): 1, (1, 2): there, (2, 1): back}
    links = {pair: value for pair, value in links.items() if value is not None}
    matrix = sparse.coo_array((list(links.values()), np.transpose(list(links))), shape=(3, 3))
    return Similarity(matrix, tuple("abc"))


@pytest.mark.parametrize("back", [0.4, None, np.nan])
@pytest.mark.parametrize("there", [0.5, 0])
def test_an_asymmetric_edge_list_is_refused(there, back):
    with pytest.raises(CoexaError, match="b to c differs"):
        run("leiden", two_links(there, back))


@pytest.mark.parametrize("values", [(0.5, 0.5000001), (np.nan, None), (-np.inf, np.nan)])
def test_rounding_and_the_kinds_of_no_link_are_symmetric(values):
    assert run("leiden", two_links(*values)).labels[:2].tolist() == [0, 0]


def test_an_asymmetric_matrix_is_refused():
    with pytest.raises(CoexaError, match="0 to 1 differs"):
        run("leiden", Similarity(np.triu(np.ones((3, 3)))))


@pytest.mark.parametrize(
    "answer",
    [
        TRUTH,
        [*partition(TRUTH), []],
        {module: np.flatnonzero(module == TRUTH) for module in range(4)},
    ],
    ids=["labels", "sets", "mapping"],
)
def test_a_function_may_answer_with_labels_or_sets(answer):
    assert as_sets(execute(derive(VALUES), as_method(lambda _: answer))) == partition(TRUTH)


@pytest.mark.parametrize(
    "answer",
    [
        None,
        TRUTH[1:],
        [TRUTH == 0],
        np.eye(4)[TRUTH],
        np.eye(4, dtype=int)[TRUTH],
        [["a"]],
        [[120]],
    ],
    ids=["nothing", "too few", "masks", "memberships", "indicators", "names", "strangers"],
)
def test_any_other_answer_is_refused(answer):
    with pytest.raises(CoexaError, match="whole-number labels"):
        execute(derive(VALUES), as_method(lambda _: answer))
