"""The finer modules: parts of a main module that hold together beyond it."""

from collections import defaultdict
from functools import cache

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint
from coexa.methods.stable.candidates import Candidates
from coexa.methods.stable.ensemble import Ensemble, Measures
from coexa.methods.stable.held_out import false_discovery_rates
from coexa.methods.stable.main_modules import one_hot
from coexa.methods.stable.profiles import Profiles, mean_profile
from coexa.methods.stable.slices import SetSlices
from coexa.methods.stable.tuning import Tuning
from coexa.model import Clustering

_STEP = 64


def parts(
    candidates: Candidates, mains: list[Array], profiles: Profiles, min_size: int, tuning: Tuning
) -> list[Array]:
    """The candidates that lie mostly in one main module, cut down to it; distinct, best first."""
    n_genes, sets = len(profiles.rows), candidates.sets
    modules = Clustering.from_sets(mains, n_genes)
    labels = modules.labels
    overlaps = (candidates.incidence @ one_hot(labels, len(mains))).tocoo()
    shares = overlaps.data / sets.sizes[overlaps.row]
    wanted = (shares >= tuning.min_child_share) & (overlaps.data >= min_size)
    wanted &= overlaps.data <= tuning.max_child_size * modules.sizes[overlaps.col]
    rows, columns = overlaps.row[wanted], overlaps.col[wanted]
    order = np.lexsort((columns, rows, -candidates.scores[rows] * shares[wanted]))
    pairs = zip(sets.where(rows[order]), columns[order], strict=True)
    cut = _distinct([genes[labels[genes] == main] for genes, main in pairs], n_genes)
    trimmed = [genes for genes in map(profiles.followers, cut) if len(genes) >= min_size]
    return _distinct(trimmed, n_genes)


def _distinct(sets: list[Array], n_genes: int) -> list[Array]:
    return [sets[index] for index in SetSlices.of(sets).distinct(n_genes)]


def standing_out(
    sets: SetSlices,
    measures: Measures,
    merit: Array,
    mains: int,
    ensemble: Ensemble,
    profiles: Profiles,
    fdr: float,
    tuning: Tuning,
) -> Array:
    """Whether each child is more than an arbitrary part of what holds it.

    The `sets` are the main modules and then the children, best first. A child's holder is the
    smallest earlier set around it that is good or main, and its core is the first good set inside
    it. It fails if it is only that core and unrelated genes. Its matches in the forests are tested.

    The test has little power. Where children pass it in many directions even so, the data have
    finer structure throughout, and only tight holders and cores ask for it. Otherwise each
    direction gives one child.
    """
    n_genes, numbers, sizes = len(profiles.rows), np.arange(len(sets)), sets.sizes
    inner, outer = sets.nested_pairs(n_genes, tuning.nested_share)
    good = merit >= tuning.good_merit
    around = (good[outer] | (outer < mains)) & (outer < inner)
    within = good[inner] & (inner < outer)
    holders = first_partners(inner[around], outer[around], sizes)
    cores = first_partners(outer[within], inner[within], numbers)

    @cache
    def mask(module: int) -> Array:
        inside = np.zeros(n_genes, bool)
        inside[sets[module]] = True
        return inside

    @cache
    def profile(module: int, subsample: int) -> Array:
        genes = sets[module]
        return ensemble.subsamples[subsample].held_out.profile(genes, profiles.signs(genes))

    def test(child: int) -> float:
        checkpoint()
        holder, core, p, with_core = holders[child], cores[child], 1.0, []
        for index, (forest, held_out, _) in enumerate(ensemble.subsamples):
            node = forest.genes_in(measures.nodes[index, child])
            genes, mean = node[mask(holder)[node]], profile(holder, index)
            is_match = 2 * measures.shared[index, child] > len(node)
            if not is_match or len(genes) < 2:
                continue
            # Within a tight holder the test errs on the side of passing, so it gets no allowance.
            share = 0 if good[holder] else len(genes) / sizes[holder]
            share = min(share, tuning.max_child_size)
            correlation, tail = held_out.beyond(genes, mean, share, tuning.min_residual)
            if correlation >= tuning.min_held_out_correlation:
                p = min(p, tail)
            if core >= 0 and (in_core := mask(core)[genes]).any() and not in_core.all():
                with_core.append(held_out.follow(genes[~in_core], genes[in_core], mean))
        return 1 if with_core and np.mean(with_core) < tuning.min_core_correlation else p

    @cache
    def direction(child: int) -> Array:
        own, holder = profiles.of(sets[child]), profiles.of(sets[holders[child]])
        return mean_profile((own - (own @ holder) * holder)[None])

    def distinct(passed: Array) -> Array:
        """Those that differ from their holder in another way than each better one does."""
        seen, new = defaultdict[int, list[Array]](list), passed.copy()
        for child in children[passed].tolist():
            own, others = direction(child), seen[holders[child]]
            if any(profiles.similarity(own @ other) > tuning.same_direction for other in others):
                new[child - mains] = False
            else:
                others.append(own)
        return new

    # Those that must pass go first: once enough have passed, the others need no test.
    children, p = numbers[mains:], np.ones(len(sets) - mains)
    is_tight = np.append(merit >= tuning.tight_merit, False)
    tight = is_tight[holders[children]] | is_tight[cores[children]]
    loose, many = np.flatnonzero(~tight), min(tuning.many_directions, profiles.rows.shape[1] / 3)
    for step in np.flatnonzero(tight), *(loose[part] for part in blocks(len(loose), _STEP)):
        p[step] = [test(child) for child in children[step].tolist()]
        passed = false_discovery_rates(p, ensemble.tests) < fdr
        if np.count_nonzero(kept := distinct(passed)) >= many:
            scores = measures.score[mains:]
            return passed | ~tight & (scores >= tuning.untested_score * np.median(scores[kept]))
    return kept


def first_partners(sets: Array, partners: Array, keys: Array) -> Array:
    """From a list of pairs, each set's partner of least key, or −1."""
    order = np.lexsort((partners, keys[partners]))
    paired, first = np.unique(sets[order], return_index=True)
    found = np.full(len(keys), -1)
    found[paired] = partners[order][first]
    return found
