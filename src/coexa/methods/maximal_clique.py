"""Every maximal clique of the thresholded graph."""

from coexa.derive import Derived
from coexa.derive.graph import graph
from coexa.methods._budget import BUDGET, search_status
from coexa.methods._graphs.cliques import clique_memory, maximal_cliques
from coexa.methods._graphs.sources import DEGREE, THRESHOLD, chosen_threshold, threshold_details
from coexa.model import Clustering, Integer, Method, Needs


def _run(
    derived: Derived, *, threshold: float | None, degree: float | None, min_size: int, budget: int
) -> Clustering:
    threshold = chosen_threshold(derived, threshold, degree)
    cliques, finished = maximal_cliques(graph(derived, threshold), min_size, budget)
    return Clustering(
        derived.n_genes,
        *cliques,
        details=threshold_details(derived, threshold),
        **search_status(finished, "these are only a sample of the maximal cliques"),
    ).by_size()


METHOD = Method(
    name="maximal-clique",
    summary="Lists every group of genes that are all linked to one another and cannot be extended.",
    run=_run,
    parameters=(
        THRESHOLD,
        DEGREE,
        Integer("min_size", low=2, default=3, help="The fewest genes in a clique."),
        BUDGET,
    ),
    grid=lambda shape: [{"degree": degree} for degree in (1, 2, 4, 8)],
    memory=clique_memory,
    needs=Needs.SYMMETRIC,
    family="graph",
    overlaps=True,
    leaves_out=True,
    cost="n²d time for the graph; then time and memory follow the number of cliques, which can "
    "grow exponentially with the density.",
    notes="""\
Choose it to find the tightest cores. Real data give thousands of cliques that differ by a gene or
two, so the best of them score well by sheer number; `paraclique` and `k-clique` condense them.

The list is exact: Bron–Kerbosch on bitsets, with pivots, in degeneracy order.

The budget counts millions of word operations. Each gene of a kept clique is charged 400, so the
budget bounds memory too. If it runs out, the result is a few maximal cliques from every part of the
graph, which can take half the budget again.
""",
    citation="Bron and Kerbosch 1973, Communications of the ACM 16:575",
)
