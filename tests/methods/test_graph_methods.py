"""The clique methods and nearest neighbour networks, against NetworkX and their definitions."""

import math
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coexa.model import CoexaError, Similarity, Status
from tests.support import as_sets, derive, planted, real_matrix, run

EDGES = "01 02 03 12 13 23 14 24 34 05 45 56 57 67"
FIXTURE = nx.Graph((int(a), int(b)) for a, b in EDGES.split())

SEEDS = st.integers(0, 10**6)
SMALL_GRAPHS = st.builds(nx.gnp_random_graph, st.integers(2, 22), st.floats(0.2, 0.95), SEEDS)


def correlation_graph(genes, samples, threshold, seed):
    """Dense enough that a subgraph spans several words, yet with few cliques."""
    values = np.random.default_rng(seed).normal(size=(genes, samples))
    return nx.Graph(np.triu(np.corrcoef(values) >= threshold, 1))


def on(graph, method, **parameters):
    matrix = nx.to_numpy_array(graph, nodelist=sorted(graph))
    return run(method, Similarity(matrix), threshold=1, **parameters)


def listed(modules):
    return sorted(sorted(map(int, module)) for module in modules)


@pytest.fixture
def short_calls(monkeypatch):
    """Make every kernel stop and resume all the time."""
    monkeypatch.setattr("coexa.methods._budget.STEPS_PER_CALL", 300)


@pytest.mark.parametrize(
    ("method", "parameters", "expected"),
    [
        ("maximal-clique", {"min_size": 2}, ["0123", "1234", "567", "05", "45"]),
        ("k-clique", {"k": 3}, ["01234", "567"]),
        ("k-clique", {"k": 4}, ["01234"]),
        ("k-clique", {"k": 10**30}, []),
        ("paraclique", {"min_size": 3, "min_clique": 3}, ["01234", "567"]),
        ("paraclique", {"min_size": 3, "min_clique": 3, "glom": 0}, ["0123", "567"]),
    ],
)
def test_a_graph_solved_by_hand_as_an_edge_list(method, parameters, expected):
    edges = Similarity.from_edges(FIXTURE.edges)
    found = run(method, edges, **parameters)
    assert ["".join(sorted(edges.items[gene] for gene in genes)) for genes in found] == expected


@given(SMALL_GRAPHS, st.integers(2, 5))
def test_maximal_cliques_match_networkx(graph, min_size):
    expected = [clique for clique in nx.find_cliques(graph) if len(clique) >= min_size]
    assert listed(on(graph, "maximal-clique", min_size=min_size)) == listed(expected)


@given(SMALL_GRAPHS, st.integers(3, 7))
def test_communities_match_networkx(graph, k):
    expected = nx.community.k_clique_communities(graph, k)
    assert listed(on(graph, "k-clique", k=k)) == listed(expected)


def test_wide_subgraphs_match_networkx_across_interruptions(short_calls):
    graph = correlation_graph(260, 3, 0.5, seed=0)
    assert listed(on(graph, "maximal-clique")) == listed(nx.find_cliques(graph))
    for k in (30, 80, 85):
        expected = nx.community.k_clique_communities(graph, k)
        assert listed(on(graph, "k-clique", k=k)) == listed(expected)


def test_relative_k_spans_three_to_the_largest_clique():
    graph = nx.complete_graph(13)
    assert [on(graph, "k-clique", relative_k=s).details["k"] for s in (0, 0.5, 1)] == [3, 8, 13]


def test_the_default_k_parts_communities_that_small_cliques_would_chain():
    graph = nx.compose(nx.complete_graph(10), nx.complete_graph(range(6, 16)))
    found = on(graph, "k-clique")
    assert (found.details["k"], found.sizes.tolist()) == (6, [10, 10])


def test_near_copies_of_a_clique_do_not_exhaust_the_default_budget():
    found = run("k-clique", real_matrix("yeast/gasch2000"), k=4)
    assert (found.status, len(found)) == (Status.COMPLETE, 12)


def naive_paracliques(graph, glom=1, layered=False, overlap=False, min_clique=3, min_size=3):
    graph, modules = graph.copy(), []
    while graph:
        module = min(map(sorted, nx.find_cliques(graph)), key=lambda genes: (-len(genes), genes))
        if len(module) < min_clique:
            break
        while True:
            size = len(module)
            needed = math.ceil(Fraction(str(glom)) * size) if 0 < glom < 1 else size - glom
            edges = {gene: len(set(graph[gene]) & set(module)) for gene in set(graph) - set(module)}
            module += [gene for gene, count in edges.items() if count >= max(needed, 1)]
            if not layered or len(module) == size:
                break
        if len(module) < min_size:
            break
        modules.append(module)
        if overlap:
            graph.remove_edges_from(combinations(module, 2))
        else:
            graph.remove_nodes_from(module)
    return modules


