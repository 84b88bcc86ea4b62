"""The hypergeometric tail."""

import math

from coexa._arrays import Array
from coexa._kernels.jit import kernel


@kernel
def upper_tails(
    hits: Array, drawn: Array, marked: Array, total: int, log_factorial: Array, out: Array
) -> None:
    """P(X ≥ hits) for `drawn` of `total` genes, of which `marked` count; int64 in, float64 out.

    The sum starts at its largest term and runs away from the mode, so it ends after a few terms.
    """
    for pair in range(len(out)):
        k, n, m = hits[pair], drawn[pair], marked[pair]
        above_mean = k * total > n * m
        if not above_mean:  # 1 − P(X < k), which is the upper tail of the unmarked genes
            k, m = n - k + 1, total - m
        tail, rest = 0.0, total - m - n
        if k <= n and k <= m:
            term = math.exp(
                (log_factorial[m] - log_factorial[k] - log_factorial[m - k])
                + (log_factorial[total - m] - log_factorial[n - k] - log_factorial[rest + k])
                - (log_factorial[total] - log_factorial[n] - log_factorial[total - n])
            )
            while term > 1e-17 * tail:
                tail += term
                term *= (m - k) * (n - k) / ((k + 1) * (rest + k + 1))
                k += 1
        out[pair] = tail if above_mean else 1 - tail
