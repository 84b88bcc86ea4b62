"""From the matrix as it was read to the matrix that methods see."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from coexa.derive.order import canonical
from coexa.model import CoexaError, Expression, Note, Recipe, Traits


@dataclass(frozen=True, eq=False)
class Prepared:
    """A matrix ready for clustering.

    Attributes
    ----------
    expression
        The kept genes and samples in canonical order, on a log-like scale, finite or NaN. No gene
        is constant. Its notes list every change, those of reading included.
    dropped
        Each gene that was left out, and why in a few words.
    """

    expression: Expression
    dropped: Mapping[str, str]


def prepare(expression: Expression, recipe: Recipe, traits: Traits | None = None) -> Prepared:
    """Clean, transform and filter a matrix as the recipe says."""
    expression = canonical(expression)
    values = expression.values
    usable = np.isnan(values).mean(axis=1) <= recipe.max_missing
    if values.shape[1] > 1:
        usable &= np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    if not usable.any():
        raise CoexaError("No gene is left to cluster.")
    dropped = {expression.genes[gene]: "constant or blank" for gene in np.flatnonzero(~usable)}
    if dropped:
        message = f"Dropped {len(dropped):,} constant or blank genes."
        expression = expression.noting(Note("constant-genes", message, tuple(dropped)))
    return Prepared(expression.take(usable), dropped)
