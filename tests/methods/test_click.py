import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.stats import norm

from coexa.methods import _similarity_range
from coexa.methods._budget import Budget
from coexa.methods.click.cores import CoreSearch
from coexa.methods.click.cuts import minimum_cut
from coexa.methods.click.mixture import Mixture, fit_by_em, fit_to_tail
from coexa.model import CoexaError, Similarity
from coexa.scoring.agreement import weighted_rand
from coexa.simulation.lognormal import simulate
from tests.support import as_sets, derive, partition, planted, real_matrix, run


def naive_weights(similarity, mixture):
    share, mate_mean, mate_sd, other_mean, other_sd = mixture
    s = np.maximum(similarity.ravel().astype(float), other_mean)
    odds = norm.logpdf(s, mate_mean, mate_sd) - norm.logpdf(s, other_mean, other_sd)
    weights, order = np.empty(len(s)), np.argsort(s)
    weights[order] = np.maximum.accumulate(odds[order]) + np.log(share / (1 - share))
    return weights.reshape(similarity.shape) * (1 - np.eye(len(similarity)))


def naive_kernels(weights, genes, min_size):
    if len(genes) < min_size:
        return []
    inner = weights[np.ix_(genes, genes)]
    count, component = connected_components(inner > 0)
    core = np.arange(len(genes))
    while len(core) and (totals := inner[np.ix_(core, core)].sum(axis=1)).min() <= 0:
        core = np.delete(core, totals.argmin())
    if count > 1:
        parts = [component == label for label in range(count)]
    elif len(core) < len(genes):
        parts = [core]
    else:
        sides = nx.stoer_wagner(nx.from_numpy_array(np.maximum(inner, 0)))[1]
        if inner[np.ix_(*sides)].sum() > 0:
            return [genes]
        parts = map(sorted, sides)
    return [kernel for part in parts for kernel in naive_kernels(weights, genes[part], min_size)]


def naive_click(similarity, mixture, threshold, min_size):
    def mean(first, second):
        return similarity[np.ix_(first, second)].mean(dtype=float)

    def free():
        return np.setdiff1d(np.arange(len(similarity)), [g for m in modules for g in m])

    def adopt():
        choices = [(g, max(modules, key=lambda m: mean([g], m))) for g in free() if modules]
        for gene, module in [(g, m) for g, m in choices if mean([g], m) >= threshold]:
            module.append(gene)

    weights, modules = naive_weights(similarity, mixture), []
    while kernels := naive_kernels(weights, free(), min_size):
        modules += map(list, kernels)
        adopt()
    adopt()
    while pairs := [(mean(a, b), a, b) for i, a in enumerate(modules) for b in modules[:i]]:
        closeness, kept, gone = max(pairs)
        if closeness < threshold:
            break
        modules.remove(gone)
        kept += gone
    adopt()
    return as_sets(modules)


@given(seed=st.integers(0, 1000), n=st.integers(2, 25), whole=st.booleans())
def test_minimum_cut_matches_networkx(seed, n, whole):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=n)
    links = rng.random((n, n)) < np.where(group == group[:, None], 0.9, 0.08)
    sizes = 1 if whole else rng.random((n, n))
    upper = np.triu((links | np.eye(n, k=1, dtype=bool)) * sizes, 1)
    weights = upper + upper.T
    side = minimum_cut(weights.astype(np.float32), Budget(1000))
    lightest = nx.stoer_wagner(nx.from_numpy_array(weights))[0]
    assert weights[side][:, ~side].sum() == pytest.approx(lightest)


def test_a_negative_cut_splits_a_set_from_which_nothing_peels():
    group = np.repeat([0, 1], 8)
    similarity = np.where(group == group[:, None], 0.9, 0.45).astype(np.float32)
    similarity[0, 8] = similarity[8, 0] = 0.9
    similarity.flags.writeable = False
    search = CoreSearch(similarity, Mixture(0.5, 1, 0.2, 0, 0.2), 3, Budget(1000))
    assert as_sets(search.cores(np.arange(16, dtype=np.uint32))) == partition(group)


