import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from coexa import Clustering, CoexaError, Expression, Integer, Recipe, Similarity
from coexa.model import Tree
from tests.support import as_sets, partition

SETS = st.lists(st.sets(st.integers(0, 7), min_size=1), max_size=6)


@given(SETS)
def test_a_gene_is_labelled_with_its_largest_module(sets):
    modules = Clustering.from_sets(map(list, sets), 8)
    holders = [[m for m, genes in enumerate(sets) if gene in genes] for gene in range(8)]
    assert modules.labels.tolist() == [
        max(h, key=lambda m: len(sets[m]), default=-1) for h in holders
    ]


@given(SETS)
def test_modules_are_numbered_by_size_then_lowest_member(sets):
    ordered = Clustering.from_sets(map(list, sets), 8).by_size()
    assert [set(genes) for genes in ordered] == sorted(sets, key=lambda s: (-len(s), min(s)))


def test_selecting_carries_everything_that_is_per_module():
    modules = Clustering.from_sets(
        [[0, 1], [0, 1, 2], [3]],
        5,
        membership=np.arange(6.0),
        exemplars=np.array([1, 2, 3]),
        parents=np.array([1, -1, -1]),
        statistics={"fdr": np.array([0.1, 0.2, 0.3])},
        assignment=np.array([0, 0, 1, 2, -1]),
    ).select([1, 0])
    assert modules.membership.tolist() == [2, 3, 4, 0, 1]
    assert modules.exemplars.tolist() == [2, 1]
    assert modules.parents.tolist() == [-1, 0]
    assert modules.statistics["fdr"].tolist() == [0.2, 0.1]
    assert modules.labels.tolist() == [1, 1, 0, -1, -1]


def test_placing_restates_genes_in_another_order():
    modules = Clustering.from_labels(
        [0, 0, 1], np.array([0.1, 0.2, 0.3]), exemplars=np.array([0, 2])
    )
    placed = modules.placed(np.array([3, 0, 1]), "wxyz")
    assert placed.to_frame().values.tolist() == [
        ["w", "M1", 0.2],
        ["z", "M1", 0.1],
        ["x", "M2", 0.3],
    ]
    assert placed.exemplars.tolist() == [3, 1]
    assert as_sets(placed) == partition([0, 1, -1, 0])


@pytest.mark.parametrize("k", [1, 2, 7, 30])
def test_tree_cuts_agree_with_scipy(k):
    merges = hierarchy.linkage(np.random.default_rng(0).normal(size=(30, 3)), "average")
    expected = hierarchy.fcluster(merges, k, "maxclust")
    assert partition(Tree(merges, np.arange(30)).cut(k)) == partition(expected)


@pytest.mark.parametrize("value", ["x", 2.5, True, 0, np.nan, np.inf, [3]])
def test_a_bad_parameter_value_is_named(value):
    with pytest.raises(CoexaError, match="size must be a whole number of at least 1"):
        Integer("size", low=1, help="").check(value)


def test_a_recipe_reads_command_line_text_and_suggests_names():
    assert Recipe(min_sd="0.4", signed="false", covariates="batch") == Recipe(
        min_sd=0.4, signed=False, covariates=("batch",)
    )
    with pytest.raises(CoexaError, match="Did you mean 'signed'"):
        Recipe.of({"singed": False})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Similarity(np.ones((2, 3))), "square"),
        (lambda: Similarity([[1, np.inf], [0, 1]], ("a", "b")), "a to b is \\+Inf"),
        (lambda: Expression(np.ones(3)), "genes × samples"),
        (lambda: Expression([["a"]]), "numbers"),
        (lambda: Expression(np.ones((2, 2)), ("a", "a")), "repeat: a"),
    ],
)
def test_malformed_matrices_are_refused(make, message):
    with pytest.raises(CoexaError, match=message):
        make()


def test_a_similarity_table_is_aligned_by_name():
    table = pd.DataFrame([[2, 1], [4, 3]], index=["a", "b"], columns=["b", "a"])
    assert Similarity(table).values.tolist() == [[1, 2], [3, 4]]
