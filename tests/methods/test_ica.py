import numpy as np
import pytest
from scipy.stats import false_discovery_control, norm
from sklearn.decomposition import FastICA

from coexa.methods.ica.rotation import rotate
from coexa.methods.ica.tails import outliers
from coexa.model import CoexaError, Status
from tests.support import derive, real_matrix, run


def test_reaches_the_components_of_fastica():
    rng = np.random.default_rng(0)
    mixed = rng.laplace(size=(3000, 6)) @ rng.normal(size=(6, 6))
    white = np.linalg.svd(mixed - mixed.mean(axis=0), full_matrices=False)[0] * 3000**0.5
    ours, _ = rotate(white.astype(np.float32), np.eye(6), 1e-5, 100)
    peer = FastICA(whiten=False, tol=1e-10, random_state=0).fit(white)
    assert np.abs(peer.components_ @ ours.rotation).max(axis=1) == pytest.approx(1, abs=1e-6)
    assert ours.contrast == pytest.approx(np.log(np.cosh(white @ ours.rotation)).sum() / 3000)


@pytest.mark.parametrize("fdr", [0, 0.001, 0.05, 0.5])
def test_tails_follow_benjamini_and_hochberg(fdr):
    scores = np.random.default_rng(0).standard_t(4, 2000).round(1)
    expected = false_discovery_control(2 * norm.sf(np.abs(scores))) <= fdr
    assert outliers(scores, fdr).tolist() == np.flatnonzero(expected).tolist()


@pytest.mark.parametrize("standardise", [True, False])
def test_finds_both_tails_and_overlapping_modules(standardise):
    rng = np.random.default_rng(0)
    up, down, other = range(40), range(100, 130), range(30, 80)
    loadings = np.zeros((1000, 2))
    loadings[up, 0], loadings[down, 0], loadings[other, 1] = 3, -3, 3
    values = loadings @ rng.normal(size=(2, 40)) + rng.normal(size=(1000, 40))
    modules = run("ica", derive(values, standardise=standardise))
    for found, true in zip(modules, (other, up, down), strict=True):
        assert len(set(found) ^ set(true)) <= 0.2 * len(true)
    assert set(modules[0]) & set(modules[1]) & set(up) & set(other)
    of_other, of_up, of_down = modules.statistics["component"]
    assert of_up == of_down != of_other


def test_noise_has_no_modules():
    modules = run("ica", np.random.default_rng(0).normal(size=(1500, 80)))
    assert modules.status is Status.COMPLETE
    assert not len(modules)


def test_the_default_converges_on_real_data():
    modules = run("ica", real_matrix("mouse/liver"))
    assert modules.status is Status.COMPLETE
    assert modules.overlapping


def test_more_components_than_directions_are_refused():
    with pytest.raises(CoexaError, match="only 9"):
        run("ica", np.random.default_rng(0).normal(size=(100, 10)), components=10)
