"""The sets of genes that repeated clusterings keep together."""

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel


@helper
def _apart(histories: Array, first: int, second: int, allowed: int) -> bool:
    differences = 0
    for run in range(histories.shape[1]):
        differences += histories[first, run] != histories[second, run]
    return differences > allowed


@kernel
def take_candidate(
    histories: Array, counts: Array, allowed: int, members: Array, conflicts: Array
) -> int:
    """Find the tight set around the largest group of genes; return how many groups it holds.

    A group is `counts[g]` genes with the same labels in every run, `histories[g]`; it is gone
    once its count is 0. Two groups conflict if more than `allowed` runs part them. The set's
    groups are written to `members`, and their counts zeroed. `conflicts` is scratch space.
    """
    core = size = 0
    for group in range(len(counts)):
        if counts[group] > counts[core]:
            core = group
    for group in range(len(counts)):
        if counts[group] and not _apart(histories, core, group, allowed):
            members[size], conflicts[size] = group, 0
            for other in range(size):
                if _apart(histories, members[other], group, allowed):
                    conflicts[size] += counts[members[other]]
                    conflicts[other] += counts[group]
            size += 1
    while size:
        worst = 0
        for place in range(size):
            if conflicts[place] > conflicts[worst]:
                worst = place
        if not conflicts[worst]:
            break
        # Dropping one gene leaves the others of its group the worst, so they all go at once.
        dropped = members[worst]
        size -= 1
        for place in range(size):
            source = place + (place >= worst)
            members[place], conflicts[place] = members[source], conflicts[source]
            if _apart(histories, members[place], dropped, allowed):
                conflicts[place] -= counts[dropped]
    for place in range(size):
        counts[members[place]] = 0
    return size
