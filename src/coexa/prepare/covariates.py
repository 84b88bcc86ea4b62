"""Remove the effect of known traits, such as a batch, by least squares."""

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.model import CoexaError, Note, Traits, some
from coexa.model.errors import unknown
from coexa.prepare.work import Prepared

_MIN_FREEDOM = 2


def without_covariates(work: Prepared, names: tuple[str, ...], traits: Traits | None) -> Prepared:
    """Replace each gene by its residuals from the named traits, plus its mean."""
    if traits is None:
        raise CoexaError(f"Removing {some(names)} needs the samples' traits. Pass --traits.")
    samples = work.expression.samples
    basis = orthonormal([_complete(traits, name, samples) for name in sorted(set(names))])
    if len(samples) - basis.shape[1] < _MIN_FREEDOM:
        raise CoexaError(
            f"Removing {some(names)} would use up {basis.shape[1]:,} of the {len(samples):,} "
            "samples' degrees of freedom, and leave nothing to correlate. Remove fewer traits."
        )
    adjusted = np.empty(work.values.shape)

    def adjust(part: slice) -> Array:
        values = work.values[part]
        means = np.nanmean(values, axis=1, keepdims=True)
        residuals = _residuals(values - means, basis)
        adjusted[part] = residuals + means
        return np.array([np.nansum(residuals**2), np.nansum((values - means) ** 2)])

    left, total = np.sum(parallel_map(adjust, blocks(len(adjusted), 256)), axis=0)
    message = (
        f"Removed the effect of {some(names)} from {len(adjusted):,} genes; it was "
        f"{1 - left / (total or 1):.0%} of their variance."
    )
    return work.changed(adjusted, Note("covariates", message, names))


def trait_of(traits: Traits, name: str, samples: tuple[str, ...]) -> tuple[Array, Array]:
    """A trait's value in each of `samples`, and where it is known."""
    values = traits.columns[name]
    blank = np.nan if values.dtype.kind == "f" else ""
    rows = {sample: row for row, sample in enumerate(traits.samples)}
    values = np.append(values, blank)[[rows.get(sample, -1) for sample in samples]]
    return values, known_values(values)


def known_values(trait: Array) -> Array:
    """Where a trait, numeric or text, is not blank."""
    return ~np.isnan(trait) if trait.dtype.kind == "f" else trait != ""


def orthonormal(traits: list[Array]) -> Array:
    """A basis (samples, rank) for a constant, the numeric traits and the levels of the others."""
    columns = [np.ones((len(traits[0]), 1))]
    for values in traits:
        if values.dtype.kind == "f":
            columns.append(((values - values.mean()) / (values.std() or 1))[:, None])
        else:
            columns.append(values[:, None] == np.unique(values))
    vectors, strengths, _ = np.linalg.svd(np.hstack(columns), full_matrices=False)
    return vectors[:, strengths > 1e-10 * strengths[0]]


def _complete(traits: Traits, name: str, samples: tuple[str, ...]) -> Array:
    if name not in traits.columns:
        raise unknown("trait", name, traits.columns)
    values, known = trait_of(traits, name, samples)
    if not known.all():
        blank = some(sorted(samples[sample] for sample in np.flatnonzero(~known)))
        raise CoexaError(f"The covariate {name!r} is blank for {blank}. Fill it in, or drop them.")
    return values


def _residuals(values: Array, basis: Array) -> Array:
    """A gene with gaps is fitted on the samples that it has."""
    gaps = np.isnan(values)
    coefficients = np.where(gaps, 0, values) @ basis
    identity = np.eye(basis.shape[1])
    for gene in np.flatnonzero(gaps.any(axis=1)):
        absent = basis[gaps[gene]]
        gram = identity - absent.T @ absent
        coefficients[gene] = np.linalg.lstsq(gram, coefficients[gene], rcond=1e-10)[0]
    return values - coefficients @ basis.T
