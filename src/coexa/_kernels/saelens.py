"""Recall and precision over the pairs of genes, for two collections of overlapping modules."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel


@helper
def _tally(gene: int, side: tuple[Array, ...], counts: Array, sums: Array, partners: Array) -> int:
    """Count the modules that each gene shares with `gene`, and add up their best Jaccards."""
    offsets, members, gene_offsets, modules, best = side
    found = 0
    for module in modules[gene_offsets[gene] : gene_offsets[gene + 1]]:
        for member in members[offsets[module] : offsets[module + 1]]:
            partners[found] = other = np.uint32(member)
            found += counts[other] == 0
            counts[other] += 1
            sums[other] += best[module]
    return found


@kernel
def pair_scores(
    known: tuple[Array, ...], found: tuple[Array, ...], work: Array, partners: Array, scores: Array
) -> None:
    """Give each gene its recall, in ``scores[0]``, and its precision, in ``scores[1]``.

    known, found: the modules' offsets and members, the genes' offsets and modules, and each
        module's best Jaccard with the other side.
    work, scores: float64 zeros (4, genes) and (2, genes). partners: uint32 (2, genes + 1).
    """
    for gene in range(scores.shape[1]):
        lengths = (
            _tally(gene, known, work[0], work[2], partners[0]),
            _tally(gene, found, work[1], work[3], partners[1]),
        )
        recall = precision = 0.0
        fewer = 0 if lengths[0] < lengths[1] else 1
        for other in partners[fewer, : lengths[fewer]]:
            both = min(work[0, other], work[1, other])
            if both:
                recall += both * work[2, other] / work[0, other] ** 2
                precision += both * work[3, other] / work[1, other] ** 2
        scores[0, gene] = recall / max(lengths[0], 1)
        scores[1, gene] = precision / max(lengths[1], 1)
        for side in range(2):
            for other in partners[side, : lengths[side]]:
                work[side, other] = work[side + 2, other] = 0
