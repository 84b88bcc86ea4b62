"""Whether modules hold in a second data set (Langfelder, Luo, Oldham and Horvath 2011)."""

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.derive.profiles import correlation_vectors, ranks
from coexa.model import Clustering, CoexaError, some

DENSITY = ("variance_explained", "mean_kme", "mean_correlation", "mean_adjacency")
"""Statistics of how tight a module is in the test data."""

CONNECTIVITY = ("cor_connectivity", "cor_kme", "cor_correlation")
"""Statistics of how well its inner pattern agrees between the two data sets."""

MIN_GENES = 3
MAX_GENES = 1000
"""A larger module is represented by a random sample of this many genes, as in WGCNA."""

_MIN_SHARED = 10
_CELLS_PER_BATCH = 250_000
_ROUNDING = 1e-6


def preservation(
    reference: Derived,
    test: Derived,
    modules: Clustering,
    *,
    permutations: int = 100,
    seed: int = 0,
) -> dict[str, Array]:
    """Compare each module, in the test data, with random sets of as many shared genes.

    `modules` index the genes of `reference`, whose recipe says how both data sets are correlated.
    Genes are matched by name.

    Returns
    -------
    dict
        One value per module under each of: ``shared_genes``; ``z_summary``, the mean of
        ``z_density`` and ``z_connectivity``; ``median_rank``, where 1 is the best preserved;
        ``verdict``, "strong" above 10, "moderate" above 2, else "none"; and the statistics of
        `DENSITY` and `CONNECTIVITY`. A module with under three shared genes is "untested": NaN.
    """
    if permutations < 2:
        raise CoexaError(f"permutations must be at least 2, not {permutations}.")
    in_test = _positions(reference, test)
    shared = [genes[in_test[genes] >= 0] for genes in modules]
    sizes = np.array([len(genes) for genes in shared], np.int64)
    tested, pool = np.flatnonzero(sizes >= MIN_GENES), in_test[in_test >= 0]
    ours, theirs = (_vectors(data, reference.recipe.correlation) for data in (reference, test))
    generators = np.random.default_rng(seed).spawn(len(modules))

    def measure(module: int) -> Array:
        rng, genes = generators[module], shared[module]
        if len(genes) > MAX_GENES:
            genes = rng.choice(genes, MAX_GENES, replace=False)
        draws = [rng.choice(pool, len(genes), replace=False) for _ in range(permutations)]
        sets = np.array([in_test[genes], *draws])
        return _statistics(ours[genes], theirs, sets, reference.recipe.signed)

    observed = np.full((len(modules), len(DENSITY + CONNECTIVITY)), np.nan)
    z = observed.copy()
    for module, values in zip(tested, parallel_map(measure, tested.tolist()), strict=True):
        observed[module], null = values[0], values[1:]
        spread = null.std(axis=0, ddof=1)
        varies = spread > _ROUNDING * np.abs(null).max(axis=0)
        z[module] = (values[0] - null.mean(axis=0)) / np.where(varies, spread, np.inf)
    return {"shared_genes": sizes, **_summary(observed, z)}


def _positions(reference: Derived, test: Derived) -> Array:
    """Where each reference gene is among the test's genes, or −1."""
    index = {gene: position for position, gene in enumerate(test.genes)}
    positions = np.array([index.get(gene, -1) for gene in reference.genes])
    if (count := np.count_nonzero(positions >= 0)) < _MIN_SHARED:
        raise CoexaError(
            f"The two data sets share {count} genes, and at least {_MIN_SHARED} are needed. The "
            f"first has {some(reference.genes, 3)}; the second has {some(test.genes, 3)}. "
            "Give both the same kind of gene id."
        )
    return positions


def _vectors(derived: Derived, kind: str) -> Array:
    derived.correlation()  # refuses too few samples
    return correlation_vectors(derived.imputed(), kind).astype(np.float32)


