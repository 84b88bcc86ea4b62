"""Each cell's score for each module: the mean standardised log expression of its genes."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of
from coexa.model.cells import CellCounts, Cells
from coexa.prepare.cells.census import Census, columns, over_pieces

_SAMPLE = 5000


def gene_moments(census: Census, genes: Array, typical_depth: float) -> tuple[Array, Array]:
    """The mean and SD of each gene's log-normalised expression, in a sample of the cells.

    The SD is at least what the gene's rate in all the cells implies, since a sample may miss it.
    """
    sample = census.shuffled[:_SAMPLE]
    logs = _logs(census.rows(sample, genes), census.totals[sample], typical_depth)
    means, squares = (
        np.bincount(logs.indices, logs.data**p, len(genes)) / len(sample) for p in (1, 2)
    )
    rates = census.gene_totals[genes] / census.totals.sum()
    least = np.minimum(rates * typical_depth, 0.1) / 4
    return means, np.sqrt(np.maximum(squares - means**2, least))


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
    shares = 1 / (np.repeat(sizes, sizes) * cells.gene_sds[genes])
    weights = sparse.csc_array((shares, positions, offsets_of(sizes)), (len(used), len(sizes)))
    centres = np.where(sizes, cells.gene_means[used] @ weights, np.nan).astype(np.float32)
    by_gene = weights.tocsr().astype(np.float32)
    scores = np.empty((np.count_nonzero(wanted), len(sizes)), np.float32)

    def score(piece: sparse.csr_array, rows: slice) -> None:
        depth = piece.sum(axis=1, dtype=float)
        logs = _logs(columns(piece, places[used]), np.maximum(depth, 1), cells.typical_depth)
        scores[rows] = (logs @ by_gene).toarray() - centres
        scores[rows][depth == 0] = np.nan

    over_pieces(counts, wanted, score)
    return scores


def _logs(counts: sparse.csr_array, depth: Array, typical_depth: float) -> sparse.csr_array:
    counts.data *= np.repeat((typical_depth / depth).astype(np.float32), np.diff(counts.indptr))
    np.log1p(counts.data, out=counts.data)
    return counts
