"""Correlation over each pair's shared samples.

A pair's sums are the gene's own totals less its values at the other's gaps. Gaps are few, so this
costs far less than the five further matrix products that a mask would.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel


@kernel
def shared_moments(
    gap_offsets: Array, gap_samples: Array, powers: Array, first: int, out: Array
) -> None:
    """Sum each power of a block of genes over the samples that other genes have.

    gap_offsets, gap_samples: CSR gaps of the other genes, from gene `first` on.
    powers: float64 (samples + 1, 3 × block): presence, value and square; totals in the last row.
    out: float64 (others, 3 × block).
    """
    totals = powers[len(powers) - 1]
    for other in range(len(out)):
        sums = out[other]
        for column in range(len(sums)):
            sums[column] = totals[column]
        for gap in range(gap_offsets[first + other], gap_offsets[first + other + 1]):
            absent = powers[gap_samples[gap]]
            for column in range(len(sums)):
                sums[column] -= absent[column]


@kernel
def correlate(
    products: Array, of_rows: Array, of_columns: Array, centre: float, min_shared: int, out: Array
) -> None:
    """Turn a tile's cross products into correlations, or cosines if `centre` is 0.

    products: float64 (rows, columns), of unit-length genes. out: float32, the same shape.
    of_rows (columns, 3 × rows), of_columns (rows, 3 × columns): from `shared_moments`.
    """
    rows, columns = out.shape
    for i in range(rows):
        counts, sums = of_columns[i, :columns], of_columns[i, columns : 2 * columns]
        squares = of_columns[i, 2 * columns :]
        for j in range(columns):
            n, sum_x, sum_y = counts[j], of_rows[j, rows + i] * centre, sums[j] * centre
            spread_x = n * of_rows[j, 2 * rows + i] - sum_x * sum_x
            spread_y = n * squares[j] - sum_y * sum_y
            covariance = np.float32(n * products[i, j] - sum_x * sum_y)
            r = covariance / np.sqrt(np.float32(spread_x * spread_y))
            # What the subtractions leave of a zero variance is rounding, some 1e-16.
            usable = (n >= min_shared) & (spread_x > 1e-12) & (spread_y > 1e-12)
            r = r if usable else np.float32(0)
            r = r if r < 1 else np.float32(1)
            out[i, j] = r if r > -1 else np.float32(-1)
