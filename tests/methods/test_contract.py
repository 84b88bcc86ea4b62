"""What every method promises. A new method inherits all of this by existing."""

import numpy as np
import pytest

from coexa._parallel import thread_pool
from coexa.methods import get_method, method_names
from coexa.model import CoexaError, ModuleCount, Needs, Recipe, Shape, Similarity, Status
from coexa.model.layout import Layout
from tests.support import ROOT, as_sets, code_blocks, derive, partition, planted, run

VALUES, TRUTH = planted()


def documented_example():
    """The method that docs/architecture.md adds."""
    namespace = {}
    exec(code_blocks(ROOT / "docs" / "architecture.md", "python")[0], namespace)
    return namespace["METHOD"]


@pytest.fixture(scope="module", params=[*method_names(), "nearest-seed"])
def method(request):
    return get_method(request.param) if request.param in method_names() else documented_example()


def names_of(method):
    return {parameter.name for parameter in method.parameters}


def told_k(method, k):
    return {"k": k} if any(isinstance(p, ModuleCount) for p in method.parameters) else {}


def assert_valid(modules, method, n_genes):
    assert modules.n_genes == n_genes
    assert modules.offsets[0] == 0
    assert modules.offsets[-1] == len(modules.members)
    for genes in modules:
        assert len(genes)
        assert (np.diff(genes) > 0).all()
        assert 0 <= genes[0] <= genes[-1] < n_genes
    assert method.overlaps or not modules.overlapping
    assert bool(modules.reason) == (modules.status is not Status.COMPLETE)
    if modules.status is Status.COMPLETE:
        assert method.leaves_out or modules.n_assigned == n_genes
    if modules.membership is not None:
        assert modules.membership.shape == modules.members.shape
        assert np.isfinite(modules.membership).all()
    if modules.exemplars is not None:
        assert all(e in genes for e, genes in zip(modules.exemplars, modules, strict=True))
    assert all(label < 0 or gene in modules[label] for gene, label in enumerate(modules.labels))
    assert all(len(values) == len(modules) for values in modules.statistics.values())


def test_is_fully_declared(method, request):
    assert method.name == request.node.callspec.id
    assert all([method.summary, method.cost, method.citation, method.family != "other"])
    assert all(parameter.help for parameter in method.parameters)
    reserved = {"seed", "threads", "rng", "recipe", "similarity", "output", "force", "memory"}
    shared = (*Recipe.parameters(), *Layout.parameters())
    assert not names_of(method) & {*reserved, "traits", "orthologs", *(p.name for p in shared)}


@pytest.mark.parametrize("shape", [Shape(50, 6), Shape(6000, 50), Shape(60_000, 200)])
def test_grid_is_valid_and_its_memory_is_estimated(method, shape):
    settings = [method.resolve(setting) for setting in method.grid(shape)]
    assert settings
    assert len({repr(setting) for setting in settings}) == len(settings)
    assert all(method.memory(shape, setting) > 0 for setting in settings)


def test_runs_with_no_options_and_leaves_its_input_alone(method):
    values = VALUES.copy()
    modules = run(method, values)
    assert_valid(modules, method, len(values))
    assert modules.status is Status.COMPLETE
    assert len(modules)
    assert np.array_equal(values, VALUES)


@pytest.mark.parametrize("samples", [30, 300])
def test_its_defaults_recover_planted_modules(method, samples):
    """Among scattered genes if it leaves most of those out, and otherwise without them."""
    values, truth = planted(samples=samples, scattered=120)
    modules = run(method, values, **told_k(method, 4))
    if np.mean(modules.labels[truth < 0] < 0) < 0.5:
        modules = run(method, planted(samples=samples)[0], **told_k(method, 4))
    found = as_sets(modules)
    assert np.mean([max(len(t & f) / len(t | f) for f in found) for t in partition(TRUTH)]) >= 0.7


def test_one_thread_and_two_agree(method):
    values, _ = planted(sizes=(120, 90, 60, 30, 10), noise=0.7, scattered=290, seed=1)
    values[::7, 3] = np.nan
    results = []
    for threads in (1, 2):
        with thread_pool(threads):
            results.append(run(method, values, **told_k(method, 6)))
    one, two = results
    assert np.array_equal(one.offsets, two.offsets)
    assert np.array_equal(one.members, two.members)
    assert np.array_equal(one.membership, two.membership)


def test_earlier_settings_do_not_change_a_result(method):
    values, _ = planted(noise=0.7, scattered=40, seed=2)
    derived = derive(values)
    first, *others = method.grid(derived.shape)
    for setting in others[-2:]:
        run(method, derived, **setting)
    assert as_sets(run(method, derived, **first)) == as_sets(run(method, values, **first))


@pytest.mark.parametrize(
    ("limit", "value", "status"),
    [("budget", 0, Status.STOPPED_AT_BUDGET), ("max_iterations", 1, Status.NOT_CONVERGED)],
)
@pytest.mark.parametrize("name", method_names())
def test_a_limit_reached_shows_in_the_status(name, limit, value, status):
    method = get_method(name)
    if limit not in names_of(method):
        with pytest.raises(CoexaError, match=limit):
            run(name, VALUES, **{limit: value})
        return
    values, _ = planted(sizes=(60, 50, 40, 30), noise=0.45, scattered=120)
    modules = run(name, values, **{limit: value})
    assert modules.status is status
    assert_valid(modules, method, len(values))


def test_takes_a_similarity_or_refuses_it(method):
    similarity = Similarity(np.corrcoef(VALUES))
    if method.needs is Needs.PROFILES:
        with pytest.raises(CoexaError, match="expression values"):
            run(method, similarity)
    else:
        assert_valid(run(method, similarity), method, len(VALUES))


def _with_gaps():
    return np.where(np.random.default_rng(0).random(VALUES.shape) < 0.15, np.nan, VALUES)


AWKWARD = {
    "gaps": _with_gaps(),
    "duplicates": np.repeat(VALUES[::40], 10, axis=0),
    "all alike": np.tile(VALUES[0], (12, 1)),
    "noise": np.random.default_rng(0).normal(size=(60, 40)),
    "one factor": planted(sizes=(60,))[0],
    "one gene": VALUES[:1],
    "two genes": VALUES[:2],
    "three samples": VALUES[::3, :3],
    "two samples": VALUES[::3, :2],
    "more samples than genes": VALUES[::10],
}


@pytest.mark.parametrize("signed", [True, False], ids=["signed", "absolute"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_a_result_or_a_clear_error(method, kind, signed):
    values = AWKWARD[kind]
    try:
        modules = run(method, derive(values, signed=signed), **told_k(method, 5))
    except CoexaError as error:
        assert kind not in {"gaps", "one factor"}, error
    else:
        assert_valid(modules, method, len(values))
