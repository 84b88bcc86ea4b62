import numpy as np
import pytest
from sklearn.metrics import fowlkes_mallows_score, silhouette_samples

from coexa import plots
from coexa._parallel import thread_pool
from coexa.methods import get_method, method_names
from coexa.methods._estimate_k import resampled
from coexa.methods._estimate_k.estimate import candidates
from coexa.methods._estimate_k.fitted import mean_silhouettes
from coexa.methods._estimate_k.resampled import fowlkes_mallows
from coexa.model import CoexaError, ModuleCount, Shape, Similarity
from tests.support import as_sets, derive, partition, planted, run

VALUES, TRUTH = planted()
DERIVED = derive(VALUES)
NOISE = np.random.default_rng(0).normal(size=(21, 10))
TAKE_K = [
    name
    for name in method_names()
    if any(isinstance(parameter, ModuleCount) for parameter in get_method(name).parameters)
]


@pytest.mark.parametrize("criterion", ModuleCount.CRITERIA)
def test_each_criterion_finds_the_planted_count_and_draws_its_curve(criterion, monkeypatch):
    monkeypatch.setattr(resampled, "_CLEST_REFERENCES", 3)
    modules = run("kmeans", VALUES, k=criterion)
    assert modules.details["k"] == 4
    assert as_sets(modules) == partition(TRUTH)
    curve, *_, chosen = plots.k_criterion(modules).axes[0].lines
    assert np.array_equal(curve.get_xdata(), modules.details["k_values"])
    assert np.array_equal(curve.get_ydata(), modules.details["k_scores"])
    assert chosen.get_xdata()[0] == 4


@pytest.mark.parametrize("name", TAKE_K)
def test_auto_gives_what_its_k_gives(name):
    method, modules = get_method(name), run(name, DERIVED, k="auto")
    assert modules.details["k_criterion"] == ("bic" if name == "model-based" else "gap")
    assert as_sets(modules) == as_sets(run(name, VALUES, k=modules.details["k"]))
    assert method.memory(Shape(6000, 50), method.resolve({"k": "auto"})) > 0


@pytest.mark.parametrize("criterion", ["gap", "clest"])
def test_noise_is_one_module(criterion):
    modules = run("kmeans", derive(NOISE, standardise=False), k=criterion)
    assert len(modules) == 1
    assert "give k as a number" in modules.details["note"]


@pytest.mark.parametrize("criterion", ["silhouette", "gap", "consensus"])
def test_threads_do_not_change_the_curve(criterion):
    with thread_pool(2):
        threaded = run("kmeans", NOISE, k=criterion).details["k_scores"]
    assert np.array_equal(threaded, run("kmeans", NOISE, k=criterion).details["k_scores"])


def test_a_similarity_has_only_the_silhouette():
    similarity = Similarity(np.corrcoef(VALUES))
    details = run("average", similarity, k="auto").details
    assert (details["k_criterion"], details["k"]) == ("silhouette", 4)
    with pytest.raises(CoexaError, match="use silhouette"):
        run("average", similarity, k="gap")


@pytest.mark.parametrize("criterion", ModuleCount.CRITERIA)
@pytest.mark.parametrize("values", [VALUES[:5], np.tile(VALUES[0], (12, 1))], ids=["few", "alike"])
def test_too_few_different_genes_is_an_error(values, criterion):
    with pytest.raises(CoexaError):
        run("kmeans", values, k=criterion)


def test_opposite_profiles_count_as_one_module_where_the_method_joins_them():
    derived = derive(VALUES * np.resize([1, -1], (len(VALUES), 1)), signed=False)
    assert as_sets(run("average", derived, k="auto")) == partition(TRUTH)
    assert len(run("average", derived, k="auto", distance="euclidean")) == 8


def test_no_curve_to_draw():
    with pytest.raises(CoexaError, match="auto"):
        plots.k_criterion(run("kmeans", VALUES, k=2))


def test_silhouettes_match_scikit_learn_and_count_unassigned_genes_as_zero():
    values, truth = planted(noise=1, scattered=40)
    derived, rng = derive(values), np.random.default_rng(0)
    partitions = [truth, truth + 1, np.append(rng.integers(3, size=159), 5)]
    expected = [silhouette_samples(derived.profiles()[p >= 0], p[p >= 0]).sum() for p in partitions]
    found = mean_silhouettes(derived, partitions, seed=0, unsigned=False)
    assert found == pytest.approx(np.divide(expected, len(values)), abs=1e-4)


def test_fowlkes_mallows_matches_scikit_learn():
    first, second = np.random.default_rng(0).integers([[3], [5]], size=(2, 40))
    assert fowlkes_mallows(first, second) == pytest.approx(fowlkes_mallows_score(first, second))
    assert fowlkes_mallows(first, np.arange(40)) == 0


def test_candidates_grow_with_the_genes():
    assert candidates(12) == [1, 2, 3, 4]
    assert candidates(600) == [*range(1, 21), 24, 29, 35]
    assert 200 < candidates(60_000)[-1] <= 245
