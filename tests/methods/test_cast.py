import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coexa.methods import cast
from coexa.model import CoexaError, Similarity
from tests.support import as_sets, derive, planted, run, tied_similarity


def naive_cast(similarity, threshold):
    def affinity(gene):
        return similarity[gene, members].sum()

    free, modules = list(range(len(similarity))), []
    while free:
        members, before = [free.pop(0)], None
        while members != before:
            before = list(members)
            while free and affinity(best := max(free, key=affinity)) >= threshold * len(members):
                free.remove(best)
                members.append(best)
            while affinity(worst := min(sorted(members), key=affinity)) < threshold * len(members):
                members.remove(worst)
                free = sorted([*free, worst])
        modules.append(members)
    return as_sets(modules)


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("threshold", [0.5, 0.65, 0.8, 0.9, 1])
def test_correlations_are_rescaled_and_match_the_definition(signed, threshold):
    derived = derive(planted(samples=8, noise=0.8, scattered=30)[0], signed=signed)
    rescaled = (1 + derived.similarity().astype(float)) / 2
    assert as_sets(run("cast", derived, threshold=threshold)) == naive_cast(rescaled, threshold)


@given(
    seed=st.integers(0, 1000), n=st.integers(1, 30), threshold=st.sampled_from([0, 0.5, 0.625, 1])
)
def test_a_supplied_similarity_is_not_rescaled(seed, n, threshold):
    similarity = tied_similarity(n, seed)
    modules = run("cast", Similarity(similarity), threshold=threshold)
    assert as_sets(modules) == naive_cast(np.maximum(similarity, 0), threshold)


def test_a_phase_resumes_where_it_paused(monkeypatch):
    values, _ = planted(samples=8, noise=0.8, scattered=30)
    whole = run("cast", values, threshold=0.75)
    monkeypatch.setattr(cast, "_READS_PER_CALL", 0)
    assert as_sets(run("cast", values, threshold=0.75)) == as_sets(whole)


def test_an_edge_list_needs_no_options():
    edges = [(a, b) for group in ("abcd", "efg") for a in group for b in group if a < b]
    modules = run("cast", Similarity.from_edges([*edges, ("d", "e")]))
    assert modules.labels.tolist() == [0, 0, 0, 0, 1, 1, 1]


def test_a_threshold_off_the_scale_is_refused():
    with pytest.raises(CoexaError, match="from 0 to 1"):
        run("cast", planted()[0], threshold=75)
