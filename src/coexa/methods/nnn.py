"""Nearest neighbour networks: chains of small cliques of mutual neighbours."""

from contextlib import suppress
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa.derive import Derived
from coexa.methods._budget import BUDGET, Budget, BudgetSpentError, search_status
from coexa.methods._graphs.sources import neighbour_graph, neighbour_memory
from coexa.methods._graphs.subgraphs import Lists
from coexa.model import Clustering, CoexaError, Integer, Method, Needs


def _run(derived: Derived, *, neighbours: int, clique_size: int, budget: int) -> Clustering:
    if neighbours < clique_size - 1:
        raise CoexaError(
            f"A clique of {clique_size} genes needs {clique_size - 1} neighbours, not "
            f"{neighbours}. Raise neighbours, or lower clique_size."
        )
    nearest = neighbour_graph(derived, neighbours).astype(bool)
    edges, finished = _in_cliques(Lists.of(nearest.multiply(nearest.T)), clique_size, budget)
    networks = _biconnected(edges)
    kept = [genes for genes in networks if 2 * len(genes) <= derived.n_genes]
    details: dict[str, Any] = {"edges": len(edges.entries) // 2}
    if len(kept) < len(networks):
        details["note"] = (
            f"A network of {max(map(len, networks)):,} genes, over half of all, was discarded. "
            "Fewer neighbours or a larger clique_size would split it."
        )
    stop = search_status(finished, "some edges were never examined")
    return Clustering.from_sets(kept, derived.n_genes, details=details, **stop).by_size()


def _in_cliques(graph: Lists, size: int, millions: int) -> tuple[Lists, bool]:
    """The edges that lie in a clique of `size` genes, and whether the search finished."""
    from coexa._kernels.nnn import mark_clique_edges

    n, budget = len(graph.offsets) - 1, Budget(millions)
    marked = np.zeros(len(graph.entries), bool)
    state = marked, np.zeros(n, np.int32), np.zeros(min(size, n + 2) - 1, np.int64)
    gene = depth = 0
    with suppress(BudgetSpentError):
        while gene < n:
            gene, depth, work = mark_clique_edges(*graph, *state, gene, depth, budget.allowance())
            budget.left -= work
    edges = graph.where(marked).matrix(n)
    return Lists.of(edges + edges.T), gene == n  # an unfinished search has seen only one end


def _biconnected(graph: Lists) -> list[Array]:
    from coexa._kernels.nnn import biconnected

    n = len(graph.offsets) - 1
    blocks, tops = np.full(n, -1), np.full(n, -1)
    biconnected(*graph, np.zeros((5, n), np.int64), blocks, tops)
    rests = Clustering.from_labels(blocks)
    return [np.append(rest, top) for rest, top in zip(rests, tops[tops >= 0], strict=True)]


METHOD = Method(
    name="nnn",
    summary="Chains small cliques of mutual nearest neighbours into networks.",
    run=_run,
    parameters=(
        Integer(
            "neighbours",
            low=2,
            default=20,
            help="Join two genes when each is among this many nearest of the other.",
        ),
        Integer(
            "clique_size", low=3, default=5, help="Keep only edges in a clique of this many genes."
        ),
        BUDGET,
    ),
    grid=lambda shape: [{"neighbours": count} for count in (10, 15, 20, 25, 30)],
    memory=lambda shape, parameters: neighbour_memory(shape, parameters["neighbours"]),
    needs=Needs.SYMMETRIC,
    family="graph",
    overlaps=True,
    leaves_out=True,
    cost="n²d time for the neighbours, then linear in n; memory linear in n.",
    notes="""\
Choose it when modules differ in tightness: it uses only the ranks of similarities, so a loose
module is found beside a tight one. Genes without mutual neighbours are left out.

The modules are the biconnected components of the edges that lie in cliques, so a gene that alone
holds two networks together is in both. A network of over half of all genes is discarded. A
similarity of 0 or less makes no neighbour, unless a supplied matrix has nothing positive.
Neighbours are found as for `leiden`.

The budget counts millions of edge visits. Only a `clique_size` far above the default can reach it.
""",
    citation="Huttenhower et al. 2007, BMC Bioinformatics 8:250",
)