def _summary(observed: Array, z: Array) -> dict[str, Array]:
    density, connectivity = (np.median(part, axis=1) for part in np.hsplit(z, [len(DENSITY)]))
    summary = (density + connectivity) / 2
    bands = [summary > 10, summary > 2, summary <= 2]
    return {
        "z_summary": summary,
        "z_density": density,
        "z_connectivity": connectivity,
        "median_rank": np.median(ranks(-observed.T), axis=0) if len(z) else summary,
        "verdict": np.select(bands, ["strong", "moderate", "none"], "untested"),
        **dict(zip(DENSITY + CONNECTIVITY, observed.T, strict=True)),
    }


def _statistics(module: Array, vectors: Array, sets: Array, signed: bool) -> Array:
    """Each set of test genes as a stand-in for the module's unit rows: (sets, statistics)."""
    size = len(module)
    pairs = size * (size - 1)
    (correlations,), (kme,), (connectivity,) = _network(module[None], signed)
    deviations = np.where(np.eye(size), 0, correlations - correlations.sum() / pairs).ravel()
    patterns = np.stack(
        [np.sign(correlations).ravel(), _unit(deviations), np.ones_like(deviations)]
    )

    def of_batch(batch: slice) -> Array:
        their_correlations, their_kme, their_connectivity = _network(vectors[sets[batch]], signed)
        flat = their_correlations.reshape(len(their_kme), -1)
        agreeing, covariance, total = (np.vecdot(flat, pattern) for pattern in patterns)
        spread = np.sqrt(np.maximum(np.vecdot(flat, flat) - total**2 / pairs, _ROUNDING))
        columns = (
            (their_kme**2).mean(axis=1),
            np.abs(their_kme @ np.sign(kme)) / size,
            agreeing / pairs,
            their_connectivity.sum(axis=1) / pairs,
            _pearson(their_connectivity, connectivity),
            np.abs(_pearson(their_kme, kme)),
            covariance / spread,
        )
        return np.column_stack(columns).astype(np.float64)

    batches = blocks(len(sets), 1 + _CELLS_PER_BATCH // (size * max(size, vectors.shape[1])))
    return np.vstack(parallel_map(of_batch, batches))


def _network(rows: Array, signed: bool) -> tuple[Array, Array, Array]:
    """For a stack of modules: correlations with a zero diagonal, kME, and connectivity."""
    _, size, samples = rows.shape
    columns = np.ascontiguousarray(rows.mT)
    correlations = rows @ columns
    if size < samples:
        summaries = columns @ _leading_vectors(correlations)
    else:
        summaries = _leading_vectors(columns @ rows)
    kme = (rows @ _unit(summaries[..., 0])[..., None])[..., 0]

    # WGCNA's adjacency here is |r|⁶, or ((1 + r) / 2)¹²: the square of a cube.
    base = np.square((1 + correlations) / 2) if signed else correlations
    cubes = base * base
    cubes *= base
    diagonal = np.arange(size)
    correlations[:, diagonal, diagonal] = cubes[:, diagonal, diagonal] = 0
    return correlations, kme, np.vecdot(cubes, cubes)


def _leading_vectors(grams: Array) -> Array:
    """The first eigenvector of each matrix, as a column, from its 256th power.

    This is far quicker than a decomposition, and differs only where two eigenvalues nearly tie.
    """
    for _ in range(4):
        grams = grams / np.linalg.trace(grams)[:, None, None]
        grams = grams @ grams
    strongest = np.linalg.diagonal(grams).argmax(axis=1)
    vectors = grams[np.arange(len(grams)), strongest]
    for _ in range(15):
        vectors = _unit((grams @ vectors[..., None])[..., 0])
    return vectors[..., None]


def _unit(vectors: Array) -> Array:
    return vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-30)[..., None]


def _pearson(rows: Array, vector: Array) -> Array:
    return correlation_vectors(rows) @ correlation_vectors(vector[None])[0]
