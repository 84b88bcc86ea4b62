"""The disjoint main modules: pack the best candidates as seeds, then settle their edges."""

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
_LEAST_SHARE = 0.05  # smaller ones give next to no votes, and are most of the work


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
    """For each main module, the p at which the candidates inside it come to cover much of it.

    A large programme need not be a node: its closest ones may be far larger, and too loose to pass.
    """
    labels = Clustering.from_sets(mains, candidates.incidence.shape[1]).labels
    overlaps = (candidates.incidence @ one_hot(labels, len(mains))).tocoo()
    inside = 2 * overlaps.data > candidates.sets.sizes[overlaps.row]
    rows, homes = overlaps.row[inside], overlaps.col[inside]
    members, p = candidates.incidence[rows].tocoo(), np.ones(len(labels))
    at_home = labels[members.col] == homes[members.row]
    np.minimum.at(p, members.col[at_home], candidates.p[rows][members.row[at_home]])
    return np.array([np.quantile(p[g], tuning.min_tested_share, method="higher") for g in mains])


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
    tight = [(tuning.tight_fit, index) for index in order if scores[index] >= tuning.tight_score]
    for least_fit, index in (*tight, *((tuning.seed_fit, index) for index in order)):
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
    """Join the seeds that are the parts of one large programme: alike, and unlike all the others.

    The links of a part stay inside it, so no forest need have the whole programme as a node.
    """
    seeds = Clustering.from_labels(labels)
    means = np.array([profiles.of(genes) for genes in seeds])
    correlations = profiles.similarity(means @ means.T)
    alike = correlations >= max(tuning.part_correlation, profiles.significant(len(seeds)))
    count, groups = connected_components(csr_array(alike), directed=False)
    for group in np.flatnonzero(np.bincount(groups) > 1).tolist():
        parts = np.flatnonzero(groups == group)
        sizes, among = seeds.sizes[parts], correlations[np.ix_(parts, parts)]
        with_rest = (among @ sizes - sizes) / (sizes.sum() - sizes)
        outside = np.delete(sizes @ correlations[parts] / sizes.sum(), parts).max(initial=0)
        if with_rest.min() < outside + tuning.part_gap or sizes.sum() < tuning.large:
            groups[parts] = count + parts
    groups = np.unique(groups, return_inverse=True)[1]
    best = np.zeros(groups.max() + 1)
    np.maximum.at(best, groups, scores)
    return np.append(groups, -1)[labels], best


def _voted(
    labels: Array, scores: Array, candidates: Candidates, profiles: Profiles, tuning: Tuning
) -> Array:
    """Move each gene to the main module that holds most of the candidates that the gene is in.

    This completes a programme that a tree cut short, and keeps children from being cut in two. A
    gene goes only to a module whose seed it follows, and not far worse than it does its own.
    """
    seeds = list(Clustering.from_labels(labels))
    means = np.array([profiles.of(genes) for genes in seeds])
    least_fits, to_leave = profiles.beyond_chance(means), np.full(len(labels), -1.0)
    for number, seed in enumerate(seeds):
        own = profiles.fits(seed)
        to_leave[seed] = own - tuning.fit_gap
        relative = tuning.relative_fit * scores[number] * own.mean()
        least_fits[number] = max(least_fits[number], relative)
    needed = tuning.min_votes * scores
    voters = candidates.incidence[candidates.distinct]
    # A candidate gives each main module its score × the squared share of it that lies there.
    by_gene = (voters * candidates.scores[candidates.distinct, None]).T.tocsr()
    to_shares = (voters / candidates.sets.sizes[candidates.distinct, None]).tocsr()
    loyalty = one_hot(labels, len(seeds)) * (tuning.loyalty * scores**2)
    for _ in range(tuning.vote_rounds):
        shares = to_shares @ one_hot(labels, len(seeds))
        votes = (by_gene @ shares.multiply(shares >= _LEAST_SHARE).power(2) + loyalty).tocoo()
        enough = np.flatnonzero((votes.data > needed[votes.col]) | (labels[votes.row] == votes.col))
        ranked = enough[np.lexsort((votes.col[enough], -votes.data[enough]))]
        genes, modules = votes.row[ranked], votes.col[ranked]
        fits = np.empty(len(genes))
        for step in blocks(len(genes), _PAIRS_PER_STEP):
            fits[step] = np.einsum("ij,ij->i", profiles.rows[genes[step]], means[modules[step]])
        follows = profiles.similarity(fits) >= np.maximum(least_fits[modules], to_leave[genes])
        genes, best = np.unique(genes[follows], return_index=True)
        labels[genes] = modules[follows][best]
    return labels
