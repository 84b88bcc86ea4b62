"""Thin a network to each gene's closest others within its sets."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel


@kernel
def closest_members(
    strengths: Array,
    first_row: int,
    entries: Array,
    owners: Array,
    offsets: Array,
    members: Array,
    closest: Array,
) -> None:
    """For some entries of a CSR structure, list the gene's closest others in that entry's set.

    strengths: float32 (genes from `first_row`, all genes). closest: int32 (entries, k), filled
    with −1; it receives the strongest first, and ties go to the earlier member.
    """
    last = closest.shape[1] - 1
    for index in range(len(entries)):
        gene, owner, kept = members[entries[index]], owners[entries[index]], closest[index]
        row, floor = strengths[gene - first_row], np.float32(-np.inf)
        for other in members[offsets[owner] : offsets[owner + 1]]:
            if row[other] > floor and other != gene:
                slot = last
                while slot and (kept[slot - 1] < 0 or row[kept[slot - 1]] < row[other]):
                    kept[slot] = kept[slot - 1]
                    slot -= 1
                kept[slot] = other
                if kept[last] >= 0:
                    floor = row[kept[last]]