@pytest.mark.parametrize("overlap", [False, True])
@pytest.mark.parametrize("glom", [0, 1, 4, 0.7])
@given(graph=SMALL_GRAPHS, layered=st.booleans(), minima=st.tuples(*[st.integers(3, 5)] * 2))
def test_paracliques_match_the_definition(graph, glom, layered, overlap, minima):
    setting = {"glom": glom, "layered": layered, "overlap": overlap}
    setting["min_clique"], setting["min_size"] = minima
    assert listed(on(graph, "paraclique", **setting)) == listed(naive_paracliques(graph, **setting))


@pytest.mark.parametrize(
    "graph",
    [
        correlation_graph(260, 3, 0.5, seed=1),
        correlation_graph(110, 5, 0.2, seed=2),
        nx.gnp_random_graph(150, 0.25, seed=3),
        nx.gnp_random_graph(40, 0.85, seed=4),
    ],
)
def test_paracliques_break_ties_alike_in_larger_graphs(graph, short_calls):
    found = on(graph, "paraclique", glom=0, min_clique=3, min_size=3)
    assert listed(found) == listed(naive_paracliques(graph, glom=0))


def test_ties_among_countless_maximum_cliques_are_not_enumerated():
    graph = nx.complement(nx.Graph((gene, gene + 100) for gene in range(100)))
    found = on(graph, "paraclique", glom=0, budget=100)
    assert found.status is Status.COMPLETE
    assert listed(found) == [list(range(100)), list(range(100, 200))]


@pytest.mark.parametrize("method", ["maximal-clique", "k-clique", "paraclique"])
def test_a_large_block_of_duplicates_is_cheap(method):
    found = run(method, Similarity(np.ones((700, 700))), budget=20)
    assert (found.status, found.sizes.tolist()) == (Status.COMPLETE, [700])


def test_a_spent_budget_still_gives_true_cliques_from_the_whole_graph():
    dense = nx.gnp_random_graph(90, 0.8, seed=0)
    graph = nx.disjoint_union(dense, dense)
    sample = on(graph, "maximal-clique", budget=100)
    greedy = on(graph, "paraclique", glom=0, budget=1)
    for found in sample, greedy:
        assert found.status is Status.STOPPED_AT_BUDGET
        assert found.n_assigned > 0.8 * len(graph)
        assert all(graph.has_edge(*pair) for genes in found for pair in combinations(genes, 2))
    assert not any(set.intersection(*(set(graph[gene]) for gene in genes)) for genes in sample)


def naive_networks(similarity, neighbours, clique_size):
    n = len(similarity)
    ranked = [[j for j in np.argsort(-similarity[i], kind="stable") if j != i] for i in range(n)]
    near = {(i, j) for i in range(n) for j in ranked[i][:neighbours] if similarity[i, j] > 0}
    mutual = nx.Graph(pair for pair in near if pair[::-1] in near)
    cliques = [genes for genes in nx.find_cliques(mutual) if len(genes) >= clique_size]
    kept = nx.Graph(pair for genes in cliques for pair in combinations(genes, 2))
    return [genes for genes in nx.biconnected_components(kept) if len(genes) <= n / 2]


@given(SEEDS, st.integers(5, 12), st.integers(3, 6), st.sampled_from([1, 5]))
def test_networks_match_networkx(seed, neighbours, clique_size, decimals):
    values = np.random.default_rng(seed).normal(size=(120, 6))
    upper = np.triu(np.corrcoef(values).round(decimals))
    similarity = upper + upper.T
    found = run("nnn", Similarity(similarity), neighbours=neighbours, clique_size=clique_size)
    assert listed(found) == listed(naive_networks(similarity, neighbours, clique_size))


def test_networks_survive_interruptions_and_take_negated_distances(short_calls):
    similarity = derive(planted(noise=0.8, scattered=100)[0]).similarity().astype(float)
    found = run("nnn", Similarity(similarity - 1), neighbours=10)
    assert len(found) > 2
    assert as_sets(found) == as_sets(naive_networks(similarity, 10, 5))


def test_a_discarded_network_is_reported():
    found = run("nnn", planted(sizes=(30,))[0])
    assert not len(found)
    assert "discarded" in found.details["note"]


@pytest.mark.parametrize(
    ("method", "parameters", "message"),
    [
        ("maximal-clique", {"threshold": 0.5, "degree": 3}, "not both"),
        ("k-clique", {"k": 3, "relative_k": 0.5}, "not both"),
        ("paraclique", {"glom": 1.5}, "whole number"),
        ("nnn", {"neighbours": 3}, "needs 4 neighbours"),
    ],
)
def test_conflicting_parameters_are_refused(method, parameters, message):
    with pytest.raises(CoexaError, match=message):
        run(method, planted()[0], **parameters)


def test_the_cliques_of_gasch2001():
    derived = real_matrix("yeast/gasch2001", signed=False, max_missing=1)
    for threshold, *expected in [(0.8, 29_658, 66_352, 63), (0.9, 3_287, 1_104, 16)]:
        found = run("maximal-clique", derived, threshold=threshold)
        assert [found.details["edges"], len(found), found.sizes[0]] == expected
        assert run("paraclique", derived, threshold=threshold, glom=0).sizes[0] == expected[-1]
