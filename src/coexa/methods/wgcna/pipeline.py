"""From expression to modules, as WGCNA's blockwiseModules and blockwiseConsensusModules do."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from coexa._arrays import Array, frozen
from coexa.derive import Derived, shared
from coexa.derive.trees import similarity_tree
from coexa.methods.wgcna.consensus import consensus_overlap, datasets_of
from coexa.methods.wgcna.hybrid_cut import CORE_SCATTERS, hybrid_cut
from coexa.methods.wgcna.network import Network
from coexa.methods.wgcna.refine import merged, pruned
from coexa.methods.wgcna.threshold import GOOD_FIT, fallback_power, fit_table, fitting_power
from coexa.methods.wgcna.tree_cut import tree_cut
from coexa.model import Clustering, Tree

MAX_GENES_TO_KEEP_CORRELATIONS = 8000
"""Up to here, one correlation matrix serves the choice of power and every network of a sweep."""


def run(
    derived: Derived,
    *,
    power: float | None,
    network: str | None,
    tom: str | None,
    cut: str,
    deep_split: int | None,
    cut_height: float,
    min_size: int | None,
    assign: str,
    prune: bool,
    merge_height: float,
    min_core_kme: float,
    min_kme: float | None,
    reassign: float,
) -> Clustering:
    """Build the network, cut its tree and refine the modules."""
    genes, datasets = datasets_of(derived)
    several = len(datasets) > 1
    if not several and len(genes) <= MAX_GENES_TO_KEEP_CORRELATIONS:
        derived.correlation_matrix()
    kind = network or ("signed" if derived.recipe.signed else "unsigned")
    min_size = min_size or max(2, min(20, (len(genes) + 1) // 2))
    details: dict[str, Any] = {"network": kind, "min_size": min_size}
    details |= {"power": power} if power else _chosen_power(datasets, kind)
    signed_overlap = tom == "signed" if tom else not several
    graph = Network(kind, details["power"], kind == "unsigned" and signed_overlap)
    tree, hybrid_cuts = _tree_and_hybrid_cuts(derived, graph, min_size, cut_height, assign)
    if cut == "hybrid":
        labels = hybrid_cuts[2 if deep_split is None else deep_split]
    else:
        labels = tree_cut(tree, min_size, bool(deep_split), cut_height)
    if prune:
        labels = pruned(
            datasets,
            labels,
            signed=kind != "unsigned",
            min_size=min_size,
            min_core_kme=min_core_kme,
            min_kme=(0.2 if several else 0.3) if min_kme is None else min_kme,
            reassign=0 if several else reassign,
        )
    of_all_genes = np.full(derived.n_genes, -1)
    of_all_genes[genes] = merged(datasets, labels, merge_height)
    whole_tree = tree if len(genes) == derived.n_genes else None
    return Clustering.from_labels(of_all_genes, tree=whole_tree, details=details).by_size()


def _chosen_power(datasets: list[Derived], kind: str) -> dict[str, Any]:
    """The highest of the data sets' own powers, with the fits of the one that asked for it."""
    return max((_own_power(dataset, kind) for dataset in datasets), key=itemgetter("power"))


def _own_power(derived: Derived, kind: str) -> dict[str, Any]:
    table = fit_table(derived, kind)
    if power := fitting_power(table):
        return {"power": power, **table}
    power = fallback_power(derived.shape.samples, kind)
    note = (
        f"No power gave a scale-free fit (R² above {GOOD_FIT}, falling), so the fallback for "
        f"{derived.shape.samples} samples was used: power {power}."
    )
    return {"power": power, "note": note, **table}


@shared
def _tree_and_hybrid_cuts(
    derived: Derived, network: Network, min_size: int, height: float, assign: str
) -> tuple[Tree, list[Array]]:
    """The tree, and its hybrid cut at every deep split.

    The cuts cost little beside the overlap, and making them all now means that a sweep neither
    keeps that matrix nor builds it twice.
    """
    overlap = consensus_overlap(datasets_of(derived)[1], network)
    # Near 1, float32 cannot tell values of 1 − overlap apart, so the 1 is added afterwards.
    tree = similarity_tree(overlap, "average", top=0)
    tree = replace(tree, merges=frozen(np.add(tree.merges, (0, 0, 1, 0))))
    splits = range(len(CORE_SCATTERS))
    return tree, [hybrid_cut(tree, overlap, min_size, split, height, assign) for split in splits]
