"""The module-detection score of Saelens, Cannoodt and Saeys 2018 (Nat Commun 9:1090).

It is the harmonic mean of recovery, relevance, recall and precision, each divided by what the known
modules get with their genes permuted, so 1 is chance. Unlike `Recovery`, it charges for each module
that matches nothing and for each gene left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array
from coexa._parallel import checkpoint, parallel_map
from coexa.model import Clustering, GeneSets
from coexa.scoring.sets import annotated, as_lists, incidence, sizes

MIN_SIZE = 5
MERGE_JACCARD = 0.8
PERMUTATIONS = 20


def gene_pairs(source: GeneSets) -> int:
    """The sets' squared sizes, added up. The time that `Saelens` takes is proportional to it."""
    return int(np.square(np.diff(source.offsets)).sum())


class Saelens:
    """Scores clusterings against a source of regulons that is matched to the same genes.

    The score is the mean over two definitions of the known modules: each set (minimal), and the
    genes that are in exactly the same sets (strict).
    """

    def __init__(self, source: GeneSets) -> None:
        self._n_genes = len(source.genes)
        by_name = np.argsort(np.array(source.genes))  # so that the order of rows changes nothing
        regulons = incidence(source, len(by_name))[:, by_name]
        strict = defaultdict[frozenset[int], set[int]](set)
        for gene, regulators in enumerate(_as_sets(regulons.T.tocsr())):
            if regulators:
                strict[frozenset(regulators)].add(gene)
        definitions = _merged(_as_sets(regulons)), _merged(strict.values())
        self._known = [_KnownModules(modules, by_name) for modules in definitions if modules]

    def __call__(self, clustering: Clustering) -> float:
        """The score, or NaN if no set is large enough. A tree is scored by its `labels`."""
        if clustering.parents is not None:
            clustering = Clustering.from_labels(clustering.labels)
        modules = incidence(clustering, self._n_genes)
        scores = [known.score(modules) for known in self._known]
        return float(np.mean(scores)) if scores else np.nan


class _KnownModules:
    """One definition of the known modules, over the genes that they hold."""

    def __init__(self, modules: list[set[int]], by_name: Array) -> None:
        known = incidence(Clustering.from_sets(map(list, modules), len(by_name)), len(by_name))
        held, rng = annotated(known), np.random.default_rng(0)
        self._genes, self._known = by_name[held], known[:, held]
        orders = [rng.permutation(len(held)) for _ in range(PERMUTATIONS)]
        chances = parallel_map(lambda order: self._four_scores(self._known[:, order]), orders)
        self._chance = np.mean(chances, axis=0)

    def score(self, modules: csr_array) -> float:
        found = modules[:, self._genes]
        found = found[np.flatnonzero(sizes(found) >= MIN_SIZE)]
        return float(4 / np.sum(self._chance / self._four_scores(found))) if found.nnz else 0.0

    def _four_scores(self, found: csr_array) -> Array:
        """Recovery, relevance, recall and precision."""
        from coexa._kernels.saelens import pair_scores

        checkpoint()
        known, count = self._known, len(self._genes)
        shared = (known @ found.T).tocoo()
        jaccards = shared.data / (sizes(known)[shared.row] + sizes(found)[shared.col] - shared.data)
        sides = []
        for modules, indices in ((known, shared.row), (found, shared.col)):
            best = np.zeros(modules.shape[0])
            np.maximum.at(best, indices, jaccards)
            sides.append((*as_lists(modules), *as_lists(modules.T.tocsr()), best))
        by_gene = np.zeros((2, count))
        work, partners = np.zeros((4, count)), np.empty((2, count + 1), np.uint32)
        pair_scores(sides[0], sides[1], work, partners, by_gene)
        return np.array([*(side[-1].mean() for side in sides), *by_gene.mean(axis=1)])


def _as_sets(rows: csr_array) -> list[set[int]]:
    return [set(row.tolist()) for row in np.split(rows.indices, rows.indptr[1:-1])]


def _merged(modules: Iterable[set[int]]) -> list[set[int]]:
    """The modules of `MIN_SIZE` genes, each merged into the first larger one that it repeats."""
    kept, holders = list[set[int]](), defaultdict[int, list[int]](list)
    for module in sorted(modules, key=lambda genes: (-len(genes), sorted(genes))):
        shared = Counter(chain.from_iterable(holders[gene] for gene in module))
        twins = [
            other
            for other, both in shared.items()
            if both > MERGE_JACCARD * (len(module) + len(kept[other]) - both)
        ]
        home = min(twins, default=len(kept))
        if not twins:
            if len(module) < MIN_SIZE:
                continue
            kept.append(set())
        for gene in module - kept[home]:
            holders[gene].append(home)
        kept[home] |= module
    return kept
