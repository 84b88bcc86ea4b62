"""How well modules hold together in a set of samples. Needs no annotation."""

import numpy as np

from coexa._arrays import Array
from coexa.derive.profiles import correlation_vectors, unit_length
from coexa.model import Clustering
from coexa.scoring.sets import incidence


def coherence(labels: Array, profiles: Array, signs: Array | None = None) -> Array:
    """Each gene's correlation with the mean of the rest of its module; 0 if it has no partner.

    Parameters
    ----------
    labels
        One module per gene, or −1.
    profiles
        Complete (genes, samples).
    signs
        ±1 per gene, to turn over the members that run against their module.
    """
    genes = correlation_vectors(profiles) * (1 if signs is None else signs[:, None])
    members = incidence(Clustering.from_labels(labels), len(labels))
    partnered = members[np.flatnonzero(members.sum(axis=1) > 1)]
    others = partnered.T @ (partnered @ genes) - genes * partnered.sum(axis=0)[:, None]
    return (unit_length(others) * genes).sum(axis=1)
