"""Exemplar-based agglomeration: `aggExCluster` of Bodenhofer et al. 2011."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from coexa._arrays import Array
from coexa._parallel import checkpoint, parallel_map
from coexa.derive import Derived, shared
from coexa.methods._counts import counts_around
from coexa.methods._execute import execute
from coexa.methods._registry import get_method
from coexa.model import (
    Clustering,
    CoexaError,
    Method,
    ModuleCount,
    Needs,
    Parameter,
    Real,
    Shape,
    Tree,
)
from coexa.model.results import positions_of


class Start(Parameter):
    """Clusters to begin from."""

    @property
    def accepts(self) -> str:
        """The valid values in words."""
        return "a method's name, a Clustering, or one whole-number label per gene"

    def _convert(self, value: Any) -> Any:
        if isinstance(value, str | Clustering):
            return value
        labels = np.asarray(value).astype(np.int64, casting="safe")
        if labels.ndim != 1:
            raise ValueError
        return labels

    def align(self, value: Any, given: Sequence[str], wanted: Sequence[str]) -> Any:
        """One label per wanted gene; a Clustering's genes are matched by name."""
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, Clustering):
            value, given = value.labels, value.genes or given
        _check_length(value, len(given))
        return np.append(value, -1)[positions_of(tuple(wanted), tuple(given))]


def _check_length(labels: Array, n_genes: int) -> None:
    if len(labels) != n_genes:
        raise CoexaError(f"start labels {len(labels):,} genes, but there are {n_genes:,}.")


class _Hierarchy(NamedTuple):
    """A tree over the starting clusters, each merge's objective, and each node's exemplar."""

    tree: Tree
    objectives: Array
    exemplars: Array


class _Agglomeration:
    """Clusters in fixed slots, and what each item sends to and receives from each."""

    def __init__(self, derived: Derived, start: Clustering) -> None:
        self.sent, self.received = _sums(derived, start)
        self.members = [genes.astype(np.int64) for genes in start]
        self.slots = start.labels.astype(np.int64)
        self.nodes, self.sizes = np.arange(len(start)), start.sizes
        self.positions = np.arange(derived.n_genes)
        self.own = self.received[np.arange(derived.n_genes), self.slots]

    def best_merge(self, slot: int) -> tuple[float, int, int, int, int, int]:
        """A heap entry for the slot's best merge with an older cluster."""
        from coexa._kernels.exemplars import best_partner

        checkpoint()
        state = self.own, self.slots, self.positions, self.nodes, self.sizes
        objective, partner, exemplar = best_partner(
            self.received, self.sent, *state, self.members[slot]
        )
        return -objective, int(self.nodes[slot]), int(self.nodes[partner]), slot, partner, exemplar

    def merge(self, older: int, newer: int, node: int) -> None:
        """Move the newer cluster's members behind the older's, which becomes `node`."""
        members = self.members[older] = np.append(self.members[older], self.members[newer])
        self.received[:, older] += self.received[:, newer]
        if self.sent is not self.received:
            self.sent[:, older] += self.sent[:, newer]
        self.slots[members], self.positions[members] = older, np.arange(len(members))
        self.own[members] = self.received[members, older]
        self.nodes[[older, newer]], self.sizes[[older, newer]] = node, (len(members), 0)


def _sums(derived: Derived, start: Clustering) -> tuple[Array, Array]:
    """Σ s(e,i) and Σ s(i,e) over each cluster's members i: float64 (genes e, clusters)."""
    shape = len(start), derived.n_genes
    belongs = sparse.csr_array((np.ones(len(start.members)), start.members, start.offsets), shape)
    stand_in, sent = _missing_link(derived), np.empty(shape[::-1])

    def band(rows: slice) -> Array:
        return np.maximum(derived.similarity_rows(rows, np.float64), stand_in)

    def send(rows: slice) -> None:
        sent[rows] = (belongs @ band(rows).T).T

    parallel_map(send, derived.blocks)
    if derived.supplied is None:
        return sent, sent
    received = np.zeros_like(sent)
    for rows in derived.blocks:
        checkpoint()
        senders = belongs[:, rows]
        touched = np.flatnonzero(np.diff(senders.indptr))
        received[:, touched] += (senders[touched] @ band(rows)).T
    return sent, received


def _missing_link(derived: Derived) -> float:
    """The similarity that stands in for none: as far below the least as the greatest is above."""
    if derived.supplied is None:
        return -np.inf
    values = derived.supplied.values
    values = values.data if derived.supplied.is_sparse else values
    known = np.isfinite(values)
    if not known.any():
        return 0.0
    least = float(values.min(where=known, initial=np.inf))
    return least - (float(values.max(where=known, initial=-np.inf)) - least or 1)


