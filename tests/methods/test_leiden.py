import networkx as nx
import numpy as np
import pytest

from coexa.model import Similarity
from tests.support import derive, partition, planted, run

VALUES, TRUTH = planted(sizes=(60, 50, 40, 30, 20), noise=1.2, scattered=200)


def neighbour_graph(k):
    similarity = derive(VALUES).similarity().astype(float)
    np.fill_diagonal(similarity, -1)
    weights = similarity * (similarity >= np.sort(similarity, axis=1)[:, [-k]])
    return nx.from_numpy_array(weights + weights.T)


@pytest.mark.parametrize("resolution", [0.5, 1, 4])
def test_communities_are_connected_and_as_good_as_louvain(resolution):
    graph, found = neighbour_graph(10), run("leiden", VALUES, neighbours=10, resolution=resolution)
    modules = [set(genes.tolist()) for genes in found]
    modularity = nx.community.modularity(graph, modules, resolution=resolution)
    louvain = nx.community.louvain_communities(graph, resolution=resolution, seed=0)
    assert found.details["modularity"] == pytest.approx(modularity, abs=1e-6)
    assert modularity > nx.community.modularity(graph, louvain, resolution=resolution) - 0.005
    assert all(nx.is_connected(graph.subgraph(genes)) for genes in modules)


def test_an_edge_list_is_used_whole_and_lone_genes_are_left_out():
    graph = nx.ring_of_cliques(4, 30)
    graph.add_node(120)
    found = run("leiden", Similarity(nx.to_scipy_sparse_array(graph, nodelist=range(121))))
    assert found.details["edges"] == len(graph.edges)
    assert partition(found.labels) == partition([*np.repeat(range(4), 30), -1])
