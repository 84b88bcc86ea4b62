"""The samples of a second data set that repeat samples of the first."""

import numpy as np

from coexa._arrays import Array
from coexa.model import Expression
from coexa.model.results import positions_of
from coexa.prepare.design.relations import Relations, credible_links
from coexa.prepare.profiles import centred, unit_length
from coexa.prepare.work import spread

_GENES_USED, _GENES_PER_SAMPLE = 3000, 4
_MIN_CORRELATION = 0.4


def twins_of(first: Expression, second: Expression) -> Array:
    """A mask of the second's samples that are copies or replicates of one of the first's."""
    positions = positions_of(first.genes, second.genes)
    shared, own = np.flatnonzero(positions >= 0), first.shape[1]
    if min(len(shared), _GENES_USED) < _GENES_PER_SAMPLE * (own + second.shape[1]):
        return np.zeros(second.shape[1], bool)
    shared = spread(shared, _GENES_USED)
    rows = first.values[shared], second.values[positions[shared]]
    genes = np.hstack([np.nan_to_num(unit_length(centred(part))) for part in rows])
    samples = unit_length(genes.T)
    correlations = samples[:own] @ samples[own:].T
    strengths = Relations(unit_length(genes)).strengths(np.arange(len(samples)))[:own, own:]
    linked = credible_links(strengths.T).T & (correlations > _MIN_CORRELATION)
    return np.any(linked | (correlations > 0.95), axis=0)
