"""Findings about the samples. They change nothing, and are made on a spread of the genes."""

import numpy as np

from coexa._arrays import Array
from coexa.model import Design, Expression, Note, Traits, counted, some
from coexa.prepare.covariates import orthonormal, trait_of
from coexa.prepare.order import identical_samples
from coexa.prepare.profiles import centred, unit_length
from coexa.prepare.work import spread

FEW_SAMPLES = 15
_GENES_USED, _MIN_GENES = 2000, 50
_RIDGE = 0.02
"""Without it, samples that were centred together would predict one another exactly."""


def check_samples(expression: Expression, traits: Traits | None, design: Design) -> list[Note]:
    """Gaps, too few samples, copies, outliers and a factor that drives most genes."""
    notes = [_gaps(expression), _few_samples(len(expression.samples)), _wide(*expression.shape)]
    if len(expression.genes) >= _MIN_GENES and len(expression.samples) > 2:
        values, samples = spread(expression.values, _GENES_USED), expression.samples
        filled = np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)
        notes += [
            _duplicates(values, samples),
            _outliers(filled, samples),
            _dominant_factor(filled, samples, traits),
        ]
    return [note for note in notes if note]


def _gaps(expression: Expression) -> Note | None:
    gaps = np.isnan(expression.values)
    if not gaps.any():
        return None
    sparse = sorted(expression.samples[s] for s in np.flatnonzero(gaps.mean(axis=0) > 0.5))
    message = (
        f"The matrix has {counted(gaps.sum(), 'gap')} ({gaps.mean():.1%} of the values). "
        "Correlations use the samples that two genes share; other methods fill a gap from the ten "
        "nearest genes."
    )
    if sparse:
        message += f" Over half of the values are missing in {some(sparse)}."
    return Note("gaps", message, tuple(sparse), warning=bool(sparse))


def _few_samples(count: int) -> Note | None:
    if count >= FEW_SAMPLES:
        return None
    message = f"With {counted(count, 'sample')}, correlation between genes says nothing."
    if count > 2:
        from scipy.special import betaincinv

        chance = betaincinv(0.5, count / 2 - 1, 0.99) ** 0.5
        message = (
            f"There are only {count} samples: one pair of unrelated genes in 100 reaches "
            f"|r| = {chance:.2f} by chance. Treat the modules as leads; {FEW_SAMPLES} samples or "
            "more are advisable."
        )
    return Note("few-samples", message, warning=True)


def _wide(genes: int, samples: int) -> Note | None:
    message = f"There are {genes:,} genes and {samples:,} samples. If the reverse, use --transpose."
    return Note("wide", message, warning=True) if samples > max(200, 5 * genes) else None


def _duplicates(values: Array, samples: tuple[str, ...]) -> Note | None:
    groups = (group for group in identical_samples(values) if len(group) > 1)
    copies = sorted(" = ".join(sorted(samples[sample] for sample in group)) for group in groups)
    if not copies:
        return None
    message = (
        f"Found {counted(len(copies), 'group')} of samples with identical values: {some(copies)}. "
        "They were kept. The recommended modules count each once; other methods and tests do not."
    )
    return Note("duplicate-samples", message, tuple(copies), warning=True)


def _outliers(values: Array, samples: tuple[str, ...]) -> Note | None:
    """Samples that the others predict far worse than is usual here.

    Unlike a mean correlation, this spares a small group that shares a strong response.
    """
    if len(samples) < 5:
        return None
    profiles = unit_length(centred(values.T))
    # Samples are in an order unrelated to their meaning, so any group stands for the whole.
    groups = np.array_split(profiles, -(-len(samples) // min(200, len(values) // 4)))
    unexplained = np.concatenate([_unexplained(group) for group in groups])
    usual = np.median(unexplained)
    unrelated = (1 - unexplained < (1 - usual) / 4) & (usual < 0.85)
    distant = unexplained > max(5 * usual, 0.2)
    # A control's log ratios are unpredictable too, but they hold no more than the usual noise.
    noise = unexplained * values.var(axis=0)
    found = np.flatnonzero((unrelated | distant) & (noise > 1.25 * np.median(noise)))
    if not len(found):
        return None
    names = tuple(sorted(samples[sample] for sample in found))
    message = (
        f"Found {counted(len(names), 'sample')} unlike the rest: {some(names)}. The other samples "
        f"explain {1 - unexplained[found].min():.0%} of the variation there at most, where "
        f"{1 - usual:.0%} is usual. One such sample can create modules by itself; check it, and "
        "remove it if it is faulty."
    )
    return Note("outlier-samples", message, names, warning=True)


def _unexplained(profiles: Array) -> Array:
    """For each unit row, 1 − adjusted R² of its regression on the others."""
    count, genes = profiles.shape
    precision = np.linalg.inv(profiles @ profiles.T + _RIDGE * np.eye(count))
    return np.minimum((1 / np.diag(precision) - _RIDGE) * (genes - 1) / (genes - count), 1)


def _dominant_factor(values: Array, samples: tuple[str, ...], traits: Traits | None) -> Note | None:
    """A first principal component that is large, twice the second and twice that of noise."""
    genes = unit_length(centred(values))
    wide = genes.shape[1] > len(genes)
    strengths, vectors = np.linalg.eigh(genes @ genes.T if wide else genes.T @ genes)
    second, share = strengths[-2:] / len(genes)
    noise = ((len(samples) - 1) ** -0.5 + len(genes) ** -0.5) ** 2
    if share < max(0.2, 2 * second, min(2 * noise, (1 + noise) / 2)):
        return None
    factor = vectors[:, -1] @ genes if wide else vectors[:, -1]
    followed = _followed_traits(factor, samples, traits) if traits else ()
    link = f", and follows {some(followed)}" if followed else ""
    message = (
        f"One dominant factor explains {share:.0%} of the variation among the samples{link}. "
        "Large modules will reflect it; if it is a batch or another nuisance, remove it with "
        "--covariates."
    )
    return Note("dominant-factor", message, followed, warning=True)


def _followed_traits(factor: Array, samples: tuple[str, ...], traits: Traits) -> tuple[str, ...]:
    """The traits that explain over half of the factor (adjusted R²), best first."""
    unexplained = {}
    for name in traits.columns:
        values, known = trait_of(traits, name, samples)
        if known.sum() > 3 and factor[known].std() > 0:
            basis, scores = orthonormal([values[known]]), factor[known]
            freedom = len(scores) - basis.shape[1]
            left = np.sum((scores - basis @ (scores @ basis)) ** 2)
            unexplained[name] = left / freedom / scores.var(ddof=1) if freedom > 1 else 1
    return tuple(
        sorted((n for n in unexplained if unexplained[n] < 0.5), key=unexplained.__getitem__)
    )
