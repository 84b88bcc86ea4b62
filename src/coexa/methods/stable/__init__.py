"""The recommended modules: tree nodes that recur across subsamples and beat permuted data."""

import fastcluster
import numpy as np
from scipy import sparse

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.derive.profiles import correlation_vectors, unit_length
from coexa.model import Clustering, Method

TREES, SMALLEST, LARGEST = 10, 4, 300


def _nodes(rows: Array, power: float) -> sparse.csr_array:
    left, scales, _ = np.linalg.svd(correlation_vectors(rows), full_matrices=False)
    points = unit_length(
        left * scales * (scales**2 + np.median(scales) ** 2 + 1e-9) ** (-power / 2)
    )
    nodes = [[gene] for gene in range(len(rows))]
    for first, second, _, size in fastcluster.linkage(points, "ward") if len(rows) > 1 else ():
        nodes.append(nodes[int(first)] + nodes[int(second)] if size <= LARGEST else [])
    sets = Clustering.from_sets([node for node in nodes if len(node) >= SMALLEST], len(rows))
    ones = np.ones(len(sets.members))
    return sparse.csr_array((ones, sets.members, sets.offsets), (len(sets), len(rows)))


def _jaccard(first: sparse.csr_array, second: sparse.csr_array) -> sparse.csr_array:
    both = (first @ second.T).tocoo()
    both.data /= first.sum(axis=1)[both.row] + second.sum(axis=1)[both.col] - both.data
    return both.tocsr()


def _tightness(sets: sparse.csr_array, rows: Array) -> Array:
    sizes, sums = sets.sum(axis=1), sets @ correlation_vectors(rows, "spearman")
    return ((sums**2).sum(axis=1) - sizes) / (sizes * (sizes - 1))


def _run(derived: Derived, *, rng: np.random.Generator) -> Clustering:
    rows, count = derived.standardised(), derived.shape.samples
    permuted = rng.permuted(rows, axis=1)
    draws = [rows[:, rng.permutation(count)[: round(0.8 * count)]] for _ in range(TREES - 2)]
    jobs = enumerate([permuted, rows, rows, *draws])
    null, *trees = parallel_map(lambda job: _nodes(job[1], (0.5, 1)[job[0] % 2]), jobs)
    sets = sparse.vstack(trees, format="csr")
    sizes, ceiling = sets.sum(axis=1).astype(int), np.zeros(LARGEST + 1)
    np.maximum.at(ceiling, null.sum(axis=1).astype(int), _tightness(null, permuted))
    passed = _tightness(sets, rows) > np.maximum.accumulate(ceiling[::-1])[::-1][sizes]
    sets, sizes = sets[passed], sizes[passed]
    if not passed.any():
        return Clustering.from_sets([], len(rows), details={"note": "No modules found."})
    best = sum(_jaccard(sets, tree).max(axis=1).toarray() for tree in trees)
    stability, near = (best - 1) / (TREES - 1), _jaccard(sets, sets) > 0.5
    kept, skipped = [], np.zeros(len(sizes), bool)
    for node in np.argsort(-stability * np.log(sizes) ** 0.5, kind="stable"):
        if not skipped[node] and len(kept) < 300:
            kept.append(node)
            skipped[near[[node]].indices] = True
    sets, sizes = sets[kept], sizes[kept]
    holds = ((sets @ sets.T).toarray() >= 0.8 * sizes[:, None]) & (sizes > sizes[:, None])
    parents = np.where(holds.any(axis=1), np.where(holds, sizes, np.inf).argmin(axis=1), -1)
    statistics = {"stability": stability[kept], "fdr": np.full(len(kept), 1 / len(kept))}
    return Clustering(len(rows), sets.indptr, sets.indices, parents=parents, statistics=statistics)


METHOD = Method(
    name="stable",
    summary="Finds nested modules that recur across subsamples and beat permuted data.",
    run=_run,
    family="ensemble",
    overlaps=True,
    leaves_out=True,
    random=True,
    cost="Time n²·d for each of eleven trees.",
    citation="coexa",
)
