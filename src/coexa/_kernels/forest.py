"""Average-linkage forests over a sparse graph, and measures of their nodes.

A forest over n genes has up to 2n − 1 nodes: the genes, then the merges, each after its branches.
`parents` holds −1 at a root. In the forest's order of the genes, every node is one run.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel


@helper
def _closest(cluster: int, links: tuple[Array, ...], clusters: tuple[Array, ...]) -> int:
    """Pool a cluster's links by neighbour, and return the one of greatest mean weight, or −1."""
    following, targets, weights = links
    last, leader, slot, sizes = clusters
    best, best_mean = -1, 0.0
    previous, link = cluster, following[cluster]
    while link >= 0:
        other = targets[link]
        while leader[other] != other:
            leader[other] = leader[leader[other]]
            other = leader[other]
        if other == cluster:
            following[previous] = following[link]
        else:
            if slot[other] < 0:
                slot[other], targets[link], previous = link, other, link
            else:
                weights[slot[other]] += weights[link]
                following[previous] = following[link]
            mean = weights[slot[other]] / sizes[other]
            if mean > best_mean:
                best, best_mean = other, mean
        link = following[link]
    last[cluster], link = previous, following[cluster]
    while link >= 0:
        slot[targets[link]], link = -1, following[link]
    return best


@kernel
def agglomerate(
    links: tuple[Array, ...],
    clusters: tuple[Array, ...],
    parents: Array,
    chain: Array,
    seeds: tuple[int, int],
    count: int,
) -> int:
    """Merge along a nearest-neighbour chain from each seed in a range; return the count of nodes.

    links: following, targets (int32) and weights (float32, positive). Each node's links are a list
        threaded through `following`; its head is the entry at the node's own index.
    clusters: int32 (2n,) each: the list's last entry, the union-find leader, −1s, and the size.
    parents: int32 (2n,), −1 until a node is merged. chain: int32 (2n,) scratch.
    """
    following, (last, leader, _, sizes) = links[0], clusters
    for seed in range(seeds[0], seeds[1]):
        chain[0], length = seed, 1
        while length:
            tip = chain[length - 1]
            other = -1 if parents[tip] >= 0 else _closest(tip, links, clusters)
            # Ties and rounding can lead back further than one step, and that ends the chain too.
            step = length - 2
            while step >= 0 and chain[step] != other:
                step -= 1
            if other < 0:
                length -= 1
            elif step < 0:
                chain[length], length = other, length + 1
            else:
                parents[tip] = parents[other] = leader[tip] = leader[other] = count
                following[count], following[last[tip]] = following[tip], following[other]
                sizes[count], count = sizes[tip] + sizes[other], count + 1
    return count


@kernel
def lay_out(parents: Array, sizes: Array, starts: Array, free: Array) -> None:
    """Fill `starts` with where each node's run begins. free: zeros, one longer. All int32."""
    for node in range(len(parents) - 1, -1, -1):
        starts[node] = free[node] = free[parents[node]]
        free[parents[node]] += sizes[node]


@kernel
def inner_shares(
    genes: Array, bounds: Array, targets: Array, weights: Array, inside: Array, shares: Array
) -> None:
    """Give each run of `genes` the share of its links' weight that ends inside it.

    genes: int32. bounds: int32 (runs, 2), start and stop. shares: float64 (runs,).
    targets, weights: int32 and float32 (n, k). inside: uint8 zeros (n,).
    """
    for run in range(len(bounds)):
        members, inner, total = genes[bounds[run, 0] : bounds[run, 1]], 0.0, 0.0
        for gene in members:
            inside[gene] = 1
        for gene in members:
            for link in range(targets.shape[1]):
                inner += weights[gene, link] * inside[np.uint32(targets[gene, link])]
                total += weights[gene, link]
        for gene in members:
            inside[gene] = 0
        shares[run] = inner / total if total else 0


@kernel
def best_jaccards(
    genes: Array,
    bounds: Array,
    parents: Array,
    sizes: Array,
    scratch: Array,
    best: Array,
    best_nodes: Array,
) -> None:
    """Give each run of `genes` its best Jaccard with a node of a forest.

    Nodes over four times its size, whose Jaccard is under a quarter, are not tried.
    scratch: int32 zeros (2, nodes). best: float64 zeros (runs,). best_nodes: int32 (runs,).
    """
    shared, stack = scratch[0], scratch[1]
    for run in range(len(bounds)):
        size, top = bounds[run, 1] - bounds[run, 0], 0
        for place in range(bounds[run, 0], bounds[run, 1]):
            # Stack the gene's unseen ancestors from the top down, so that branches pop first.
            node, unseen = genes[place], 0
            while node >= 0 and shared[node] == 0 and sizes[node] <= 4 * size:
                shared[node], node, unseen = 1, parents[node], unseen + 1
            node, top = genes[place], top + unseen
            for depth in range(unseen):
                stack[top - 1 - depth], node = node, parents[node]
        for depth in range(top - 1, -1, -1):
            node = stack[depth]
            both = shared[node] - (sizes[node] > 1)  # a merge's 1 only marked it as seen
            shared[node] = 0
            if parents[node] >= 0 and shared[parents[node]]:
                shared[parents[node]] += both
            if both > best[run] * (size + sizes[node] - both):
                best[run], best_nodes[run] = both / (size + sizes[node] - both), node
