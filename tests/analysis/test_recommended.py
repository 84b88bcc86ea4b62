"""Which kind of evidence a run gives."""

import numpy as np
import pandas as pd
import pytest

import coexa


def two_groups(replicates, within=0):
    """60 genes up, 40 down and 300 flat; the last 50 also vary together `within` the groups."""
    rng = np.random.default_rng(0)
    treated = np.arange(2 * replicates) >= replicates
    values = rng.normal(8, 0.3, (400, len(treated)))
    values[:100] += np.outer(np.repeat([2, -2], [60, 40]), treated)
    values[-50:] += within * rng.normal(size=len(treated))
    table = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    sheet = pd.DataFrame(
        {"sample": table.columns, "treatment": np.where(treated, "drug", "control")}
    )
    return coexa.run(table, traits=sheet, methods={"ward": {"k": 3}})


@pytest.mark.parametrize("replicates", [3, 12])
def test_genes_that_only_respond_give_patterns(replicates):
    results = two_groups(replicates)
    assert results.is_recommended
    assert results.summary["size"].tolist() == pytest.approx([60, 40], abs=2)
    assert set(results.summary["evidence"]) == {"response"}
    assert "stable" in results.leaderboard["run"].tolist()


def test_large_groups_can_show_co_expression():
    results = two_groups(20, within=0.5)
    assert set(results.summary["evidence"]) == {"co-expression"}
    assert "patterns" in results.leaderboard["run"].tolist()
