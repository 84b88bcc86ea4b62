"""Arrange overlapping modules under a short, disjoint top level."""

from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array, offsets_of
from coexa.derive.trees import similarity_tree
from coexa.methods.stable.ensemble import Candidate
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.selection import size_of, stands_out

_HELD = 0.75
"""The share of a child's genes that its parent holds, at least."""

_TOP_LEVEL, _RELATED = 20, 0.3
_MIXED, _MARGIN = 0.7, 0.1


def arrange(
    modules: list[Candidate], profiles: Profiles, min_size: int, max_p: float
) -> tuple[list[Candidate], Array]:
    """The top level and then the modules beneath it, and the parent of each, or −1.

    A module that no other holds, or that does not stand out from the nearest that does, is left
    out, unless it is on the top level.
    """
    roots = [modules[m] for m in np.flatnonzero(~_holds(modules, len(profiles.rows)).any(axis=1))]
    below = [module for module in modules if not any(module is root for root in roots)]
    groups = _groups(roots, profiles)
    roots, groups = _bridged(roots, groups, profiles, min_size)
    top = _programmes(roots, groups, len(profiles.rows), min_size)
    below += [
        root for root, group in zip(roots, groups, strict=True) if (groups == group).sum() > 1
    ]
    every = [*top, *sorted(below, key=size_of, reverse=True)]
    holds, sizes = _holds(every, len(profiles.rows)), np.array([size_of(m) for m in every])
    placed, parents = np.arange(len(every)) < len(top), np.full(len(every), -1)
    for child in range(len(top), len(every)):
        if len(holders := np.flatnonzero(holds[child] & placed)):
            parents[child] = parent = holders[sizes[holders].argmin()]
            placed[child] = stands_out(every[child], every[parent].genes, max_p)
    renumber = np.append(np.cumsum(placed) - 1, -1)
    return [every[m] for m in np.flatnonzero(placed)], renumber[parents[placed]]


def _holds(modules: list[Candidate], n_genes: int) -> Array:
    """For each module, which larger ones hold it: bool (modules, modules)."""
    sizes = np.array([size_of(module) for module in modules])
    members = np.concatenate([module.genes for module in modules])
    sets = csr_array((np.ones(len(members)), members, offsets_of(sizes)), (len(sizes), n_genes))
    return ((sets @ sets.T).toarray() >= _HELD * sizes[:, None]) & (sizes > sizes[:, None])


def _groups(roots: list[Candidate], profiles: Profiles) -> Array:
    """Join the most correlated roots, until they are few or no two are related."""
    if len(roots) <= _TOP_LEVEL:
        return np.arange(len(roots))
    means = np.array([profiles.of(root.genes) for root in roots])
    tree = similarity_tree(means @ means.T, "average")
    return tree.cut(max(_TOP_LEVEL, 1 + np.count_nonzero(tree.merges[:, 2] > 1 - _RELATED)))


def _bridged(
    roots: list[Candidate], groups: Array, profiles: Profiles, min_size: int
) -> tuple[list[Candidate], Array]:
    """Put genes that mix two lone roots' profiles in both, and all that hold them in one group."""
    lone = np.flatnonzero(np.bincount(groups)[groups] == 1)
    if len(lone) < 2:
        return roots, groups
    roots, means = list(roots), np.array([profiles.of(roots[root].genes) for root in lone])
    pairs = _mixtures(profiles.rows @ means.T, means @ means.T, max(_MIXED, profiles.chance))
    for pair in np.unique(pairs[pairs[:, 0] >= 0], axis=0):
        genes = np.flatnonzero((pairs == pair).all(axis=1))
        if len(genes) >= min_size:
            for root in lone[pair]:
                roots[root] = roots[root]._replace(genes=np.union1d(roots[root].genes, genes))
            joined = groups[[np.isin(genes, root.genes).any() for root in roots]]
            groups = np.where(np.isin(groups, joined), joined[0], groups)
    return roots, groups


def _mixtures(with_genes: Array, between: Array, least: float) -> Array:
    """For each gene, two modules whose sum it follows much better than either, or −1, −1."""
    # The mixed genes may be a module of their own, so the pair is among a gene's best three.
    best = np.argsort(-with_genes, axis=1)[:, :3]
    needed = np.maximum(with_genes.max(axis=1) - _MARGIN / 2, least)
    found = np.full((len(best), 2), -1)
    for places in combinations(range(best.shape[1]), 2):
        pair = np.sort(best[:, places], axis=1)
        apart = np.take_along_axis(with_genes, pair, axis=1)
        summed = apart.sum(axis=1) / np.sqrt(2.001 + 2 * between[pair[:, 0], pair[:, 1]])
        mixed = summed >= np.maximum(needed, apart.max(axis=1) + _MARGIN)
        found[mixed] = pair[mixed]
    return found


def _programmes(
    roots: list[Candidate], groups: Array, n_genes: int, min_size: int
) -> list[Candidate]:
    """The union of each group. A gene that several claim goes with its smallest root."""
    owners, weakest = np.full(n_genes, -1), {}
    for root, group in sorted(zip(roots, groups, strict=True), key=lambda pair: -size_of(pair[0])):
        owners[root.genes] = group
        weakest[group] = max(root, weakest.get(group, root), key=lambda module: module.p)
    unions = [root._replace(genes=np.flatnonzero(owners == g)) for g, root in weakest.items()]
    return [union for union in unions if size_of(union) >= min_size]
