"""Which modules follow which traits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from coexa._arrays import Array
from coexa.model import Clustering, Design, Note, Recipe, Traits
from coexa.model.levels import is_numeric
from coexa.prepare.profiles import correlation_vectors
from coexa.scoring.statistics import false_discovery_rates

COLUMNS = ("module", "trait", "statistic", "p", "fdr", "test", "effect", "highest", "samples")

_ROUNDING = 1e-10  # in an eigengene, whose length is 1


class TraitTables(NamedTuple):
    """The tests of some modules, and notes on traits that could not be tested."""

    traits: pd.DataFrame
    contrasts: pd.DataFrame
    by_dataset: pd.DataFrame
    notes: tuple[Note, ...]


def module_traits(
    profiles: Array,
    names: Sequence[str],
    traits: Traits | None,
    design: Design,
    recipe: Recipe,
    chosen: tuple[Array, Clustering] | None = None,
) -> TraitTables:
    """Test each eigengene (modules, samples) against each trait."""
    table = trait_tests(profiles, names, traits).assign(direction="", units="", unit="samples")
    contrasts = ("module", "trait", "level", "reference", "difference", "p", "fdr")
    return TraitTables(table, pd.DataFrame(columns=contrasts), table[:0].assign(dataset=0), ())


def gene_traits(
    values: Array, genes: Sequence[str], traits: Traits | None, design: Design, recipe: Recipe
) -> pd.DataFrame:
    """Each gene's effect and p for each trait, from complete values (genes, samples)."""
    table = trait_tests(values, genes, traits).rename(columns={"module": "gene"})
    return table[["gene", "trait", "effect", "p"]]


def trait_tests(eigengenes: Array, names: Sequence[str], traits: Traits | None) -> pd.DataFrame:
    """Test each eigengene (modules, samples) against each trait, over the samples that have it.

    A numeric trait gives Pearson's r; any other a one-way analysis of variance, with F as the
    statistic. `effect` is r, or the correlation ratio η. The FDR is over one trait's modules.
    """
    columns = traits.columns if traits and len(names) else {}
    tests = {trait: _test(eigengenes, values) for trait, values in columns.items()}
    parts = [
        pd.DataFrame({"module": names, "trait": t, **test}) for t, test in tests.items() if test
    ]
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _test(eigengenes: Array, values: Array) -> dict[str, object]:
    """The columns of one trait's rows; none if it has too few samples or never varies."""
    present = np.isfinite(values) if is_numeric(values) else values != ""
    values = values[present]
    levels, group = np.unique(values, return_inverse=True)
    model_df = 1 if is_numeric(values) else len(levels) - 1
    error_df = len(values) - model_df - 1
    if len(levels) < 2 or error_df < 1:
        return {}
    # A module that only the other samples drive is flat here, but for rounding.
    varies = np.ptp(eigengenes[:, present], axis=1, keepdims=True) > _ROUNDING
    profiles = correlation_vectors(eigengenes[:, present]) * varies
    if is_numeric(values):
        effect, highest = profiles @ correlation_vectors(values[None])[0], ""
    else:
        counts = np.bincount(group)
        means = profiles @ (group[:, None] == np.arange(len(levels))) / counts
        effect, highest = np.sqrt(means**2 @ counts), levels[means.argmax(axis=1)]
    f = effect**2 / model_df / (np.maximum(1 - effect**2, np.finfo(float).eps) / error_df)
    p = fdtrc(model_df, error_df, f)
    return {
        "statistic": effect if is_numeric(values) else f,
        "p": p,
        "fdr": false_discovery_rates(p),
        "test": "correlation" if is_numeric(values) else "anova",
        "effect": np.clip(effect, -1, 1),
        "highest": highest,
        "samples": len(values),
    }
