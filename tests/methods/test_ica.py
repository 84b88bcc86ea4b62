import numpy as np
import pytest
from scipy.linalg import expm
from scipy.stats import false_discovery_control, norm
from sklearn.decomposition import FastICA

from coexa.methods.ica.rotation import _curvature, _gradient, rotate
from coexa.methods.ica.tails import median, outliers
from coexa.model import CoexaError, Status
from tests.support import derive, real_matrix, run


def test_reaches_the_components_of_fastica():
    rng = np.random.default_rng(0)
    mixed = rng.laplace(size=(3000, 6)) @ rng.normal(size=(6, 6))
    white = np.linalg.svd(mixed - mixed.mean(axis=0), full_matrices=False)[0] * 3000**0.5
    ours, _, converged = rotate(white.astype(np.float32), np.eye(6), 1e-5, 100)
    peer = FastICA(whiten=False, tol=1e-10, random_state=0).fit(white)
    assert np.abs(peer.components_ @ ours).max(axis=1) == pytest.approx(1, abs=1e-6)
    assert converged
    assert rotate(white.astype(np.float32), np.eye(6), 1e-5, 2)[1:] == (2, False)


def test_the_derivatives_are_those_of_the_contrast():
    rng = np.random.default_rng(0)
    signals = (rng.laplace(size=(2000, 3)) * rng.lognormal(0, 0.3, (2000, 1))).astype(np.float32)
    turn = np.array([[0, 0, 1e-3], [0, 0, 0], [-1e-3, 0, 0]])
    back, here, forth = (np.log(np.cosh(signals @ expm(t * turn))).sum() / 2000 for t in (-1, 0, 1))
    slope, bend = (forth - back) / 2e-3, (forth - 2 * here + back) / 1e-6
    assert _gradient(signals, np.eye(3))[0, 2] == pytest.approx(slope, rel=1e-3)
    assert _curvature(signals, np.eye(3))[0, 2] == pytest.approx(bend, rel=1e-3)


@pytest.mark.parametrize("shape", [1, 8, (7, 3), (8, 3)])
def test_the_median_is_numpys(shape):
    values = np.random.default_rng(0).normal(size=shape)
    assert median(values) == pytest.approx(np.median(values, axis=0))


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


def test_noise_seldom_has_a_module():
    runs = [run("ica", values) for values in np.random.default_rng(0).normal(size=(8, 1500, 80))]
    assert all(modules.status is Status.COMPLETE for modules in runs)
    assert sum(map(len, runs)) <= 2  # of about 1,100 tails


def test_the_default_converges_on_real_data():
    modules = run("ica", real_matrix("mouse/liver"))
    assert modules.status is Status.COMPLETE
    assert modules.overlapping


def test_more_components_than_directions_are_refused():
    with pytest.raises(CoexaError, match="only 9"):
        run("ica", np.random.default_rng(0).normal(size=(100, 10)), components=10)
