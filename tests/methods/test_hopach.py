from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples

from coexa._arrays import readonly
from coexa.methods._distances import distance_matrix
from coexa.methods._medoids import around_medoids
from coexa.methods.hopach.levels import spread_order
from tests.support import as_sets, derive, partition, planted, run


def naive_levels(distances):
    """Yield each level's MSS and clusters; a cluster is (genes, medoid, parent)."""

    def within(genes):
        return readonly(distances[np.ix_(genes, genes)], np.float32)

    def pams(genes):
        return [around_medoids(within(genes), k) for k in range(2, min(9, len(genes) - 1) + 1)]

    def split_silhouette(genes):
        matrix = within(genes)
        widths = [silhouette_samples(matrix, p.labels, metric="precomputed") for p in pams(genes)]
        return np.median(max(widths, key=np.mean))

    def mss(level):
        large = [(split_silhouette(genes), parent) for genes, _, parent in level if len(genes) > 2]
        medians = [np.median([s for s, p in large if p == q]) for q in {p for _, p in large}]
        return np.median(medians) if medians else np.inf

    def splits(genes, parent):
        return [
            [(genes[p.labels == i], genes[medoid], parent) for i, medoid in enumerate(p.medoids)]
            for p in pams(genes)
        ]

    def collapse(level):
        if len(level) <= 2:
            return level
        pairs = combinations(range(len(level)), 2)
        a, b = min(pairs, key=lambda pair: distances[level[pair[0]][1], level[pair[1]][1]])
        genes = np.union1d(level[a][0], level[b][0])
        union = genes, genes[within(genes).sum(axis=1).argmin()], level[a][2]
        merged = [union if i == a else cluster for i, cluster in enumerate(level) if i != b]
        return level if mss(merged) > mss(level) else collapse(merged)

    level = min(splits(np.arange(len(distances)), 0), key=mss)
    level = collapse([level[i] for i in spread_order(within([m for _, m, _ in level]))])
    while True:
        yield mss(level), [genes.tolist() for genes, _, _ in level]
        below = []
        for i, (genes, medoid, _) in enumerate(level):
            children = min([[(genes, medoid, i)], *splits(genes, i)], key=mss)
            away = -distances[level[i + 1][1]] if i + 1 < len(level) else distances[level[-2][1]]
            below += sorted(children, key=lambda child, away=away: away[child[1]])
        level = collapse(below)


@pytest.mark.parametrize("seed", range(3))
def test_levels_match_the_definition(seed):
    derived = derive(planted(sizes=(12, 10, 8, 6), samples=6, noise=0.6, seed=seed)[0])
    modules = run("hopach", derived, levels=3)
    scores = modules.details["mss_by_level"]
    naive = naive_levels(distance_matrix(derived, "cosine"))
    expected = [next(naive) for _ in scores]
    assert scores == pytest.approx([score for score, _ in expected], abs=1e-6)
    assert [genes.tolist() for genes in modules] == min(expected, key=lambda level: level[0])[1]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_has_the_best_correlation_of_all(seed):
    apart = pdist(np.random.default_rng(seed).normal(size=(5, 3)))

    def correlation(order):
        return np.corrcoef(pdist(np.argsort(order)[:, None]), apart)[0, 1]

    best = max(map(correlation, permutations(range(5))))
    assert correlation(spread_order(squareform(apart))) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_planted_modules_are_never_mixed(seed):
    values, truth = planted(seed=seed)
    assert all(len(set(truth[genes])) == 1 for genes in run("hopach", values))


def test_identical_genes_stay_together():
    values = np.repeat(planted()[0][::40], 5, axis=0)
    assert as_sets(run("hopach", values)) == partition(np.repeat(range(3), 5))
