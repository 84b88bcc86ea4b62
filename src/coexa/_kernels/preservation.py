"""The sums over a module's pairs of genes, from which its preservation is judged."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import reordering_kernel


@reordering_kernel
def sum_pairs(own: Array, stack: Array, signed: bool, sums: Array, connectivity: Array) -> None:
    """Compare each of a `stack` of float32 correlation matrices with the module's `own`.

    sums: float64 (4, stack), zero. Receives the sums of r × the sign of `own`, x, x² and x·y. Here
    x and y are r and `own` less their first pair's, or a tight module's spread would round away.
    connectivity: float32 (stack, genes), zero. Receives the sums of ((1 + r) / 2)¹², or of r⁶.
    """
    half = np.float32(0.5)
    for index in range(len(stack)):
        x_origin, y_origin = stack[index, 0, 1], own[0, 1]
        for i in range(len(own)):
            theirs, ours = stack[index, i, :i], own[i, :i]
            others = connectivity[index, :i]
            agreeing = total = squares = products = linked = np.float32(0)
            for j in range(i):
                r = theirs[j]
                x, base = r - x_origin, half + half * r
                agreeing += r if ours[j] > 0 else -r
                total, squares = total + x, squares + x * x
                products += x * (ours[j] - y_origin)
                base = base * base if signed else r
                cube = base * base * base
                linked += cube * cube
                others[j] += cube * cube
            connectivity[index, i] = linked
            sums[0, index] += agreeing
            sums[1, index] += total
            sums[2, index] += squares
            sums[3, index] += products
