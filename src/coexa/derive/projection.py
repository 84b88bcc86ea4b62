"""The modules' scores in new samples."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from coexa._arrays import Array, owners_of
from coexa.derive.impute import impute
from coexa.model import CoexaError, Expression, Loadings, Note, counted, some

MIN_SHARE = 0.4
"""New samples need this share of the modules' genes, and of those that normalisation rests on."""

MIN_SHARE_OF_MODULE = 0.2


def module_scores(
    loadings: Loadings, fitted: Expression, prepared: Array, listed: Array
) -> tuple[Array, list[Note]]:
    """Scores (modules, samples) on the scale of the eigengenes.

    `prepared` has the new samples' values of the `fitted` genes, of which the mask `listed` are in
    their file. Gaps are filled as the fitted samples' were. A score is the least-squares fit to the
    module's listed genes, so those that are missing do not pull it towards zero.
    """
    measured = np.asarray(~np.isnan(fitted.values).all(axis=1))
    members = np.unique(loadings.genes[measured[loadings.genes]])
    notes = missing_genes([fitted.genes[g] for g in members], listed[members], "the modules' genes")
    usable = listed & measured
    standardised = np.zeros(prepared.shape)
    standardised[usable] = impute(fitted.values[usable], prepared[usable])
    standardised[usable] -= loadings.means[usable, None]
    standardised /= np.where(loadings.deviations > 0, loadings.deviations, np.inf)[:, None]

    def totals(terms: Array) -> Array:
        return np.bincount(owners_of(loadings.offsets), terms, len(loadings.modules))

    # A gene that this data set never had was at its mean in the eigengenes too.
    squares = loadings.weights**2 * measured[loadings.genes]
    with np.errstate(invalid="ignore"):
        shares = totals(squares * listed[loadings.genes]) / totals(squares)
    shares[totals(squares) == 0] = 1
    scarce = shares < MIN_SHARE_OF_MODULE
    shape = len(loadings.modules), len(prepared)
    weights = sparse.csr_array((loadings.weights, loadings.genes, loadings.offsets), shape)
    if names := tuple(np.array(loadings.modules, object)[scarce]):
        message = f"Left {counted(len(names), 'module')} blank, with too few genes: {some(names)}."
        notes.append(Note("unscored-modules", message, names, warning=True))
    return weights @ standardised / np.where(scarce, np.nan, shares)[:, None], notes


def missing_genes(genes: Sequence[str], listed: Array, what: str) -> list[Note]:
    """Count the genes that the new samples lack, and refuse if too few are left."""
    missing = tuple(gene for gene, found in zip(genes, listed, strict=True) if not found)
    if len(genes) - len(missing) < MIN_SHARE * len(genes):
        raise CoexaError(
            f"The new samples have only {len(genes) - len(missing):,} of {what} ({len(genes):,}), "
            f"and need {MIN_SHARE:.0%}. They lack {some(missing, 3)}. Give all their genes, "
            "under the ids that the analysis had."
        )
    message = f"The new samples lack {len(missing):,} of {what} ({len(genes):,}): {some(missing)}."
    return (
        [Note("missing-genes", message, missing, len(missing) > len(genes) / 10)] if missing else []
    )
