"""Arrange overlapping modules under a short, disjoint top level of programmes."""

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array, offsets_of
from coexa.methods.stable.candidate import Candidate
from coexa.methods.stable.kept import NESTED
from coexa.methods.stable.mixtures import mixtures
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.runs import Runs
from coexa.methods.stable.selection import Selection
from coexa.methods.stable.sizes import in_turn

_BROAD = 1000
"""A module of more genes than this is too broad to read."""

_FREE = 2 / 3
"""A module founds a programme if this share of its genes is in none yet."""

_SHORT, _RELATED = 20, 0.3
"""Past this many programmes, it joins one with which it correlates this well instead."""


def arrange(selection: Selection, most: int) -> tuple[list[Candidate], Array]:
    """The programmes and the modules beneath them, `most` in all, and each one's parent or −1.

    A module with no majority in any programme gives way to the next candidate that has one.
    """
    modules, n_genes = _without_umbrellas(selection.modules), len(selection.profiles.rows)
    groups = _groups(modules, selection.profiles)
    _share_mixed_genes(modules, groups, selection.profiles, selection.min_size)
    owners = np.full(n_genes, -1)
    for module, group in zip(modules[::-1], groups[::-1], strict=True):
        owners[module.genes] = group  # a gene that several groups claim goes with its best module
    unions = [modules[g].having(np.flatnonzero(owners == g)) for g in np.unique(groups)]
    programmes = [union for union in unions if union.size >= selection.min_size][:most]

    def has_majority(genes: Array) -> bool:
        return 2 * _votes(owners[genes]).max() > len(genes)

    held = [module for module in modules if has_majority(module.genes)]
    below = selection.extend(held, len(modules), has_majority)
    nested, parents = _nest(programmes, below, n_genes, selection.max_p)
    if len(nested) <= most:
        return nested, parents
    below = nested[len(programmes) :]
    sets = Runs.of([module.genes for module in below])
    best = in_turn(sets.sizes, selection.ensemble.score(sets))[: most - len(programmes)]
    return _nest(programmes, [below[module] for module in best], n_genes, selection.max_p)


def _votes(labels: Array) -> Array:
    """How often each label occurs, −1 aside."""
    return np.bincount(labels[labels >= 0], minlength=1)


def _without_umbrellas(modules: list[Candidate]) -> list[Candidate]:
    """Drop any module that is too broad to read, if narrower ones hold most of its genes."""
    narrow = np.concatenate([[], *(module.genes for module in modules if module.size <= _BROAD)])
    return [m for m in modules if m.size <= _BROAD or np.isin(m.genes, narrow).mean() <= 0.5]


def _groups(modules: list[Candidate], profiles: Profiles) -> Array:
    """Pack side by side the modules that explain most variance; each other joins one of those."""
    explained = [np.square(profiles.fits(module.genes)).sum() for module in modules]
    packed, leaders = np.full(len(profiles.rows), -1), dict[int, Array]()
    for module in np.argsort(explained, kind="stable")[::-1]:
        genes = modules[module].genes
        if len(free := genes[packed[genes] < 0]) < _FREE * len(genes):
            continue
        profile = profiles.of(genes)
        related = {other: profile @ theirs for other, theirs in leaders.items()}
        if len(leaders) >= _SHORT and max(related.values()) >= _RELATED:
            packed[free] = max(related, key=related.__getitem__)
        else:
            packed[free], leaders[module] = module, profile
    return np.array([_votes(packed[module.genes]).argmax() for module in modules])


def _share_mixed_genes(
    modules: list[Candidate], groups: Array, profiles: Profiles, min_size: int
) -> None:
    """Add genes that mix two modules to both, and join the groups that then overlap."""
    for pair, genes in mixtures([module.genes for module in modules], profiles, min_size):
        for m in pair:
            modules[m] = modules[m].having(np.union1d(modules[m].genes, genes))
        joined = groups[[np.isin(genes, module.genes).any() for module in modules]]
        groups[np.isin(groups, joined)] = joined[0]


def _nest(
    programmes: list[Candidate], below: list[Candidate], n_genes: int, max_p: float
) -> tuple[list[Candidate], Array]:
    """Put each module in the smallest holder from which it stands out, or else leave it out."""
    every = [*programmes, *sorted(below, key=lambda module: -module.size)]
    sizes = np.array([module.size for module in every])
    members = np.concatenate([module.genes for module in every])
    sets = csr_array((np.ones(len(members)), members, offsets_of(sizes)), (len(every), n_genes))
    shares = (sets @ sets.T).toarray() / sizes[:, None]
    on_top = np.arange(len(every)) < len(programmes)
    holds = np.where(on_top, shares > 0.5, shares >= NESTED) & (sizes > sizes[:, None])
    placed, parents = on_top.copy(), np.full(len(every), -1)
    for child in np.flatnonzero(~on_top):
        holders = np.flatnonzero(holds[child] & placed)
        for holder in holders[np.argsort(sizes[holders], kind="stable")]:
            if every[child].stands_out(every[holder], max_p):
                parents[child], placed[child] = holder, True
                break
    renumber = np.append(np.cumsum(placed) - 1, -1)
    return [every[m] for m in np.flatnonzero(placed)], renumber[parents[placed]]
