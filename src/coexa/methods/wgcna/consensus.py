"""The consensus of several data sets' networks (Langfelder and Horvath 2007)."""

import math
from collections.abc import Sequence

import numpy as np

from coexa._arrays import Array, blocks, frozen
from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.methods.wgcna.network import FAINTEST, Network, adjacency, into_overlap
from coexa.model import CoexaError, Expression

_CALIBRATION_QUANTILE = 0.95
_PAIRS_PER_GENE = 400


def datasets_of(derived: Derived) -> tuple[Array, list[Derived]]:
    """The genes that every data set has, and each data set with just those."""
    return (
        _per_dataset(derived) if derived.design.parts else (np.arange(derived.n_genes), [derived])
    )


@shared
def _per_dataset(derived: Derived) -> tuple[Array, list[Derived]]:
    labels = derived.design.datasets
    parts = [derived.values[:, labels == label] for label in np.unique(labels)]
    genes = np.flatnonzero(~np.any([np.isnan(part).all(axis=1) for part in parts], axis=0))
    if len(genes) < 2:
        raise CoexaError("Consensus modules need genes that all the data sets have.")
    return genes, [Derived(Expression(part[genes]), derived.recipe) for part in parts]


def consensus_overlap(datasets: Sequence[Derived], network: Network) -> Array:
    """Each pair's least topological overlap in any data set.

    Each overlap is first raised to the power that gives it the first one's 95th percentile.
    """
    consensus = into_overlap(adjacency(datasets[0], network))
    if len(datasets) == 1:
        return consensus
    target = _log_quantile(consensus)
    consensus.flags.writeable = True
    for dataset in datasets[1:]:
        _lower(consensus, into_overlap(adjacency(dataset, network)), target)
    return frozen(consensus)


def _lower(consensus: Array, overlap: Array, target: float) -> None:
    power = np.float32(target / _log_quantile(overlap))

    def lower(rows: slice) -> None:
        np.minimum(consensus[rows], overlap[rows] ** power, out=consensus[rows])

    parallel_map(lower, blocks(len(overlap), 64))


def _log_quantile(overlap: Array) -> float:
    """R estimates the quantile from 20,000 random pairs; this takes far more, evenly spaced."""
    count = len(overlap)
    rows = np.arange(count)[:, None]
    steps = np.arange(1, count, math.ceil(count / _PAIRS_PER_GENE))
    quantile = np.quantile(overlap[rows, (rows + steps) % count], _CALIBRATION_QUANTILE)
    return math.log(np.clip(float(quantile), FAINTEST, 1 - 1e-6))
