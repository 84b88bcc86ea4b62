from functools import partial

import numpy as np
import pytest

from coexa import CoexaError
from coexa.similarities import correlation, dot_product, exponential, linear, negative_distance
from tests.support import recorded

R = recorded("apcluster")
FEW, SIX = R["few"], R["x"][:6]
FAMILIES = {
    "euclidean": partial(negative_distance, FEW, power=2),
    **{
        metric: partial(negative_distance, FEW, metric=metric, p=3)
        for metric in ("maximum", "manhattan", "canberra", "binary", "minkowski")
    },
    "exponential": partial(exponential, FEW, power=1, width=4),
    "linear": partial(linear, FEW, width=8),
    "dot": partial(dot_product, FEW),
    "cosine": partial(dot_product, FEW, cosine=True),
    "pearson": partial(correlation, SIX, power=2),
    "spearman": partial(correlation, SIX, signed=False, kind="spearman"),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_matches_r_in_whole_and_for_some_columns(name):
    expected = np.array(R["similarities"][name], float)
    assert FAMILIES[name]() == pytest.approx(expected, abs=1e-10)
    assert FAMILIES[name]([4, 1]) == pytest.approx(expected[:, [4, 1]], abs=1e-10)


def test_a_row_of_zeros_has_cosine_zero():
    assert dot_product([[0, 0], [3, 4]], cosine=True) == pytest.approx(np.diag([0, 1]))


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([[1, np.nan]], {}, "Row 0, column 1 is nan"),
        ([["a"]], {}, "only numbers"),
        ([], {}, "items × features"),
        ([1, 2], {"columns": [2]}, "indices of the 2 items"),
        ([1, 2], {"width": 0}, "width must be above 0"),
        ([1, 2], {"metric": "cosine"}, "one of euclidean"),
    ],
)
def test_bad_input_is_refused(x, options, message):
    with pytest.raises(CoexaError, match=message):
        exponential(x, **options)
