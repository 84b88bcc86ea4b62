"""Treat new samples as the fitted ones were treated."""

import numpy as np

from coexa._arrays import Array
from coexa.model import Expression, Traits
from coexa.model.preparation import Preparation
from coexa.model.results import positions_of
from coexa.prepare.counts import size_factors
from coexa.prepare.covariates import design_matrix
from coexa.prepare.scale import transformed


def apply(preparation: Preparation, expression: Expression, traits: Traits | None = None) -> Array:
    """The prepared values of new samples: (the preparation's genes, samples).

    A gene that the matrix lacks is all gaps. No sample's values depend on another's.
    """
    transform = preparation.transform
    factors = size_factors(_rows(expression, transform.reference_genes), transform.reference)
    values = transformed(_rows(expression, preparation.genes), factors, transform)
    if preparation.effects is None:
        return values
    columns = design_matrix(preparation.covariates, traits, expression.samples)
    return values - preparation.effects @ columns.T


def _rows(expression: Expression, genes: tuple[str, ...]) -> Array:
    rows = positions_of(genes, expression.genes)
    values = expression.values[rows]
    values[(rows < 0)[:, None] | np.isinf(values)] = np.nan
    return values
