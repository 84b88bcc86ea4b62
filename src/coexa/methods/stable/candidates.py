"""The nodes that recur across subsamples and hold together in held-out samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from coexa._arrays import Array
from coexa.methods.stable.ensemble import Ensemble
from coexa.methods.stable.slices import SetSlices
from coexa.methods.stable.tuning import Tuning


@dataclass(frozen=True, eq=False)
class Candidates:
    """Sets of genes that may become modules, best score first. Many are near-copies.

    Attributes
    ----------
    incidence
        The `sets` as a matrix.
    scores, p
        As in `Measures`.
    distinct
        The indices of those that are no near-copy of a better one.
    """

    sets: SetSlices
    incidence: csr_array
    scores: Array
    p: Array
    distinct: Array

    @classmethod
    def of(
        cls, ensemble: Ensemble, n_genes: int, fdr: float, min_size: int, tuning: Tuning
    ) -> Self:
        """Sift an ensemble's nodes."""
        tests = max(ensemble.tests, 1)
        lenient = fdr * min(n_genes / min_size / tests, 1)  # as if every gene were in a module
        sets = ensemble.nodes(min_size, lenient, tuning)
        measures = ensemble.measure(replace(sets, sampled=tuning.sampled_genes))
        order = np.argsort(-measures.score, kind="stable")
        order = order[((measures.score >= tuning.min_score) & (measures.p < lenient))[order]]
        distinct = sets.where(order).distinct(n_genes)
        if len(distinct) > tuning.enough_candidates:
            strong = np.count_nonzero(measures.score[order] >= tuning.weak_score)
            order = order[: max(strong, distinct[tuning.enough_candidates])]
        sets = sets.where(order)
        distinct = distinct[distinct < len(order)]
        return cls(
            sets, sets.incidence(n_genes), measures.score[order], measures.p[order], distinct
        )
