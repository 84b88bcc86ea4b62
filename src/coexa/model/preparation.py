"""What was fitted on one matrix, so that new samples can be treated alike."""

from dataclasses import dataclass, field

import numpy as np

from coexa._arrays import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Transform:
    """How values reach a log scale.

    Attributes
    ----------
    scale
        What the input was: "counts", "linear" or "log". Logs are left as they are.
    undetected
        The value that stands for a gap: 0 in proteomics tables, or the last cycle of a qPCR.
    reference_genes, reference
        The profile that size factors are ratios to: each gene's mean natural log. It is empty if
        the samples are not normalised.
    shallow
        Whether counts are too low for a median of ratios, so that a weighted total serves.
    bend
        For counts, the mean at which biological variation overtakes counting noise.
    offset, floor
        For linear values, what is added before the log, and the detection limit if there is one.
    """

    scale: str = "log"
    undetected: float | None = None
    reference_genes: tuple[str, ...] = ()
    reference: Array = field(default_factory=lambda: np.empty(0))
    shallow: bool = False
    bend: float = 0.0
    offset: float = 0.0
    floor: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Absence:
    """Groups of genes that some conditions lack, and the log value that their gaps there take."""

    groups: tuple[tuple[str, ...], ...]
    limit: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Covariate:
    """A trait whose effect is removed, and how its values become columns of a design matrix.

    Attributes
    ----------
    levels
        The groups, with one indicator column each. A numeric trait has none, and one column.
    means
        Each column's mean in the fitted samples, which is subtracted.
    """

    name: str
    levels: tuple[str, ...]
    means: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Preparation:
    """The steps from a matrix as read to the prepared matrix, with all that they estimated.

    Attributes
    ----------
    genes
        The genes that were kept. Each array but `depths` has one row for each.
    transform
        The way to a log scale.
    mean_counts, mean_logs, depths
        For counts: each gene's normalised mean; what shallow samples are shrunk towards, if depth
        was very uneven; and each fitted sample's total.
    absence
        The genes whose gaps are values below the detection limit, if any.
    covariates, effects
        The traits that were removed, and each gene's coefficients for a constant and their
        columns; None without covariates.
    means, deviations
        Each gene's mean and standard deviation in the prepared matrix, leaving out gaps.
    """

    genes: tuple[str, ...]
    transform: Transform
    mean_counts: Array | None = None
    mean_logs: Array | None = None
    depths: Array | None = None
    absence: Absence | None = None
    covariates: tuple[Covariate, ...] = ()
    effects: Array | None = None
    means: Array
    deviations: Array

    @property
    def scale(self) -> str:
        """What the input was found, or said, to be."""
        return self.transform.scale


@dataclass(frozen=True, eq=False, kw_only=True)
class Loadings:
    """Eigengenes as weighted sums of standardised genes.

    Attributes
    ----------
    modules
        The modules' names.
    offsets, genes, weights
        Module ``m`` has the prepared genes and the weights at ``offsets[m]:offsets[m + 1]``.
    means, deviations
        What standardises each prepared gene, once its gaps are filled.
    """

    modules: tuple[str, ...]
    offsets: Array
    genes: Array
    weights: Array
    means: Array
    deviations: Array
