"""Functional prediction (Thalamuthu et al. 2006): an enriched cluster predicts its genes' role."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from coexa.model import Clustering, GeneSets
from coexa.scoring.sets import Overlaps, Terms, incidence

CUTOFFS = (*(float(f"1e-{power}") for power in range(2, 11)), 1e-15, 1e-20)


class Predictor:
    """Predicts categories, the terms of all sources, against a background of all analysed genes."""

    def __init__(self, sources: Sequence[GeneSets], n_analysed: int) -> None:
        sets = sparse.vstack([incidence(source, n_analysed) for source in sources], format="csr")
        self._terms = Terms(np.arange(n_analysed), sets)
        self._genes = np.array(sources[0].genes, object)
        self._ids = np.array([term for source in sources for term in source.terms], object)
        self._names = np.array([name for source in sources for name in source.descriptions], object)

    def accuracy(self, clusterings: Iterable[Clustering]) -> pd.DataFrame:
        """Predictions made and verified at each p-value cut-off, pooled over the clusterings."""
        made, verified = np.zeros((2, len(CUTOFFS)), np.int64)
        for pairs in map(self._pairs, clusterings):
            passes = pairs.p < np.array(CUTOFFS)[:, None]
            made += passes @ pairs.module_size
            verified += passes @ pairs.shared
        table = pd.DataFrame({"cutoff": CUTOFFS, "predictions": made, "verified": verified})
        return table.assign(accuracy=table["verified"] / table["predictions"])

    def categories(self, modules: Clustering, per_module: int | None = None) -> pd.DataFrame:
        """The cluster × category table: the pairs that share genes, each cluster's best first."""
        pairs = self._best(self._pairs(modules), per_module)
        columns = {"module_size": pairs.module_size, "term_size": pairs.term_size}
        return self._table(modules, pairs).assign(**columns, overlap=pairs.shared, p=pairs.p)

    def predictions(
        self, modules: Clustering, cutoff: float = CUTOFFS[0], per_module: int | None = None
    ) -> pd.DataFrame:
        """Each gene of each pair under the cut-off, and whether it is `known` to have the term."""
        pairs = self._pairs(modules)
        pairs = self._best(pairs.take(pairs.p < cutoff), per_module)
        pair, gene = incidence(modules, len(self._terms.background))[pairs.module].nonzero()
        pairs = pairs.take(pair)
        known = self._terms.sets[pairs.term, gene] > 0 if len(gene) else []
        table = self._table(modules, pairs).assign(gene=self._genes[gene], p=pairs.p, known=known)
        return table[["gene", "term", "p", "name", "module", "known"]]

    def _pairs(self, modules: Clustering) -> Overlaps:
        return self._terms.overlaps(incidence(modules, len(self._terms.background)))

    def _table(self, modules: Clustering, pairs: Overlaps) -> pd.DataFrame:
        module = np.array(modules.names, object)[pairs.module]
        term, name = self._ids[pairs.term], self._names[pairs.term]
        return pd.DataFrame({"module": module, "term": term, "name": name})

    @staticmethod
    def _best(pairs: Overlaps, per_module: int | None) -> Overlaps:
        if per_module is not None:
            pairs = pairs.take(pairs.rank_in_module < per_module)
        return pairs.take(np.lexsort((pairs.term, pairs.p, pairs.module)))
