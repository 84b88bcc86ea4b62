"""The directions in which cells differ, found from the genes that vary together.

Metacells that were built from every gene would make unrelated genes correlate. So a gene takes
part only if it follows components that were fitted on other cells, and a component only if it is
stronger than chance makes any. An unrelated gene then has no say in which cells are pooled.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import chdtri, ndtri

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.prepare.cells.census import Census, columns

_SAMPLE, _SAMPLE_SHARE, _SAMPLE_VALUES = 20_000, 1 / 3, 50_000_000
_COMPONENTS, _ITERATIONS = 48, 3
_MAX_FEATURES, _MIN_FEATURES = 2000, 5
_FALSE_FEATURES = 0.5
_EDGE = 1.05
_CLIP = 8
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class _Residuals:
    """Standardised Pearson residuals within donors, as ``counts - basis @ means``, never formed.

    Attributes
    ----------
    counts
        Counts over the root of their expected value, clipped and scaled: sparse (cells, genes).
    basis
        Orthonormal columns, the roots of the depths of each donor's cells: sparse (cells, donors).
    """

    counts: sparse.csr_array
    basis: sparse.csr_array

    @classmethod
    def of(cls, counts: sparse.csr_array, depth: Array, donors: Array) -> "_Residuals":
        weights = np.sqrt(depth / np.bincount(donors, depth)[donors]).astype(np.float32)
        return cls(counts, sparse.csr_array((weights, (np.arange(len(donors)), donors))))

    def centred(self, scores: Array) -> Array:
        return scores - self.basis @ (self.basis.T @ scores)

    def scores(self, loadings: Array) -> Array:
        return self.centred(self.counts @ loadings)

    def variances(self) -> Array:
        counts = self.counts
        squares = np.bincount(counts.indices, np.square(counts.data), counts.shape[1])
        return np.maximum(squares - (self.basis.T @ counts).power(2).sum(axis=0), 0) / self.freedom

    @property
    def freedom(self) -> int:
        return max(1, self.basis.shape[0] - len(np.unique(self.basis.indices)))


def cell_states(census: Census, genes: Array, donors: Array) -> Array:
    """Each cell's coordinates, float32 (cells, components); without structure there are none."""
    values = census.detected[genes].sum() / len(census)
    size = min(max(_SAMPLE, _SAMPLE_SHARE * len(census)), _SAMPLE_VALUES / values)
    sample = census.shuffled[: int(size)]
    halves = [sample[0::2], sample[1::2]]
    counts = parallel_map(lambda half: census.rows(half, genes), halves)
    totals = sum(np.bincount(half.indices, half.data, len(genes)) for half in counts)
    rates = np.maximum(totals, 1) / census.depth[sample].sum()
    parts = [
        _Residuals.of(_pearson(own, census.depth[half], rates), census.depth[half], donors[half])
        for own, half in zip(counts, halves, strict=True)
    ]
    scales = 1 / np.sqrt(np.maximum(np.mean([part.variances() for part in parts], axis=0), 0.5))
    for part in parts:
        part.counts.data *= scales.astype(np.float32)[part.counts.indices]
    features = _structured(parts)
    loadings = _components(parts, features)
    if not loadings.shape[1]:
        return np.empty((len(census), 0), np.float32)
    loadings = (loadings * scales[features, None]).astype(np.float32)

    def project(piece: sparse.csr_array, cells: Array) -> Array:
        own = columns(piece, genes[features])
        return _pearson(own, census.depth[cells], rates[features]) @ loadings

    states = np.concatenate(census.over(project))
    roots = np.sqrt(census.depth, dtype=np.float32)
    states -= roots[:, None] * (roots[sample] @ states[sample] / census.depth[sample].sum()).astype(
        np.float32
    )
    return states


def _pearson(counts: sparse.csr_array, depth: Array, rates: Array) -> sparse.csr_array:
    """Divide counts by the root of their expected value, in place, and clip the residuals."""
    roots = np.repeat(np.sqrt(depth, dtype=np.float32), np.diff(counts.indptr))
    roots *= np.sqrt(rates, dtype=np.float32)[counts.indices]
    counts.data /= roots
    roots += _CLIP
    np.minimum(counts.data, roots, out=counts.data)
    return counts


def _structured(halves: list[_Residuals]) -> Array:
    """The genes that follow, in one half of the cells, the components of the other half."""
    fitted = parallel_map(_leading_loadings, halves)
    tests = parallel_map(lambda pair: _follows(*pair), zip(halves, fitted[::-1], strict=True))
    z = np.hstack(tests)
    genes, count = z.shape
    alpha = _FALSE_FEATURES / genes
    strength = np.maximum(
        np.square(z).max(axis=1) / ndtri(alpha / count / 4) ** 2,
        np.square(z).sum(axis=1) / chdtri(count, alpha / 2),
    )
    best = np.argsort(-strength, kind="stable")[:_MAX_FEATURES]
    return np.sort(best[strength[best] > 1])


def _leading_loadings(residuals: _Residuals) -> Array:
    genes = residuals.counts.shape[1]
    count = min(_COMPONENTS, genes, residuals.freedom)
    loadings = np.random.default_rng(0).standard_normal((genes, count), np.float32)
    for _ in range(_ITERATIONS):
        loadings = np.linalg.qr(residuals.counts.T @ residuals.scores(loadings))[0]
    return loadings


def _follows(residuals: _Residuals, loadings: Array) -> Array:
    """Each gene's z for its correlation with each component, less its own part in the component."""
    scores = residuals.scores(loadings)
    variances, rotation = np.linalg.eigh(scores.T.astype(float) @ scores / residuals.freedom)
    own = residuals.variances()[:, None]
    weights = loadings @ rotation
    covariances = residuals.counts.T @ scores @ rotation / residuals.freedom - own * weights
    rest = variances - 2 * weights * covariances - own * weights**2
    return covariances * np.sqrt(residuals.freedom / np.maximum(np.maximum(own, 0.5) * rest, 1e-6))


def _components(parts: list[_Residuals], features: Array) -> Array:
    """The loadings of the principal components that pass the Marchenko-Pastur edge."""
    if len(features) < _MIN_FEATURES:
        return np.empty((len(features), 0))

    def gram(part: _Residuals) -> Array:
        counts = part.counts[:, features]
        means = (part.basis.T @ counts).toarray()
        total = np.zeros((len(features), len(features)), np.float32)
        for cells in blocks(counts.shape[0], _BLOCK):
            dense = counts[cells].toarray() - part.basis[cells] @ means
            total += dense.T @ dense
        return total

    freedom = sum(part.freedom for part in parts)
    covariance = sum(parallel_map(gram, parts)) / np.float32(freedom)
    count = min(_COMPONENTS + 16, len(features))
    basis = np.random.default_rng(0).standard_normal((len(features), count), np.float32)
    for _ in range(8):
        basis = np.linalg.qr(covariance @ basis)[0]
    variances, rotation = np.linalg.eigh(basis.T @ covariance @ basis)
    edge = _EDGE * (1 + (len(features) / freedom) ** 0.5) ** 2
    return (basis @ rotation)[:, variances > edge][:, -_COMPONENTS:]
