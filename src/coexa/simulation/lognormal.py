"""The hierarchical log-normal model of Thalamuthu et al. 2006, and its perturbations."""

from dataclasses import dataclass

import numpy as np

from coexa._arrays import Array
from coexa.model import Clustering, Expression, Integer, Real

CLUSTERS, SAMPLES = 15, 50
_PERIODS, _SHORTEST_PERIOD = 4, 3
_MEAN, _PERIOD_SD, _SAMPLE_SD, _GENE_SD = 6, 1, 1, 0.1

PARAMETERS = (
    Real("scattered", low=0, high=100, default=0.0, help="Scattered genes per clustered gene."),
    Real("sd", low=0, default=0.0, help="SD of the noise added to every log value."),
    Integer("seed", low=0, default=0, help="The replicate."),
)


@dataclass(frozen=True, eq=False)
class Simulation:
    """Log expression values, and the clusters that made them."""

    expression: Expression
    truth: Clustering


def simulate(scattered: float = 0, sd: float = 0, seed: int = 0) -> Simulation:
    """Draw 15 clusters over 50 samples.

    Parameters
    ----------
    scattered
        How many genes in no cluster to add, per clustered gene: 2 is the paper's 200%.
    sd
        The standard deviation of the noise that is added to every log value.
    seed
        The replicate. All settings of one replicate share their clustered genes.

    Examples
    --------
    >>> data = coexa.simulate(scattered=1, sd=0.2)
    >>> len(data.truth), data.truth.n_assigned / data.truth.n_genes
    (15, 0.5)
    """
    scattered, sd, seed = (
        p.check(v) for p, v in zip(PARAMETERS, (scattered, sd, seed), strict=True)
    )
    base, noise, scatter, naming = np.random.default_rng(seed).spawn(4)
    clusters = [_cluster(base) for _ in range(CLUSTERS)]
    values = np.vstack(clusters)
    values += noise.normal(0, sd, values.shape)
    donors = scatter.integers(len(values), size=(round(scattered * len(values)), SAMPLES))
    values = np.vstack([values, np.take_along_axis(values, donors, axis=0)])
    labels = np.repeat([*range(CLUSTERS), -1], [*map(len, clusters), len(donors)])
    shuffled = naming.permutation(len(values))  # so that neither names nor order tell the truth
    genes = tuple(f"G{gene + 1}" for gene in range(len(values)))
    samples = tuple(f"S{sample + 1}" for sample in range(SAMPLES))
    truth = Clustering.from_labels(labels[shuffled], genes=genes).by_size()
    return Simulation(Expression(values[shuffled], genes, samples), truth)


def _cluster(rng: np.random.Generator) -> Array:
    size = 0
    while not size:
        size = 4 * rng.poisson(10)
    levels = np.repeat(rng.normal(_MEAN, _PERIOD_SD, _PERIODS), _period_lengths(rng))
    return rng.normal(rng.normal(levels, _SAMPLE_SD), _GENE_SD, (size, SAMPLES))


def _period_lengths(rng: np.random.Generator) -> Array:
    """Draw uniformly among all valid lengths, by cutting what the shortest periods leave over."""
    spare = SAMPLES - _PERIODS * (_SHORTEST_PERIOD - 1)
    cuts = np.sort(rng.choice(np.arange(1, spare), _PERIODS - 1, replace=False))
    return np.diff(cuts, prepend=0, append=spare) + _SHORTEST_PERIOD - 1
