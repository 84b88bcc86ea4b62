"""Results on disk: tables to read, run.json for the record, and a store to reload from."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from io import BytesIO
from typing import Any, cast

import pandas as pd

from coexa._parallel import parallel_map
from coexa.model import CoexaError, Results
from coexa.store.archive import read_archive, write_archive
from coexa.store.files import as_json, atomic, exists
from coexa.store.folder import STORE, Folder
from coexa.store.schema import FORMAT
from coexa.store.tsv import as_tsv

_ARCHIVE, _PRESERVATION = f"{STORE}/results.npz", f"{STORE}/preservation.npz"


def file_names(tables: Iterable[str]) -> list[str]:
    """The files that results with these tables are saved as."""
    return [*(f"{name}.tsv" for name in tables), "run.json", _ARCHIVE]


def table_files(results: Results) -> dict[str, bytes]:
    """Each table as a file, by its path within the folder."""
    tables = {f"{name}.tsv": table for name, table in results.tables.items()}
    return dict(zip(tables, parallel_map(as_tsv, tables.values()), strict=True))


def save(results: Results, folder: Folder, runs_stored: bool = False) -> None:
    """Write the record and the store. The archive comes last, so that it never lacks a run."""
    folder.write("run.json", as_json(_record(results)))
    runs = []
    for run in results.runs:
        # A failure has no file of its own, so that it is tried again. A tree's file has its modules
        # in the order in which they were found, which is not that of the tables.
        inline = not len(run.clustering) or run.clustering.parents is not None
        if not (inline or runs_stored):
            folder.keep(run.key, run.clustering, run.seconds)
        runs.append(run if inline else replace(run, clustering=cast(Any, None)))
    with atomic(folder.path / _ARCHIVE) as file:
        write_archive(file, Results(**{**vars(results), "runs": runs}))
    folder.forget_all_but({run.key for run in results.runs})


def load(folder: Folder) -> Results:
    """What `save` wrote, with any results of `keep_preservation` since."""
    if not exists(folder.path / _ARCHIVE):
        advice = (
            "Give the command that began it again" if exists(folder.store) else "Check the name"
        )
        raise CoexaError(f"{folder.path} holds no finished analysis. {advice}.")
    stored: Results = read_archive(folder.path / _ARCHIVE)
    runs = tuple(
        replace(run, clustering=folder.recall(run.key)[0]) if run.clustering is None else run
        for run in stored.runs
    )
    tables = stored.tables
    if exists(folder.path / _PRESERVATION):
        tables = replace(tables, preservation=read_archive(folder.path / _PRESERVATION))
    return replace(stored, runs=runs, tables=tables)


def keep_preservation(results: Results, folder: Folder, table: pd.DataFrame, dataset: str) -> None:
    """Add a second data set's test to the folder that `results` came from, for its report."""
    tests = [table.assign(dataset=dataset)]
    if (earlier := results.tables.preservation) is not None:
        tests.insert(0, earlier[earlier["dataset"] != dataset])
    content = BytesIO()
    write_archive(content, pd.concat([t for t in tests if len(t)], ignore_index=True))
    folder.add({_PRESERVATION: content.getvalue()}, force=True)


def _record(results: Results) -> dict[str, Any]:
    dataset = results.dataset
    return {
        "format": FORMAT,
        **asdict(results.provenance),
        "recommended": results.recommended,
        "described": results.runs[0].name,
        "genes": {"read": len(dataset.genes), "clustered": dataset.expression.shape[0]},
        "samples": {"read": len(dataset.input_samples), "used": dataset.expression.shape[1]},
        "design": dataset.design.description,
        "recipe": asdict(dataset.recipe),
        "steps": [asdict(note) for note in results.notes],
        "runs": [
            {"run": r.name, "key": r.key, "method": r.method, "parameters": dict(r.parameters)}
            for r in results.runs
        ],
    }
