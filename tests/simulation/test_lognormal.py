from collections import Counter
from math import comb

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from coexa.model import CoexaError
from coexa.prepare.profiles import standardise
from coexa.scoring.agreement import weighted_rand
from coexa.simulation.lognormal import _period_lengths, simulate
from tests.support import run


def clusters(simulation):
    return [simulation.expression.values[genes] for genes in simulation.truth]


def test_sizes_and_spreads_are_the_papers():
    drawn = [cluster for seed in range(40) for cluster in clusters(simulate(seed=seed))]
    assert len(drawn) == 40 * 15
    quarters = np.array([len(cluster) for cluster in drawn]) / 4
    assert np.array_equal(quarters, quarters.round())
    assert (quarters.mean(), quarters.var()) == pytest.approx((10, 10), rel=0.15)
    within = np.mean([cluster.var(axis=0, ddof=1) for cluster in drawn])
    assert within == pytest.approx(0.1**2, rel=0.02)
    templates = np.array([cluster.mean(axis=0) for cluster in drawn])
    assert (templates.mean(), templates.var()) == pytest.approx((6, 2), abs=0.08)
    # Neighbours differ by the samples' own variance, and by the periods' at 3 of the 49 steps.
    assert np.diff(templates).var() == pytest.approx(2 + 2 * 3 / 49, rel=0.03)


def test_period_lengths_are_uniform_over_the_valid_ones():
    rng = np.random.default_rng(0)
    lengths = np.array([_period_lengths(rng) for _ in range(5000)])
    assert lengths.min() == 3
    assert (lengths.sum(axis=1) == 50).all()
    for period in lengths.T:
        seen = Counter(period.tolist())
        expected = [comb(43 - length, 2) / comb(41, 3) for length in range(3, 42)]
        assert [seen[length] / 5000 for length in range(3, 42)] == pytest.approx(
            expected, abs=0.015
        )


@pytest.mark.parametrize("scattered", [0.05, 2])
def test_scattered_genes_draw_each_sample_from_the_perturbed_clusters(scattered):
    simulation = simulate(scattered, 0.4)
    values, clustered = simulation.expression.values, simulation.truth.labels >= 0
    assert (~clustered).sum() == round(scattered * clustered.sum())
    donors = values[~clustered, None] == values[clustered]
    assert donors.any(axis=1).all()
    assert donors.sum(axis=2).max() < 6


def test_the_settings_of_a_replicate_share_their_clusters():
    base = np.sort(np.vstack(clusters(simulate(seed=3))), axis=0)
    assert np.array_equal(base, np.sort(np.vstack(clusters(simulate(1, seed=3))), axis=0))
    assert not np.isin(simulate(seed=4).expression.values, base).any()
    noisy = clusters(simulate(sd=0.8, seed=3))
    assert np.mean([c.var(axis=0, ddof=1) for c in noisy]) == pytest.approx(0.65, rel=0.05)


@pytest.mark.parametrize(
    ("scattered", "complete", "kmeans"), [(0, 1, 0.89), (1, 0.37, 0.66), (2, 0.26, 0.44)]
)
def test_is_as_hard_as_an_independent_implementation(scattered, complete, kmeans):
    scores = []
    for seed in range(5):
        simulation = simulate(scattered, seed=seed)
        profiles = standardise(simulation.expression.values)
        by_tree = fcluster(linkage(profiles, "complete"), 15, "maxclust")
        by_means = run("kmeans", profiles, k=15, starts=20, init="random").labels
        scores.append([weighted_rand(simulation.truth.labels, f) for f in (by_tree, by_means)])
    # Its figures are means of only three replicates.
    assert np.mean(scores, axis=0) == pytest.approx([complete, kmeans], abs=0.07)


@pytest.mark.parametrize("bad", [{"scattered": -1}, {"sd": "much"}, {"seed": 0.5}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(CoexaError, match=next(iter(bad))):
        simulate(**bad)
