"""Each kind of input gives the same tables however the work is done."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import coexa
from benchmarks.designs import PLANTED, grid, named
from coexa.simulation.cells import CellSimulation
from coexa.sweep.progress import Progress
from tests.support import assert_same_tables

METHODS = {"ward": {"k": 4}, "kmeans": {"k": 5, "starts": 2}}


def table(values, prefix="S"):
    genes, samples = map(np.arange, values.shape)
    return pd.DataFrame(values.round(2), named("G", genes), named(prefix, samples))


def designed(name, with_sheet=True):
    experiment = PLANTED[name](np.random.default_rng(0))[0]
    matrix = table(experiment.values[250:550])
    return matrix, pd.DataFrame(experiment.sheet, matrix.columns) if with_sheet else None


def responses():
    rng, time = np.random.default_rng(0), grid(4, 3)[0]
    logs = np.repeat(rng.normal(size=(6, 4)) * [[1], [1], [0], [0], [0], [0]], 50, axis=0)[:, time]
    matrix = table(rng.poisson(200 * np.exp(logs) * rng.uniform(0.5, 2, 12)))
    return matrix, pd.DataFrame({"day": time}, matrix.columns)


def data_sets():
    matrix, sheet = designed("18 pairs")
    other = designed("22 conditions × 3")[0].iloc[20:, :30].add_prefix("other ")
    return {"pairs": matrix, "other": other}, sheet


def cells():
    return CellSimulation(cells=900, genes=400, active=(0.1, 0.3), donors=3).to_anndata(), None


INPUTS = {
    "a replicated series": lambda: designed("2 strains × 8 times × 3 among flat genes"),
    "batches without a sheet": lambda: designed("14 conditions in 3 batches", with_sheet=False),
    "responses": responses,
    "several data sets": data_sets,
    "cells": cells,
}
each_kind = pytest.mark.parametrize("kind", INPUTS)


def analysed(kind, change=lambda given: given, **options):
    matrix, sheet = map(change, INPUTS[kind]())
    return coexa.run(matrix, traits=sheet, methods=METHODS, **options)


@cache
def expected(kind):
    results = analysed(kind, threads=1)
    assert len(results.summary)
    return results


def shuffled(given):
    if isinstance(given, dict):
        return {name: shuffled(matrix) for name, matrix in given.items()}
    if given is None:
        return None
    rows, columns = map(np.random.default_rng(1).permutation, given.shape)
    return given.iloc[rows, columns] if hasattr(given, "iloc") else given[rows][:, columns].copy()


def in_one_order(table):
    table = table.drop(columns="seconds", errors="ignore").sort_index(axis=1)
    keys = [name for name in ("module", "gene", "trait", "level", "dataset") if name in table]
    return table.sort_values(keys, kind="stable", ignore_index=True)


@each_kind
def test_on_four_threads(kind):
    assert_same_tables(analysed(kind, threads=4), expected(kind))


@each_kind
def test_with_shuffled_rows_and_columns(kind):
    for name, table in analysed(kind, shuffled).tables.items():
        pair = in_one_order(table), in_one_order(expected(kind).tables[name])
        pd.testing.assert_frame_equal(*pair, check_exact=True, obj=name)


@each_kind
def test_on_dask_workers(kind, cluster):
    assert_same_tables(analysed(kind, scheduler=cluster.scheduler_address), expected(kind))


@each_kind
def test_when_interrupted_and_resumed(kind, tmp_path):
    class Interrupting(Progress):
        def finished(self, label, reused=False):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analysed(kind, output=tmp_path, threads=1, progress=Interrupting())
    assert_same_tables(analysed(kind, output=tmp_path), expected(kind))
