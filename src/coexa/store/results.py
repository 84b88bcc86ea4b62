"""Results on disk: tables to read, run.json for the record, and a store to reload from."""

from dataclasses import asdict, fields
from typing import Any

from coexa.model import CoexaError, Results, Run, Tables
from coexa.store.archive import FORMAT, read_archive, write_archive
from coexa.store.files import as_json, atomic, write_bytes
from coexa.store.folder import STORE, Folder
from coexa.store.tsv import as_tsv

TABLES = tuple(table.name for table in fields(Tables))
_ARCHIVE = f"{STORE}/results.npz"
FILES = (*(f"{name}.tsv" for name in TABLES), "run.json", _ARCHIVE)


def table_files(results: Results) -> dict[str, bytes]:
    """Each table as a file, by its path within the folder."""
    return {f"{name}.tsv": as_tsv(table) for name, table in results.tables.items()}


def save(results: Results, folder: Folder, runs_stored: bool = False) -> None:
    """Write the record and the store. The archive comes last, so that it never lacks a run."""
    write_bytes(folder.path / "run.json", as_json(_record(results)))
    runs = []
    for run in results.runs:
        entry = {name: value for name, value in vars(run).items() if name != "clustering"}
        if not len(run.clustering):  # with no file of its own, a failure is tried again next time
            entry["clustering"] = run.clustering
        elif not runs_stored:
            folder.keep(run.key, run.clustering, run.seconds)
        runs.append(entry)
    with atomic(folder.path / _ARCHIVE) as file:
        write_archive(file, {**vars(results), "runs": runs})
    folder.forget_all_but({run.key for run in results.runs})


def load(folder: Folder) -> dict[str, Any]:
    """The fields of the `Results` that `save` wrote."""
    if not (folder.path / _ARCHIVE).exists():
        advice = (
            "Give the command that began it again" if folder.store.exists() else "Check the name"
        )
        raise CoexaError(f"{folder.path} holds no finished analysis. {advice}.")
    stored = read_archive(folder.path / _ARCHIVE)
    for entry in stored["runs"]:
        if "clustering" not in entry:
            entry["clustering"] = folder.recall(entry["key"])[0]
    return {**stored, "runs": tuple(Run(**entry) for entry in stored["runs"])}


def _record(results: Results) -> dict[str, Any]:
    dataset = results.dataset
    return {
        "format": FORMAT,
        **results.provenance,
        "genes": {"read": len(dataset.genes), "clustered": dataset.expression.shape[0]},
        "samples": {"read": len(dataset.input_samples), "used": dataset.expression.shape[1]},
        "recipe": asdict(dataset.recipe),
        "steps": [asdict(note) for note in dataset.notes],
        "runs": [
            {"run": r.name, "key": r.key, "method": r.method, "parameters": dict(r.parameters)}
            for r in results.runs
        ],
    }
