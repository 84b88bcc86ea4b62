"""Whether modules hold in other data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coexa import io
from coexa._parallel import thread_pool
from coexa.api.analysis import load
from coexa.derive import Derived
from coexa.model import Clustering, CoexaError, Integer, Results
from coexa.model.parameters import SEED, THREADS
from coexa.prepare import prepare
from coexa.scoring.preservation import preservation
from coexa.scoring.sets import incidence, sizes

PERMUTATIONS = Integer("permutations", low=10, default=100, help="Random gene sets per module.")


def preserve(
    results: Any,
    expression: Any,
    *,
    run: str | None = None,
    input_scale: str = "auto",
    permutations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """Test each module in a second data set: one row per module, with its Zsummary and verdict.

    Parameters
    ----------
    results
        An `Analysis`, or its folder.
    expression
        The second matrix, in any form that `run` takes. Genes are matched by id.
    run
        Test this run's modules instead of the recommended ones.
    input_scale
        What the second matrix's values are, as in the recipe.
    permutations
        How many random gene sets each module is compared with; 100 by default.
    """
    results = results if isinstance(results, Results) else load(results)
    dataset = results.dataset
    found = (results.runs[0] if run is None else results.run(run)).clustering
    members = incidence(found, dataset.expression.shape[0])
    testable = np.flatnonzero(sizes(members))
    if not len(testable):
        raise CoexaError("There are no modules to test.")
    members = members[testable]
    modules = Clustering(members.shape[1], members.indptr, members.indices)
    # The second data set keeps every usable gene: its own variances must not pick the members.
    recipe = replace(
        dataset.recipe, input_scale=input_scale, min_sd=0, top_genes=None, covariates=()
    )
    with thread_pool(THREADS.check(threads)):
        columns = preservation(
            Derived(dataset.expression, dataset.recipe, dataset.design),
            Derived(prepare(io.read_expression(expression), recipe).expression, recipe),
            modules,
            permutations=PERMUTATIONS.check(permutations),
            seed=SEED.check(seed),
        )
    return pd.DataFrame({"module": np.array(found.names)[testable], **columns})
