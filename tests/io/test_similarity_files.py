import numpy as np
import pytest

from coexa.io import read_similarity
from coexa.model import CoexaError
from tests.support import shared_file

VALUES = [[1, 0.5, -2], [0.5, 1, 0.25], [-2, 0.25, 1]]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        (",a,b,c\na,1,0.5,-2\nb,0.5,1,0.25\nc,-2,0.25,1\n", "abc"),
        ("id;c;a;b\na;-2;1;0,5\nb;0,25;0,5;1\nc;1;-2;0,25\n", "abc"),
        ("X1 X2 X3\n1 1 0.5 -2\n2 0.5 1 0.25\n3 -2 0.25 1\n", "123"),
        (",a,b,c\na,1\nb,0.5,1\nc,-2,0.25,1\n", "abc"),
        ("a,b,c\n1,0.5,-2\n0.5,1,0.25\n-2,0.25,1\n", "abc"),
        ("a,1,0.5,-2\nb,0.5,1,0.25\nc,-2,0.25,1\n", "abc"),
        ("1 0.5 -2\n0.5 1 0.25\n-2 0.25 1\n", "012"),
    ],
)
def test_square_matrices(save, text, items):
    similarity = read_similarity(save(text))
    assert (similarity.items, similarity.values.tolist()) == (tuple(items), VALUES)


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("a\tb\t0.5\nb\tc\t1\n", 0.5),
        ("fromNode,toNode,weight,direction\na,b,0.5,undirected\nb,c,1,undirected\n", 0.5),
        ("score,source,target\n0.5,a,b\n1,b,c\nNA,a,c\n", 0.5),
        ("1 2 0.5\n2 3 1\n", 0.5),
        ("gene1 gene2\ngene2 gene3\n", 1),
        ("gene1,gene2\na,b\nb,c\n", 1),
    ],
)
def test_edge_lists(save, text, weight):
    values = read_similarity(save(text)).values.toarray()
    assert values.tolist() == [[0, weight, 0], [weight, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,a,b,c\nG1,1,2,3\nG2,4,5,6\n", "2 rows and 3 columns"),
        (",a,b,c\na,1,0,0\nb,0,1,0\nd,0,0,1\n", "Check d"),
        ("a,b,1\nb,c,high\n", "line 2: 'high' is not a number"),
    ],
)
def test_refusals(save, text, message):
    with pytest.raises(CoexaError, match=message):
        read_similarity(save(text))


def test_the_coiled_coil_kernel():
    values = read_similarity(shared_file("coiled_coils/similarity.tsv.gz")).values
    assert values.shape == (477, 477)
    np.testing.assert_array_equal(values, values.T)
