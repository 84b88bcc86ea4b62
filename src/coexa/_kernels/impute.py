"""Nearest-neighbour imputation."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel


@kernel
def nearest_donors(
    distances: Array, gaps: Array, rows: Array, samples: Array, nearest: Array, donors: Array
) -> None:
    """For each gap, find the nearest genes that have a value there; ties go to the lowest index.

    distances: float64 (block, genes), NaN where nothing is shared. gaps: bool (genes, samples).
    rows, samples: int64 (gaps in the block,), sorted by row.
    nearest (+inf) and donors (−1): float64 and int32 (gaps in the block, k), filled in place.
    """
    last, stop = nearest.shape[1] - 1, 0
    while stop < len(rows):
        start = stop
        while stop < len(rows) and rows[stop] == rows[start]:
            stop += 1
        to_genes, reach = distances[rows[start]], np.inf
        for gene in range(len(to_genes)):
            distance = to_genes[gene]
            if not distance < reach:
                continue
            reach = -np.inf
            for gap in range(start, stop):
                if distance < nearest[gap, last] and not gaps[gene, samples[gap]]:
                    slot = last
                    while slot > 0 and nearest[gap, slot - 1] > distance:
                        nearest[gap, slot] = nearest[gap, slot - 1]
                        donors[gap, slot] = donors[gap, slot - 1]
                        slot -= 1
                    nearest[gap, slot], donors[gap, slot] = distance, gene
                if nearest[gap, last] > reach:
                    reach = nearest[gap, last]
