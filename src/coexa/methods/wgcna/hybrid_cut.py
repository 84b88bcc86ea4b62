"""The dynamic hybrid cut (Langfelder, Zhang and Horvath 2008).

Distances are 1 − `overlap`, a symmetric matrix with a zero diagonal.
"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of
from coexa._parallel import checkpoint
from coexa.model import Clustering, Tree

CORE_SCATTERS = (0.64, 0.73, 0.82, 0.91, 0.95)
"""For each deep split, how loose a core may be, as a share of the range of heights."""


@dataclass(eq=False)
class _Branch:
    """A basic branch lists its genes as they joined. A composite one lists basic `parts`."""

    size: int
    genes: list[int] = field(default_factory=list)
    parts: list["_Branch"] = field(default_factory=list)
    attached_at: float | None = None
    absorbed: bool = False
    only_too_small: bool = False


_Units = dict[_Branch, dict[_Branch | int, list[int]]]


@dataclass(frozen=True)
class _Criteria:
    overlap: Array
    min_size: int
    lowest: float
    max_scatter: float
    min_gap: float

    def scatter(self, branch: _Branch) -> float:
        """The mean distance among the genes that joined a basic branch first."""
        base = self.min_size / 2 + 1
        core = np.array(branch.genes[: int(base + max(branch.size - base, 0) ** 0.5)])
        total = float(self.overlap[core[:, None], core].sum(dtype=np.float64))
        return 1 - total / (len(core) * (len(core) - 1))

    def absorbs(self, branch: _Branch, height: float) -> bool:
        """Whether a branch fails to stand alone at this height; the branch records why."""
        if branch.parts:
            return False
        scatter = self.scatter(branch)
        distinct = scatter <= self.max_scatter and height - scatter >= self.min_gap
        branch.absorbed = not distinct or branch.size < self.min_size or height < self.lowest
        branch.only_too_small = branch.absorbed and distinct
        return branch.absorbed

    def accepts(self, branch: _Branch, ceiling: float) -> bool:
        """Whether a basic branch is a module."""
        if branch.absorbed or branch.size < self.min_size:
            return False
        scatter = self.scatter(branch)
        top = ceiling if branch.attached_at is None else branch.attached_at
        return scatter < self.max_scatter and top - scatter > self.min_gap


def hybrid_cut(
    tree: Tree, overlap: Array, min_size: int, deep_split: int, height: float, assign: str
) -> Array:
    """Label each gene with a module or −1.

    Merges above `height` are ignored; 0 chooses it from the tree. `assign` says which modules a
    leftover gene may join: those of its own "branch", "any" or "none".
    """
    labels, heights = np.full(len(overlap), -1), tree.merges[:, 2]
    if len(heights) < min_size:
        return labels
    lowest = heights[max(1, round(0.05 * len(heights))) - 1]
    ceiling = min(height, heights[-1]) if height else lowest + 0.99 * (heights[-1] - lowest)
    merges = tree.merges[heights <= ceiling]
    if len(merges) < min_size:
        return labels
    share, span = CORE_SCATTERS[deep_split], ceiling - lowest
    criteria = _Criteria(
        overlap, min_size, lowest, lowest + share * span, 0.75 * (1 - share) * span
    )
    basics, hosts = _grow(merges, len(overlap), criteria)
    modules = [branch for branch in basics if criteria.accepts(branch, ceiling)]
    for label, module in enumerate(modules):
        labels[module.genes] = label
    if modules and assign != "none":
        if assign == "any":
            hosts = dict.fromkeys(range(len(labels)), _Branch(len(labels), parts=modules))
        # As in R, a given height keeps its full reach here, even if the tree is lower.
        _assign(labels, _loose_units(labels, basics, hosts), modules, overlap, height or ceiling)
    return labels


def _grow(
    merges: Array, n_genes: int, criteria: _Criteria
) -> tuple[list[_Branch], dict[int, _Branch]]:
    """Climb the tree: the basic branches, oldest first, and the composite host of loose genes."""
    basics: list[_Branch] = []
    hosts: dict[int, _Branch] = {}
    branches: dict[int, _Branch] = {}

    def add(genes: list[int], branch: _Branch) -> _Branch:
        branch.size += len(genes)
        if branch.parts:
            hosts.update(dict.fromkeys(genes, branch))
        else:
            branch.genes += genes
        return branch

    children = merges[:, :2].astype(np.intp).tolist()
    for node, ((first, second), height) in enumerate(
        zip(children, merges[:, 2].tolist(), strict=True), n_genes
    ):
        if second < n_genes:
            basics.append(union := _Branch(2, [first, second]))
        elif first < n_genes:
            union = add([first], branches.pop(second))
        else:
            checkpoint()
            small, large = sorted(map(branches.pop, (first, second)), key=lambda b: b.size)
            if criteria.absorbs(small, height):
                union = add(small.genes, large)
            elif criteria.absorbs(large, height):
                union = add(large.genes, small)
            else:
                small.attached_at = large.attached_at = height
                parts = (small.parts or [small]) + (large.parts or [large])
                union = _Branch(small.size + large.size, parts=parts)
        branches[node] = union
    return basics, hosts


def _loose_units(labels: Array, basics: list[_Branch], hosts: dict[int, _Branch]) -> _Units:
    """By host, the unlabelled genes that move together: a small, distinct branch, or one gene."""
    group = {gene: branch for branch in basics if branch.only_too_small for gene in branch.genes}
    units: _Units = defaultdict(lambda: defaultdict(list))
    for gene in np.flatnonzero(labels < 0).tolist():
        if gene in hosts:
            units[hosts[gene]][group.get(gene, gene)].append(gene)
    return units


def _assign(
    labels: Array, units: _Units, modules: list[_Branch], overlap: Array, height: float
) -> None:
    """Put each unit into the nearest module under its host, if that is near enough."""
    found = Clustering.from_labels(labels)
    weights = np.repeat(1 / found.sizes, found.sizes).astype(np.float32)
    means = sparse.csr_array((weights, found.members, found.offsets), (len(found), len(labels)))
    closeness = means @ overlap
    # A module reaches as far as the cut, or as its own outermost member lies from the others.
    outermost = np.minimum.reduceat(
        closeness[labels[found.members], found.members], found.offsets[:-1]
    )
    needed = np.minimum(outermost * found.sizes / (found.sizes - 1), 1 - height)
    label_of = {module: label for label, module in enumerate(modules)}
    for host, hosted in units.items():
        checkpoint()
        options = np.array(sorted(label_of[part] for part in host.parts if part in label_of))
        if len(options):
            genes, sizes = np.concatenate(list(hosted.values())), list(map(len, hosted.values()))
            totals = np.add.reduceat(
                closeness[options[:, None], genes], offsets_of(sizes)[:-1], axis=1
            )
            best = options[totals.argmax(axis=0)]
            near = totals.max(axis=0) / sizes > needed[best]
            labels[genes] = np.repeat(np.where(near, best, -1), sizes)
