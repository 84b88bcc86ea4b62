import numpy as np
import pytest

from coexa._parallel import thread_pool
from coexa.derive import Derived
from coexa.model import Clustering, CoexaError, Expression
from coexa.scoring.preservation import CONNECTIVITY, DENSITY, MAX_GENES, preservation
from tests.recorded.wgcna_inputs import COMPLETE, OTHER, PLANTED
from tests.support import derive, planted, recorded

MODULES = Clustering.from_labels(np.where(PLANTED < 7, PLANTED, -1))


def named(values, genes):
    return Derived(Expression(values[genes], [str(gene) for gene in genes]))


TEST = named(OTHER, np.flatnonzero(np.arange(300) % 10)[::-1])


@pytest.mark.parametrize("network", ["signed", "unsigned"])
def test_agrees_with_module_preservation(network):
    expected = recorded("wgcna")["preserved"][network]
    reference = derive(COMPLETE, signed=network == "signed")
    table = preservation(reference, TEST, MODULES, permutations=500)
    observed = np.transpose([table[name] for name in DENSITY + CONNECTIVITY])
    assert np.allclose(observed, expected["observed"], atol=1e-4)
    z = np.transpose([table[name] for name in ("z_summary", "z_density", "z_connectivity")])
    assert np.allclose(z, expected["z"], rtol=0.15, atol=0.3)  # the permutations differ
    assert table["verdict"][[0, 2, 6]].tolist() == ["strong", "none", "moderate"]
    assert table["median_rank"].argmax() == 2


def test_random_sets_are_not_preserved_in_unrelated_data():
    rng = np.random.default_rng(0)
    sets = Clustering.from_sets([rng.choice(300, 20) for _ in range(40)], 300)
    z = preservation(derive(COMPLETE), derive(rng.permutation(OTHER)), sets)["z_summary"]
    assert abs(z.mean()) < 0.4
    assert (z > 2).sum() <= 1


def test_a_module_with_too_few_shared_genes_is_untested():
    modules = Clustering.from_sets([[0, 1, 2, 10], range(60)], 300)
    table = preservation(derive(COMPLETE), TEST, modules)
    assert table["shared_genes"].tolist() == [2, 54]
    assert table["verdict"].tolist() == ["untested", "strong"]
    assert np.array_equal(table["median_rank"], [np.nan, 1], equal_nan=True)


def test_no_modules_give_empty_columns():
    table = preservation(derive(COMPLETE), TEST, Clustering.from_sets([], 300))
    assert {len(column) for column in table.values()} == {0}


def test_duplicates_and_a_module_of_every_gene_give_finite_scores():
    derived = derive(np.repeat(COMPLETE[::60], 4, axis=0))
    table = preservation(derived, derived, Clustering.from_sets([range(4), range(20)], 20))
    assert np.isfinite(table["z_summary"]).all()
    assert table["z_density"][0] > 2


def test_depends_on_the_seed_and_not_on_the_threads():
    values, labels = planted(sizes=(MAX_GENES + 1, 30), samples=10, scattered=200)
    data, modules = derive(values), Clustering.from_labels(labels)

    def scores(seed):
        return preservation(data, data, modules, permutations=3, seed=seed)["z_summary"].tolist()

    with thread_pool(2):
        threaded = scores(0)
    assert threaded == scores(0) != scores(1)


@pytest.mark.parametrize(
    ("test", "permutations", "message"),
    [
        (named(OTHER, np.arange(4)), 100, "share 4 genes"),
        (derive(OTHER[:, :2]), 100, "at least 3 samples"),
        (TEST, 1, "at least 2"),
    ],
)
def test_refuses_what_cannot_be_tested(test, permutations, message):
    with pytest.raises(CoexaError, match=message):
        preservation(derive(COMPLETE), test, MODULES, permutations=permutations)


@pytest.mark.parametrize("noise", [0.3, 0.1, 0.01])
def test_the_correlations_of_a_tight_module_keep_their_pattern(noise):
    first, labels = planted(sizes=(300,), noise=noise, scattered=50)
    second = first + np.random.default_rng(1).normal(0, noise / 2, first.shape)
    pairs = [np.corrcoef(values[:300])[np.triu_indices(300, 1)] for values in (first, second)]
    table = preservation(
        derive(first), derive(second), Clustering.from_labels(labels), permutations=2
    )
    assert table["cor_correlation"][0] == pytest.approx(np.corrcoef(pairs)[0, 1], abs=1e-3)


def test_a_score_does_not_depend_on_the_other_modules():
    reference = derive(COMPLETE)
    among_all = preservation(reference, TEST, MODULES)["z_summary"][3]
    assert preservation(reference, TEST, MODULES.select([3]))["z_summary"][0] == among_all