def _hierarchy(derived: Derived, start: Clustering) -> _Hierarchy:
    clusters, count = _Agglomeration(derived, start), len(start)
    exemplars = [genes[clusters.own[genes].argmax()] for genes in start]
    # Each cluster offers its best merge with an older one. Those only ever vanish, so an offer
    # that has lapsed is an upper bound, and need not be renewed until it reaches the top.
    offers = [clusters.best_merge(slot) for slot in range(1, count)]
    heapq.heapify(offers)
    merges, leaves_under = np.empty((count - 1, 4)), [1] * count
    while (node := len(exemplars)) < 2 * count - 1:
        loss, newer, older, slot, partner, exemplar = heapq.heappop(offers)
        if clusters.nodes[slot] != newer or partner < 0:
            continue
        if clusters.nodes[partner] == older:
            clusters.merge(partner, slot, node)
            leaves_under.append(leaves_under[older] + leaves_under[newer])
            merges[node - count] = older, newer, loss, leaves_under[node]
            exemplars.append(exemplar)
            slot = partner
        heapq.heappush(offers, clusters.best_merge(slot))
    objectives = -merges[:, 2]
    merges[:, 2] += objectives.max(initial=-np.inf)  # a Tree's heights rise from zero
    genes = np.array(exemplars, np.int32)
    return _Hierarchy(Tree(merges, genes[:count]), objectives, genes)


@shared
def _from_single_genes(derived: Derived) -> tuple[Clustering, _Hierarchy]:
    start = Clustering.from_labels(np.arange(derived.n_genes))
    return start, _hierarchy(derived, start)


def _starting_clusters(derived: Derived, start: Any, rng: np.random.Generator) -> Clustering:
    if isinstance(start, str):
        start = execute(derived, get_method(start), seed=int(rng.integers(2**31)))
    labels = start.labels if isinstance(start, Clustering) else start
    _check_length(labels, derived.n_genes)
    if labels.max() < 0:
        raise CoexaError("start puts none of these genes in a cluster. Check that names match.")
    return Clustering.from_labels(labels)


def _run(
    derived: Derived, *, k: int, height: float | None, start: Any, rng: np.random.Generator
) -> Clustering:
    if start is None:
        start, (tree, objectives, exemplars) = _from_single_genes(derived)
    else:
        start = _starting_clusters(derived, start, rng)
        tree, objectives, exemplars = _hierarchy(derived, start)
    count = len(start)
    details: dict[str, Any] = {
        "objectives": objectives,
        "merge_exemplars": [derived.genes[gene] for gene in exemplars[count:]],
    }
    if height is not None:
        k = count - int(np.append(objectives < height, True).argmax())
    elif k > count:
        details["note"] = f"There are only {count:,} starting clusters, so none were merged."
        k = count
    roots = np.setdiff1d(np.arange(2 * count - k), tree.merges[: count - k, :2])
    labels = np.append(tree.cut(k), -1)[start.labels]
    return Clustering.from_labels(
        labels, exemplars=exemplars[roots], tree=tree, details=details
    ).by_size()


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    start, count = parameters["start"], shape.genes
    if start is not None:
        labels = start.labels if isinstance(start, Clustering) else start
        count = min(count, 2000) if isinstance(start, str) else len(np.unique(labels))
    tables = 1 if shape.samples else 2
    return shape.genes * (8 * count * tables + 16_384) + 8 * shape.profile_bytes


METHOD = Method(
    name="exemplar-tree",
    summary="Merges the two clusters that one exemplar gene represents best, again and again.",
    run=_run,
    parameters=(
        ModuleCount(),
        Real("height", help="Instead of k: merge until the objective first falls below this."),
        Start("start", help="Begin from these clusters, or a method's. Default: single genes."),
    ),
    grid=lambda shape: counts_around(shape, 0.5, 1, 2, 4),
    memory=_memory,
    needs=Needs.SIMILARITY,
    family="hierarchical",
    random=True,
    cost="Time about n², memory n² from single genes; memory n·k from k clusters.",
    citation="Bodenhofer et al. 2011, Bioinformatics 27:2463",
    notes="""\
Choose it for a hierarchy with an exemplar at every level, or to merge the clusters of another
method: `start="affinity"` also suits data too large to begin from single genes.

The merges are those of R's `aggExCluster`. `details` holds each merge's objective (R's height: a
similarity, which need not fall steadily) and exemplar. The heights of `tree` are the greatest
objective less each; with `start`, its leaves are the exemplars of the starting clusters.

- A missing link counts as twice the least similarity less the greatest, in dense matrices too.
- A starting cluster's exemplar is the member most similar to the rest. A gene in several starts
  in its best one, and a gene in none stays out.
- The seed matters only to a method named as `start`.
""",
)
