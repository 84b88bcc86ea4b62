"""k-clique communities: unions of cliques that share all but one gene."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.derive import Derived, shared
from coexa.derive.graph import graph
from coexa.methods._budget import BUDGET, Budget, BudgetSpentError, search_status
from coexa.methods._graphs.cliques import clique_memory, maximal_cliques
from coexa.methods._graphs.sources import DEGREE, THRESHOLD, chosen_threshold, threshold_details
from coexa.methods._graphs.subgraphs import Lists
from coexa.model import Clustering, CoexaError, Integer, Method, Needs, Real

_MIN_K, _USUAL_KS = 3, (4, 5, 6, 8, 12, 16, 24, 32)


class _Cliques(NamedTuple):
    """The maximal cliques, with genes renumbered so that the rarest come first."""

    genes: Array  # the gene behind each new number
    members: Lists  # each clique's genes
    holders: Lists  # each gene's cliques
    followers: Array  # for each entry of `holders`, how many genes follow it in that clique
    are_all: bool


def _run(
    derived: Derived,
    *,
    threshold: float | None,
    degree: float | None,
    k: int | None,
    relative_k: float | None,
    budget: int,
) -> Clustering:
    if k is not None and relative_k is not None:
        raise CoexaError("Give either k or relative_k, not both.")
    threshold = chosen_threshold(derived, threshold, degree)
    cliques = _cliques(derived, threshold, budget)
    largest = int(np.diff(cliques.members.offsets).max(initial=0))
    if relative_k is not None:
        k = _MIN_K + round(relative_k * max(largest - _MIN_K, 0))
    steps = Budget(budget)

    def at(k: int) -> Clustering:
        labels, finished = _percolate(cliques, min(k, largest + _MIN_K), steps)
        return Clustering.from_sets(
            _unions(cliques, labels),
            derived.n_genes,
            details={**threshold_details(derived, threshold), "k": k, "largest_clique": largest},
            **search_status(cliques.are_all and finished, "communities may be split or lack genes"),
        ).by_size()

    return at(k) if k else max(map(at, _USUAL_KS), key=_genes_beside_the_largest)


def _genes_beside_the_largest(communities: Clustering) -> int:
    """The genes in all communities but the largest; few if k is too low or too high."""
    return communities.n_assigned - int(communities.sizes.max(initial=0))


@shared
def _cliques(derived: Derived, threshold: float, budget: int) -> _Cliques:
    n = derived.n_genes
    (offsets, members), are_all = maximal_cliques(graph(derived, threshold), _MIN_K, budget)
    genes = np.argsort(np.bincount(members, minlength=n), kind="stable")
    by_gene = Lists(offsets, np.argsort(genes).astype(np.int32)[members]).matrix(n).tocsc()
    checkpoint()
    by_clique = by_gene.tocsr()  # converting back sorts each clique
    checkpoint()
    by_clique.data = np.repeat(by_clique.indptr[1:] - 1, np.diff(offsets))
    by_clique.data -= np.arange(len(members), dtype=by_clique.dtype)
    followers = by_clique.tocsc().data
    return _Cliques(genes, Lists.of(by_clique), Lists.of(by_gene), followers, are_all)


def _percolate(cliques: _Cliques, k: int, budget: Budget) -> tuple[Array, bool]:
    """Each clique's community or −1, and whether the search finished."""
    from coexa._kernels.percolation import LABEL, percolate

    sizes = np.diff(cliques.members.offsets)
    holders = cliques.holders
    offsets, index = holders.where((cliques.followers >= k - 2) & (sizes >= k)[holders.entries])
    state = np.full((3, len(sizes)), -1, np.int32)
    marks, cursors = np.full(len(cliques.genes), -1, np.int32), np.zeros(2, np.int64)
    arguments = *cliques.members, offsets, offsets[1:].copy(), index, k, state, marks, cursors
    with suppress(BudgetSpentError):
        while cursors[0] < len(sizes):
            budget.left -= percolate(*arguments, budget.allowance())
    return state[LABEL], bool(cursors[0] == len(sizes))


def _unions(cliques: _Cliques, labels: Array) -> list[Array]:
    communities = Clustering.from_labels(labels)
    grouping = Lists(communities.offsets, communities.members).matrix(len(labels))
    unions: sparse.csr_array = grouping @ cliques.members.matrix(len(cliques.genes))
    return np.split(cliques.genes[unions.indices], unions.indptr[1:])[:-1]


METHOD = Method(
    name="k-clique",
    summary="Joins cliques of k genes that share k − 1 into overlapping communities.",
    run=_run,
    parameters=(
        THRESHOLD,
        DEGREE,
        Integer(
            "k",
            low=_MIN_K,
            help=f"The size of the cliques. Default: that one of {_USUAL_KS} "
            "which puts most genes outside the largest community.",
        ),
        Real(
            "relative_k",
            low=0,
            high=1,
            help="Choose k between 3, at 0, and the size of the largest clique, at 1.",
        ),
        BUDGET,
    ),
    grid=lambda shape: [
        {"degree": degree, "relative_k": share} for degree in (2, 8) for share in (0, 0.1, 0.3, 0.6)
    ],
    memory=clique_memory,
    needs=Needs.SYMMETRIC,
    family="graph",
    overlaps=True,
    leaves_out=True,
    cost="That of `maximal-clique`, once per threshold; then up to quadratic in the number of "
    "cliques, and usually far less.",
    notes="""\
Choose it when genes may serve in several modules and modules need not be round. A small `k` chains
much of the graph into one community; a large one keeps only the densest cores. Here `k` is the size
of a clique, not a number of modules.

The communities are exact.

The budget counts millions of word operations, and applies once to listing the maximal cliques and
once to linking them. If the listing runs out, a sample of the cliques is linked, so each module
lies within a true community.
""",
    citation="Palla, Derényi, Farkas and Vicsek 2005, Nature 435:814",
)
