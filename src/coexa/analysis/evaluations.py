"""Tables across all runs: how methods differ from each other, and how well they predict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coexa.model import Dataset, Run, Status
from coexa.scoring.agreement import variation_matrix
from coexa.scoring.prediction import Predictor

PREDICTION_TABLES = ("accuracy", "categories", "predictions")
_CATEGORIES_PER_MODULE = 5


def _complete_by_method(runs: Sequence[Run]) -> dict[str, list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        if run.clustering.status is Status.COMPLETE:
            groups.setdefault(run.method, []).append(run)
    return groups


def variation_table(runs: Sequence[Run]) -> pd.DataFrame:
    """The least and greatest variation of information between two methods' settings."""
    complete = [run for group in _complete_by_method(runs).values() for run in group]
    distances = variation_matrix([run.clustering.labels for run in complete])
    methods = np.array([run.method for run in complete], object)
    first, second = np.nonzero(~np.eye(len(complete), dtype=bool))
    pairs = {"method": methods[first], "other": methods[second], "vi": distances[first, second]}
    by_pair = pd.DataFrame(pairs).groupby(["method", "other"], sort=False, as_index=False)
    return by_pair.agg(least=("vi", "min"), greatest=("vi", "max"))


def prediction_tables(
    dataset: Dataset, runs: Sequence[Run], ranking: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Each method's pooled accuracy, and its best setting's categories and predictions."""
    groups = _complete_by_method(runs)
    if not groups or not any(map(len, dataset.gene_sets)):
        return {}
    predictor = Predictor(dataset.gene_sets, dataset.expression.shape[0])
    best = {run.name: run.clustering for run in runs if run.name in set(ranking["best_run"])}
    most = {"per_module": _CATEGORIES_PER_MODULE}
    pooled = {m: predictor.accuracy(run.clustering for run in group) for m, group in groups.items()}
    return {
        "accuracy": _stacked(pooled, "method"),
        "categories": _stacked(
            {n: predictor.categories(c, **most) for n, c in best.items()}, "run"
        ),
        "predictions": _stacked(
            {n: predictor.predictions(c, **most) for n, c in best.items()}, "run"
        ),
    }


def _stacked(tables: dict[str, pd.DataFrame], name: str) -> pd.DataFrame:
    filled = {key: table for key, table in tables.items() if len(table)} or tables
    return pd.concat(filled, names=[name]).reset_index(0).reset_index(drop=True)
