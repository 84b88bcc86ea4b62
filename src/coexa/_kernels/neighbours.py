"""Keep each gene's best neighbours while tiles of similarities stream past."""

from coexa._arrays import Array
from coexa._kernels.jit import kernel


@kernel
def offer(genes: Array, others: Array, values: Array, best: Array, best_values: Array) -> None:
    """Offer each of `others` to its gene. The outcome is the same in any order of offers.

    genes, others: int64 (offers,). values: float32 (offers,).
    best, best_values: int32 and float32 (n, k), by falling value and then rising index.
    """
    k = best.shape[1]
    for entry in range(len(genes)):
        gene, other, value = genes[entry], others[entry], values[entry]
        place = k
        while place > 0:
            rival, rival_value = best[gene, place - 1], best_values[gene, place - 1]
            if rival_value > value or (rival_value == value and rival < other):
                break
            if place < k:
                best[gene, place], best_values[gene, place] = rival, rival_value
            place -= 1
        if place < k:
            best[gene, place], best_values[gene, place] = other, value
