"""Each cell's score for each module: the mean standardised log expression of its genes."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of
from coexa.model.cells import CellCounts, Cells
from coexa.prepare.cells.census import Census, Sample, columns, over_pieces


def gene_moments(census: Census, sample: Sample, genes: Array) -> tuple[float, Array, Array]:
    """The median total count, and the mean and SD of each gene's log-normalised expression.

    The SD is at least half of what counting noise implies, since a sample may miss a rare gene.
    """
    typical_depth, count = float(np.median(census.totals)), len(sample.cells)
    logs = _logs(sample.counts.copy(), census.totals[sample.cells], typical_depth)
    means, squares = (values.sum(axis=0).astype(float) / count for values in (logs, logs.power(2)))
    expected = typical_depth * census.gene_totals[genes] / census.totals.sum()
    return (
        typical_depth,
        means,
        np.sqrt(np.maximum(squares - means**2, np.minimum(expected, 0.1) / 8)),
    )


def module_scores(
    cells: Cells, counts: CellCounts, wanted: Array, places: Array, modules: Sequence[Array]
) -> Array:
    """The scores of the `wanted` cells, float32 (cells, modules).

    `places` has each prepared gene's column in `counts`, or −1. A module's score is from the genes
    that it has there, and NaN with none.
    """
    members = [genes[places[genes] >= 0] for genes in modules]
    sizes = np.array([len(genes) for genes in members], int)
    genes = np.concatenate([*members, np.empty(0, int)])
    used, positions = np.unique(genes, return_inverse=True)
    inverses = 1 / (np.repeat(sizes, sizes) * cells.gene_sds[genes])
    weights = sparse.csc_array(
        (inverses, positions.astype(np.int32), offsets_of(sizes).astype(np.int32)),
        (len(used), len(sizes)),
    )
    centres = np.where(sizes, cells.gene_means[used] @ weights, np.nan).astype(np.float32)
    shares = weights.astype(np.float32)
    scores = np.empty((np.count_nonzero(wanted), len(sizes)), np.float32)

    def score(piece: sparse.csr_array, rows: slice) -> None:
        depth = piece.sum(axis=1, dtype=float)
        logs = _logs(columns(piece, places[used]), np.maximum(depth, 1), cells.typical_depth)
        scores[rows] = (logs @ shares).toarray() - centres
        scores[rows][depth == 0] = np.nan

    over_pieces(counts, wanted, score)
    return scores


def _logs(counts: sparse.csc_array, depth: Array, typical_depth: float) -> sparse.csc_array:
    counts.data *= (typical_depth / depth).astype(np.float32)[counts.indices]
    np.log1p(counts.data, out=counts.data)
    return counts
