import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from coexa.methods.tight import _best_jaccard, _candidates
from coexa.scoring.agreement import weighted_rand
from coexa.simulation.lognormal import simulate
from tests.support import planted, run

SEARCHES = pytest.mark.parametrize("search", ["single", "batch"])


def naive_candidates(histories, alpha, keep):
    """Tseng and Wong's steps on the comembership matrix, one gene at a time."""
    together = (histories[:, None] == histories).mean(axis=2)
    close = together >= 1 - alpha - 1e-9
    left, found = sorted(range(len(histories)), key=lambda gene: tuple(histories[gene])), []
    while left and len(found) < 2 * keep:
        core = max(left, key=lambda gene: (together[gene, left] == 1).sum())
        members = [gene for gene in left if close[core, gene]]
        while not close[np.ix_(members, members)].all():
            members.remove(min(members, key=lambda gene: close[gene, members].sum()))
        found.append(sorted(members))
        left = [gene for gene in left if gene not in members]
    return sorted(found, key=len, reverse=True)[:keep]


@given(
    histories=arrays(np.int32, (30, 5), elements=st.integers(0, 1), fill=st.nothing()),
    alpha=st.sampled_from([0, 0.2, 0.4]),
    keep=st.integers(1, 7),
)
def test_candidates_match_the_definition(histories, alpha, keep):
    labels = _candidates(histories, alpha, keep)
    found = [np.flatnonzero(labels == rank).tolist() for rank in range(labels.max() + 1)]
    assert found == naive_candidates(histories, alpha, keep)


def test_candidates_are_compared_by_their_union():
    current, previous = np.array([0, 0, 1, -1, -1, -1]), np.array([0, 0, -1, 0, 0, -1])
    assert _best_jaccard(current, previous).tolist() == [0.5, 0]


@SEARCHES
def test_withstands_twice_as_many_scattered_genes(search):
    data = [simulate(2, 0.4, seed) for seed in range(4)]
    found = [run("tight", simulation.expression.values, k=15, search=search) for simulation in data]
    scores = [weighted_rand(d.truth.labels, f.labels) for d, f in zip(data, found, strict=True)]
    assert np.mean(scores) >= 0.9


def test_many_modules_are_found_in_batches():
    values, truth = planted(sizes=(20,) * 40, samples=40, scattered=800)
    modules = run("tight", values, k=40)
    assert modules.details["search"] == "batch"
    assert weighted_rand(truth, modules.labels) >= 0.9


@SEARCHES
def test_stops_at_k(search):
    modules = run("tight", planted(scattered=120)[0], k=2, search=search)
    assert len(modules) == 2
    assert "note" not in modules.details


@SEARCHES
def test_says_when_it_finds_fewer(search):
    noise = np.random.default_rng(0).normal(size=(200, 30))
    modules = run("tight", noise, k=3, beta=1, alpha=0.5, search=search)
    assert modules.details["note"].startswith(f"Only {len(modules)} of the 3")
