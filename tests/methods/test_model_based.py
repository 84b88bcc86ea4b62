import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from coexa.derive import Derived
from coexa.methods.model_based.em import fit_mixture
from coexa.methods.model_based.families import FAMILIES, DegenerateError
from coexa.methods.model_based.starts import NOISE_SHARES, space_of, start_labels
from coexa.model import CoexaError
from coexa.scoring.agreement import weighted_rand
from coexa.simulation.lognormal import simulate
from tests.support import as_sets, derive, partition, planted, recorded, run

R = recorded("mixtures")
POINTS = derive(np.array(R["points"]), standardise=False)


def test_the_volume_is_that_of_mclust():
    assert space_of(POINTS).log_volume == pytest.approx(R["log_volume"])


@pytest.mark.parametrize("peer", R["mixtures"], ids=lambda p: p["family"] + "+noise" * p["noise"])
def test_agrees_with_mclust_from_the_same_start(peer):
    truth, (points, log_volume) = np.array(R["truth"]), space_of(POINTS)
    start = np.where(truth == 3, -1 if peer["noise"] else 2, truth)
    volume = log_volume if peer["noise"] else None
    fit = fit_mixture(points, start, 3, peer["family"], volume, 1e-12, 10_000)
    assert fit.log_likelihood == pytest.approx(peer["log_likelihood"], rel=1e-8)
    assert fit.bic == pytest.approx(peer["bic"], rel=1e-8)
    assert "".join(map(str, fit.labels + 1)) == peer["labels"]
    assert fit.posteriors.max(axis=0).mean() == pytest.approx(peer["mean_posterior"], abs=1e-5)


def test_standardised_genes_lose_one_dimension_and_no_distance():
    derived = derive(planted()[0])
    rows = space_of(derived).points.rows
    assert rows.shape == (120, 29)
    assert pdist(rows) == pytest.approx(pdist(derived.profiles()))


def test_the_start_takes_the_loneliest_genes_as_noise():
    reach = np.sort(cdist(R["points"], R["points"]))[:, 5]
    assert set(np.flatnonzero(start_labels(POINTS, 3, 0.3) < 0)) == set(np.argsort(reach)[-42:])


def test_auto_keeps_the_family_of_best_bic():
    bics = {f: run("model-based", POINTS, k=3, covariance=f).details["bic"] for f in FAMILIES}
    details = run("model-based", POINTS, k=3, covariance="auto").details
    assert (details["bic"], details["covariance"]) == max((bic, f) for f, bic in bics.items())


def test_withstands_twice_as_many_scattered_genes():
    scores = []
    for seed in range(3):
        simulation = simulate(scattered=2, sd=0.4, seed=seed)
        labels = run("model-based", Derived(simulation.expression), k=15).labels
        scores.append(weighted_rand(labels, simulation.truth.labels))
        assert np.mean(labels[simulation.truth.labels < 0] < 0) > 0.99
    assert np.mean(scores) >= 0.95


def test_a_gaussian_of_unrelated_genes_is_noise_unless_that_is_turned_off():
    values, truth = planted(scattered=240)
    modules = run("model-based", values, k=5)
    assert as_sets(modules) == partition(truth)
    assert "1 of the 5" in modules.details["note"]
    plain = run("model-based", values, k=5, min_correlation=-1)
    assert len(plain) == 5
    assert plain.details["bic"] == modules.details["bic"]
    assert run("model-based", values, k=5, noise=False).n_assigned == len(values)


def test_a_singular_covariance_is_named():
    with pytest.raises(CoexaError, match="singular covariance"):
        run("model-based", planted()[0], k=4, covariance="VVV", noise=False)


def test_more_modules_than_distinct_genes_is_refused():
    with pytest.raises(CoexaError, match="Lower k"):
        run("model-based", np.repeat(planted()[0][::40], 10, axis=0), k=5)


def test_an_empty_component_is_named():
    start = 2 * (np.arange(140) % 2)
    with pytest.raises(DegenerateError, match="empty"):
        fit_mixture(space_of(POINTS).points, start, 3, "EII", None, 1e-5, 100)


def test_the_default_falls_back_to_one_spread():
    values, _ = planted()
    values[:40] = values[0]
    modules = run("model-based", values, k=4, noise=False)
    assert modules.details["covariance"] == "EII"
    assert "singular" in modules.details["note"]


def test_the_likeliest_start_is_finished():
    derived = derive(np.random.default_rng(0).normal(size=(1000, 8)))
    points, log_volume = space_of(derived)
    starts = [start_labels(derived, 4, share) for share in NOISE_SHARES]
    plain = max(fit_mixture(points, s, 4, "VII", log_volume, 1e-4, 1000).bic for s in starts)
    assert run("model-based", derived, k=4).details["bic"] > plain


def test_data_without_scattered_genes_loses_no_module_to_the_noise():
    simulation = simulate(sd=0.2, seed=2)
    modules = run("model-based", Derived(simulation.expression), k=15)
    assert as_sets(modules) == as_sets(simulation.truth)


@pytest.mark.parametrize(("samples", "scattered"), [(100, 0), (100, 40), (200, 0), (200, 40)])
def test_few_genes_per_sample_are_not_all_taken_for_noise(samples, scattered):
    values, truth = planted(samples=samples, scattered=scattered)
    assert as_sets(run("model-based", values, k=4)) == partition(truth)