@pytest.mark.parametrize("homogeneity", [None, 0.4, 0.6, 0.8])
@pytest.mark.parametrize("fit", ["em", "tail"])
def test_modules_match_the_definition(fit, homogeneity, monkeypatch):
    monkeypatch.setattr(
        _similarity_range, "_BAND_ENTRIES", 500
    )  # so that every walk pauses and resumes
    values, _ = planted(sizes=(20, 15, 12, 10, 8, 6), samples=12, noise=0.55, scattered=50)
    derived = derive(values, signed=False)
    modules = run("click", derived, homogeneity=homogeneity, fit=fit, min_size=3)
    mixture = [modules.details[name] for name in Mixture._fields]
    threshold = modules.details["threshold"]
    assert len(modules)
    assert as_sets(modules) == naive_click(derived.correlation_matrix(), mixture, threshold, 3)


@pytest.mark.parametrize("mate_mean", [-0.1, 0.3, 0.8])
@pytest.mark.parametrize("mate_sd", [0.05, 0.2, 0.4])
@pytest.mark.parametrize("share", [1e-4, 0.5])
def test_the_threshold_parts_positive_weights_from_the_rest(share, mate_mean, mate_sd):
    mixture, similarity = Mixture(share, mate_mean, mate_sd, 0, 0.2), np.linspace(-1, 1, 900)
    weights = naive_weights(similarity.reshape(30, 30), mixture).ravel()
    assert np.array_equal(
        (weights > 0)[weights != 0], similarity[weights != 0] > mixture.threshold()
    )


def test_em_recovers_a_mixture():
    rng = np.random.default_rng(0)
    sample = np.concatenate([rng.normal(0.7, 0.1, 2000), rng.normal(0.05, 0.2, 18_000)])
    assert fit_by_em(sample, None, 1) == pytest.approx((0.1, 0.7, 0.1, 0.05, 0.2), abs=0.01)
    assert fit_by_em(sample, 0.6, 1).mate_mean == 0.6


def test_the_tail_holds_the_pairs_that_average_the_homogeneity():
    spread = 12**-0.5  # of a uniform distribution of width 1
    expected = 0.2, 0.9, 0.2 * spread, 0.4, 0.8 * spread
    assert fit_to_tail(np.linspace(0, 1, 10_000), 0.9, 1) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("scattered", [0, 1, 2])
@pytest.mark.parametrize("sd", [0, 0.4])
def test_recovers_the_simulated_clusters(scattered, sd):
    simulation = simulate(scattered, sd)
    modules = run("click", simulation.expression.values, fit="em")
    assert weighted_rand(modules.labels, simulation.truth.labels) >= 0.95


def test_falls_back_to_the_tail_and_says_so():
    values = real_matrix("yeast/gasch2001").values[::6]
    assert not len(run("click", values, homogeneity=0.4, fit="em"))
    modules = run("click", values, homogeneity=0.4)
    assert len(modules) > 1
    assert "EM" in modules.details["note"]


def test_a_fit_that_leaves_nearly_every_gene_out_falls_back_too():
    derived = real_matrix("yeast/spellman1998")
    assert run("click", derived).n_assigned > 3 * run("click", derived, fit="em").n_assigned


@pytest.mark.parametrize(("shift", "diagonal"), [(1000, 0), (-5, 0), (0, 100), (0, -100)])
def test_the_origin_and_the_diagonal_of_a_similarity_do_not_matter(shift, diagonal):
    values, truth = planted(noise=0.5, scattered=150)
    similarity = np.corrcoef(values) + shift + diagonal * np.eye(len(values))
    assert weighted_rand(run("click", Similarity(similarity)).labels, truth) > 0.95


def test_a_homogeneity_off_the_scale_is_refused():
    with pytest.raises(CoexaError, match="from -1 to 1"):
        run("click", planted()[0], homogeneity=65)
