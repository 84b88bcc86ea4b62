"""Arrange overlapping modules under a short, disjoint top level."""

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array, offsets_of
from coexa.methods.stable.ensemble import Candidate
from coexa.methods.stable.mixtures import mixtures
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.selection import Selection

_HELD = 2 / 3
"""The least share of a child's genes that its parent holds."""


def arrange(
    selection: Selection, profiles: Profiles, min_size: int
) -> tuple[list[Candidate], Array]:
    """The top level and then the modules beneath it, and the parent of each, or −1.

    A module that straddles the top level gives way to the next candidates that do not.
    """
    modules, n_genes = list(selection.modules), len(profiles.rows)
    groups = _groups(modules, profiles)
    _share_mixed_genes(modules, groups, profiles, min_size)
    owners = np.full(n_genes, len(modules))  # no group has that number
    for module, group in zip(modules[::-1], groups[::-1], strict=True):
        owners[module.genes] = group  # a gene that several groups claim goes with its best module
    top = []
    for group in np.unique(groups):
        weakest = max((modules[m] for m in np.flatnonzero(groups == group)), key=lambda m: m.p)
        if len(genes := np.flatnonzero(owners == group)) >= min_size:
            top.append(weakest._replace(genes=genes))

    def is_held(genes: Array) -> bool:
        return np.bincount(owners[genes])[: len(modules)].max(initial=0) >= _HELD * len(genes)

    below = selection.extend([module for module in modules if is_held(module.genes)], is_held)
    return _nest(top, below, n_genes, selection.max_p)


def _groups(modules: list[Candidate], profiles: Profiles) -> Array:
    """Pack the weightiest modules side by side, and give each module the one it shares most with."""
    weights = [np.square(profiles.fits(module.genes)).sum() for module in modules]
    seeds = np.full(len(profiles.rows), -1)
    for module in np.argsort(weights, kind="stable")[::-1]:
        genes = modules[module].genes
        if len(free := genes[seeds[genes] < 0]) >= _HELD * len(genes):
            seeds[free] = module
    return np.array([np.bincount(seeds[m.genes] + 1)[1:].argmax() for m in modules])


def _share_mixed_genes(
    modules: list[Candidate], groups: Array, profiles: Profiles, min_size: int
) -> None:
    """Add genes that mix two modules to both, and join the groups that then overlap."""
    for pair, genes in mixtures([module.genes for module in modules], profiles, min_size):
        for m in pair:
            modules[m] = modules[m]._replace(genes=np.union1d(modules[m].genes, genes))
        joined = groups[[np.isin(genes, module.genes).any() for module in modules]]
        groups[np.isin(groups, joined)] = joined[0]


def _nest(
    top: list[Candidate], below: list[Candidate], n_genes: int, max_p: float
) -> tuple[list[Candidate], Array]:
    """Put each module in the smallest that holds it and that it stands out from, or leave it out."""
    every = [*top, *sorted(below, key=lambda module: -module.size)]
    holds, sizes = _holds(every, n_genes), np.array([module.size for module in every])
    placed, parents = np.arange(len(every)) < len(top), np.full(len(every), -1)
    for child in range(len(top), len(every)):
        holders = np.flatnonzero(holds[child] & placed)
        for holder in holders[np.argsort(sizes[holders], kind="stable")]:
            if every[child].stands_out(every[holder].genes, max_p):
                parents[child], placed[child] = holder, True
                break
    renumber = np.append(np.cumsum(placed) - 1, -1)
    return [every[m] for m in np.flatnonzero(placed)], renumber[parents[placed]]


def _holds(modules: list[Candidate], n_genes: int) -> Array:
    """For each module, which larger ones hold it: bool (modules, modules)."""
    sizes = np.array([module.size for module in modules])
    members = np.concatenate([module.genes for module in modules])
    sets = csr_array((np.ones(len(members)), members, offsets_of(sizes)), (len(sizes), n_genes))
    return ((sets @ sets.T).toarray() >= _HELD * sizes[:, None]) & (sizes > sizes[:, None])
