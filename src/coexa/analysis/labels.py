"""A short name for a module, where its enrichment is strong enough."""

import pandas as pd

MAX_FDR = 0.001
"""An analysis has many modules, and at 5% one in twenty would be named by chance."""
MIN_GENES = 5
MIN_GENES_IN_BEST_TERM = 3
"""Two paralogues can make any small term significant."""
MIN_FOLD = 2
MIN_SHARE = 0.05
MAX_TERM_SIZE = 500
"""A larger term, such as "metabolic process", names a module only if no smaller one does."""


def labels(enrichment: pd.DataFrame) -> pd.Series:
    """The name of each module's best term among those that describe it, by module.

    A term describes a module if it is clearly enriched and holds a fair share of the genes. With
    under `MIN_GENES` of them, it must hold most of the module.
    """
    share = enrichment["overlap"] / enrichment["module_size"]
    expected = enrichment["term_size"] / enrichment["background"]
    enough = enrichment["overlap"] >= share.gt(0.5).map(
        {True: MIN_GENES_IN_BEST_TERM, False: MIN_GENES}
    )
    clear = (enrichment["fdr"] <= MAX_FDR) & (share >= MIN_FOLD * expected)
    terms = enrichment[enough & clear & (share >= MIN_SHARE)]
    terms = terms.assign(broad=terms["term_size"] > MAX_TERM_SIZE)
    best = terms.sort_values(["broad", "p"], kind="stable").drop_duplicates("module")
    return best.set_index("module")["name"]
