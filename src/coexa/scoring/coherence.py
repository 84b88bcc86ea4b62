"""How well modules hold together in a set of samples. Needs no annotation."""

import numpy as np

from coexa._arrays import Array
from coexa.model import Clustering
from coexa.scoring.sets import incidence


def coherence(labels: Array, vectors: Array, signs: Array | None = None) -> Array:
    """Each gene's correlation with the mean of the rest of its module; 0 if it has no partner.

    Parameters
    ----------
    labels
        One module per gene, or −1.
    vectors
        The `correlation_vectors` of complete profiles: (genes, samples).
    signs
        ±1 per gene, to turn over the members that run against their module.
    """
    genes = vectors if signs is None else vectors * signs[:, None]
    members = incidence(Clustering.from_labels(labels), len(labels))
    partnered = members[np.flatnonzero(members.sum(axis=1) > 1)]
    # Against the module's sum less the gene: the products follow from those with the whole sum.
    totals, own = partnered @ genes, np.einsum("ij,ij->i", genes, genes)
    with_total = np.einsum("ij,ij->i", partnered.T @ totals, genes)
    squares = partnered.T @ np.square(totals).sum(axis=1) - 2 * with_total + own
    usable = (partnered.sum(axis=0) > 0) & (squares > 1e-12)
    return np.where(usable, (with_total - own) / np.sqrt(np.maximum(squares, 1e-12)), 0)
