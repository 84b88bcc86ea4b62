"""List the maximal cliques of a graph, within a budget."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from coexa._arrays import offsets_of
from coexa.methods._budget import STEPS_PER_CALL, Budget, BudgetSpentError
from coexa.methods._graphs.sources import threshold_memory
from coexa.methods._graphs.subgraphs import Lists, Subgraphs, search_stack
from coexa.model import Shape

_STEPS_PER_MEMBER = 400  # the charge for each gene of a kept clique, so budgets bound memory too
_BYTES_PER_MEMBER = 32
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SAMPLED_CLIQUES = 8


def maximal_cliques(graph: sparse.csr_array, min_size: int, budget: int) -> tuple[Lists, bool]:
    """The maximal cliques of at least `min_size` genes, each ascending, and whether those are all.

    If the budget does not suffice, they are a sample from all over the graph.
    """
    subgraphs = Subgraphs(graph)
    roots = _roots(subgraphs, min_size)
    collector = _Collector(subgraphs, min_size, Budget(budget))
    with suppress(BudgetSpentError):
        for root in roots:
            collector.add(root)
        return collector.cliques(), True
    # Those lie in the sparse rim of the graph. Start again with a few per root, in an order that
    # is spread evenly wherever the budget ends it.
    collector = _Collector(subgraphs, min_size, Budget(budget / 2))
    with suppress(BudgetSpentError):
        for index in np.argsort(np.arange(len(roots)) * _GOLDEN_RATIO % 1):
            collector.add(roots[index], sample=True)
    return collector.cliques(), False


def clique_memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    """The peak bytes of listing and sorting as many cliques as the budget allows."""
    members = Budget(parameters["budget"]).left // _STEPS_PER_MEMBER
    return threshold_memory(shape, parameters) + _BYTES_PER_MEMBER * members


def _roots(subgraphs: Subgraphs, min_size: int) -> list[int]:
    """The genes that may be the earliest of a maximal clique that is large enough."""
    order, later = subgraphs.order, subgraphs.later
    sizes = np.diff(later.offsets)[order]
    wanted = sizes >= min_size
    # In a block of duplicates, each root's genes all extend to the root before it.
    for position in np.flatnonzero(wanted[1:] & (sizes[:-1] == sizes[1:] + 1)):
        previous, root = order[position : position + 2]
        genes = later.row(previous)
        wanted[position + 1] = (genes[genes != previous] != later.row(root)).any()
    return order[wanted].tolist()


class _Collector:
    def __init__(self, subgraphs: Subgraphs, min_size: int, budget: Budget) -> None:
        self._subgraphs, self._min_size, self._budget = subgraphs, min_size, budget
        room = STEPS_PER_CALL // _STEPS_PER_MEMBER + len(subgraphs.order)
        self._buffers = np.empty(room, np.int32), np.empty(room, np.int32)
        self._members, self._sizes = [np.empty(0, np.int32)], [np.empty(0, np.int32)]

    def add(self, root: int, *, sample: bool = False) -> None:
        """Add all of a root's cliques, or as a `sample` only the first few."""
        from coexa._kernels.maximal_cliques import list_cliques

        later = self._subgraphs.later.row(root)
        genes = np.concatenate([later, self._subgraphs.earlier.row(root)])
        links = self._subgraphs.links(genes, len(later), self._budget)
        stack = search_stack(len(later), 3)
        state = links, stack, genes, np.arange(len(genes)), np.full(len(stack), len(genes))
        # A sample pays for one descent to a clique, and for keeping a few.
        steps = (
            len(later) * (links.size + _SAMPLED_CLIQUES * _STEPS_PER_MEMBER) if sample else math.inf
        )
        top, (members, sizes) = 0, self._buffers
        while top >= 0 and steps > 0:
            allowance = int(min(self._budget.allowance(), steps))
            top, n_members, n_cliques, work = list_cliques(
                *state, top, self._min_size, allowance, _STEPS_PER_MEMBER, members, sizes
            )
            self._budget.left -= work
            steps -= work
            if n_cliques:
                self._members.append(members[:n_members].copy())
                self._sizes.append(sizes[:n_cliques].copy())

    def cliques(self) -> Lists:
        return Lists(offsets_of(np.concatenate(self._sizes)), np.concatenate(self._members))
