"""The candidates for children, each cut down to one main module."""

import numpy as np

from coexa._arrays import Array
from coexa.methods.stable.candidates import Candidates
from coexa.methods.stable.main_modules import one_hot
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.slices import SetSlices
from coexa.methods.stable.tuning import Tuning
from coexa.model import Clustering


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
