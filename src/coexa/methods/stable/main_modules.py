"""The disjoint main modules: pack the best candidates as seeds, then settle their edges."""

from itertools import product

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint
from coexa.methods.stable.candidates import Candidates
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.slices import SetSlices
from coexa.methods.stable.tuning import Tuning
from coexa.model import Clustering

_PAIRS_PER_STEP = 8192


def main_modules(
    candidates: Candidates, profiles: Profiles, min_size: int, tuning: Tuning
) -> list[Array]:
    """Disjoint sets of genes, in each of which every gene follows the others."""
    labels, scores = _seeds(candidates, profiles, min_size, tuning)
    if not len(scores):
        return []
    labels, scores = _with_parts_joined(labels, scores, profiles, tuning)
    labels = _voted(labels, scores, candidates, profiles, tuning)
    modules = map(profiles.followers, Clustering.from_labels(labels))
    return [genes for genes in modules if len(genes) >= min_size]


def p_of_bulk(candidates: Candidates, mains: SetSlices, tuning: Tuning) -> Array:
    """For each main module, the least p of the candidates that lie mostly in it and are much of it.

    A large programme's closest nodes are larger still, and too loose to pass in its place.
    """
    overlaps = (candidates.incidence @ mains.incidence(candidates.incidence.shape[1]).T).tocoo()
    inside = 2 * overlaps.data > candidates.sets.sizes[overlaps.row]
    bulk = inside & (overlaps.data >= tuning.min_tested_share * mains.sizes[overlaps.col])
    p = np.ones(len(mains))
    np.minimum.at(p, overlaps.col[bulk], candidates.p[overlaps.row[bulk]])
    return p


def one_hot(labels: Array, count: int) -> csr_array:
    """A genes × modules matrix, with a 1 where the gene has that label."""
    genes = np.flatnonzero(labels >= 0)
    return csr_array((np.ones(len(genes), np.int32), (genes, labels[genes])), (len(labels), count))


def _seeds(
    candidates: Candidates, profiles: Profiles, min_size: int, tuning: Tuning
) -> tuple[Array, Array]:
    """Each gene's seed or −1, and the score of the candidate that each seed came from."""
    sets, scores = candidates.sets, candidates.scores
    relative_sizes = sets.sizes / tuning.largest_size
    powers = np.where(relative_sizes < 1, tuning.seed_size_power, -tuning.oversize_power)
    priority = scores * relative_sizes**powers
    wanted = np.count_nonzero(priority >= tuning.min_seed_priority)
    order = np.argsort(-priority, kind="stable")[:wanted].tolist()
    labels, seed_scores = np.full(len(profiles.rows), -1), list[float]()
    large, large_means = list[int](), np.empty((0, profiles.rows.shape[1]), np.float32)
    for least_fit, index in product(tuning.seed_fits, order):
        checkpoint()
        genes = sets[index]
        seed, needed = genes[labels[genes] < 0], max(min_size, tuning.min_seed_share * len(genes))
        if len(seed) < max(needed, tuning.min_free_share * len(genes)):
            continue
        seed = profiles.followers(seed, least_fit)
        if len(seed) < needed or profiles.halves_correlation(seed) < tuning.min_halves_correlation:
            continue
        mean = profiles.of(seed)
        correlations = profiles.similarity(large_means @ mean)
        if correlations.max(initial=-1) >= tuning.join_correlation:
            labels[seed] = large[correlations.argmax()]
            continue
        labels[seed] = len(seed_scores)
        seed_scores.append(scores[index])
        if len(seed) >= tuning.large:
            large.append(len(seed_scores) - 1)
            large_means = np.vstack([large_means, mean])
    return labels, np.array(seed_scores)


def _with_parts_joined(
    labels: Array, scores: Array, profiles: Profiles, tuning: Tuning
) -> tuple[Array, Array]:
    """Join large, well-bounded seeds with those that are parts of the same programme.

    The links of such a seed stay inside it, so no forest has the whole programme as a node.
    """
    seeds = Clustering.from_labels(labels)
    large = seeds.sizes >= tuning.large
    tight = tuning.merit(scores, seeds.sizes) >= tuning.part_merit
    hubs = np.flatnonzero(large & (scores >= tuning.programme_score))
    means = np.array([profiles.of(genes) for genes in seeds])
    needed = max(tuning.part_correlation, profiles.significant)
    related = profiles.similarity(means[hubs] @ means.T) >= needed
    rows, columns = np.nonzero(related & (large | tight))
    pairs = csr_array((np.ones(len(rows)), (hubs[rows], columns)), (len(seeds), len(seeds)))
    count, groups = connected_components(pairs, directed=False)
    best = np.zeros(count)
    np.maximum.at(best, groups, scores)
    return np.append(groups, -1)[labels], best


def _voted(
    labels: Array, scores: Array, candidates: Candidates, profiles: Profiles, tuning: Tuning
) -> Array:
    """Move each gene to the main module that holds most of the candidates that the gene is in.

    This completes a programme that a tree cut short, and keeps children from being cut in two. A
    gene goes only to a module whose seed it follows.
    """
    seeds = list(Clustering.from_labels(labels))
    means = np.array([profiles.of(genes) for genes in seeds])
    least_fits = profiles.beyond_chance(means)
    needed = tuning.min_votes * scores
    voters = candidates.incidence[candidates.distinct]
    # A candidate gives each main module its score × the squared share of it that lies there.
    weights = (candidates.scores / candidates.sets.sizes**2.0)[candidates.distinct]
    by_gene = (voters * weights[:, None]).T.tocsr()
    loyalty = one_hot(labels, len(seeds)) * (tuning.loyalty * scores**2)
    for _ in range(tuning.vote_rounds):
        overlaps = (voters @ one_hot(labels, len(seeds))).astype(float)
        votes = (by_gene @ overlaps.power(2) + loyalty).tocoo()
        enough = np.flatnonzero((votes.data > needed[votes.col]) | (labels[votes.row] == votes.col))
        ranked = enough[np.lexsort((votes.col[enough], -votes.data[enough]))]
        genes, modules = votes.row[ranked], votes.col[ranked]
        fits = np.empty(len(genes))
        for step in blocks(len(genes), _PAIRS_PER_STEP):
            fits[step] = np.einsum("ij,ij->i", profiles.rows[genes[step]], means[modules[step]])
        follows = profiles.similarity(fits) >= least_fits[modules]
        genes, best = np.unique(genes[follows], return_index=True)
        labels[genes] = modules[follows][best]
    return labels
