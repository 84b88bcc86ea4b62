"""Correlation over each pair's shared samples.

A pair's sums are the gene's own totals less its values at the other's gaps. Gaps are few, so this
costs far less than the five further matrix products that a mask would.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel, reordering_kernel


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
            x = of_rows[j, rows + i] * centre, of_rows[j, 2 * rows + i]
            y = sums[j] * centre, squares[j]
            out[i, j] = _from_sums(counts[j], products[i, j], x, y, min_shared)


@reordering_kernel
def correlate_listed(
    vectors: Array, first: int, others: Array, centre: float, min_shared: int, out: Array
) -> None:
    """Correlate each gene from `first` on with its row of int32 `others`, into float32 `out`.

    vectors: float32 (genes, samples), of unit length, with NaN for a gap.
    """
    for row in range(len(others)):
        for place in range(others.shape[1]):
            one, other = vectors[first + row], vectors[others[row, place]]
            n = product = sum_x = sum_y = square_x = square_y = np.float64(0)
            for sample in range(len(one)):
                shared = not np.isnan(one[sample] + other[sample])
                x = np.float64(one[sample]) if shared else 0.0
                y = np.float64(other[sample]) if shared else 0.0
                n, product, sum_x, sum_y = n + shared, product + x * y, sum_x + x, sum_y + y
                square_x, square_y = square_x + x * x, square_y + y * y
            of_x, of_y = (sum_x * centre, square_x), (sum_y * centre, square_y)
            out[row, place] = _from_sums(n, product, of_x, of_y, min_shared)


@helper
def _from_sums(
    n: float, product: float, x: tuple[float, float], y: tuple[float, float], min_shared: int
) -> np.float32:
    """The correlation over `n` samples; `x` and `y` are each gene's sum and sum of squares."""
    spread_x, spread_y = n * x[1] - x[0] * x[0], n * y[1] - y[0] * y[0]
    r = np.float32(n * product - x[0] * y[0]) / np.sqrt(np.float32(spread_x * spread_y))
    # What the subtractions leave of a zero variance is rounding, some 1e-16.
    usable = (n >= min_shared) & (spread_x > 1e-12) & (spread_y > 1e-12)
    r = r if usable else np.float32(0)
    r = r if r < 1 else np.float32(1)
    return r if r > -1 else np.float32(-1)
