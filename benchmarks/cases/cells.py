"""Whole runs on single cells, beside Hotspot and cNMF.

The peers run in the Python that COEXA_CELL_PEERS names, or that --install made; see cell_peers.py.
"""

import json
import os
import signal
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import inputs
from benchmarks.case import Case
from benchmarks.commands import CACHE, coexa
from benchmarks.peers import CELL_PYTHON
from coexa.simulation.cells import CellSimulation

ACTIVE = (0.01, 0.01, 0.01, 0.02, 0.05, 0.05, 0.1, 0.2, 0.3, 0.4)
SIMULATED = {
    f"cells-{name}": CellSimulation(
        cells=cells, genes=12_000, depth=depth, active=ACTIVE, burst=0.5
    )
    for name, cells, depth in (("50k", 50_000, 2000), ("150k", 150_000, 2000), ("1m", 10**6, 500))
}
PATIENCE = 180
"""A peer is stopped after so many seconds, which are then a lower bound on its time."""


def cells_file(name):
    if name not in SIMULATED:
        return inputs.DATA / "single_cell" / f"{name}.h5ad"
    if not (path := CACHE / f"{name}.h5ad").exists():
        CACHE.mkdir(exist_ok=True)
        with ProcessPoolExecutor(1) as elsewhere:  # a process's peak memory is inherited
            elsewhere.submit(SIMULATED[name].write_h5ad, path.with_suffix(".part")).result()
        path.with_suffix(".part").rename(path)
    return path


def quality(name, modules):
    """The number of modules, and the mean best Jaccard index of the planted programmes."""
    if name not in SIMULATED or not modules:
        return {"modules": len(modules)}
    planted = [{f"G{gene}" for gene in genes} for genes in SIMULATED[name].programmes]
    best = [max(len(p & set(m)) / len(p | set(m)) for m in modules) for p in planted]
    return {"modules": len(modules), "jaccard": np.mean(best), "worst jaccard": min(best)}


def whole_run(name):
    def ours(clock):
        path = cells_file(name)
        with tempfile.TemporaryDirectory() as folder:
            with clock:
                coexa("run", path, "-o", folder)
            table = pd.read_csv(Path(folder, "modules.tsv"), sep="\t")
        return quality(name, table.groupby("module")["gene"].agg(list).tolist())

    return ours


def peer(program, name):
    def theirs(clock):
        script = Path(__file__).parent.with_name("cell_peers.py")
        with tempfile.TemporaryDirectory() as folder:
            answer = Path(folder, "answer.json")
            command = [CELL_PYTHON, script, program, cells_file(name), answer]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, process_group=0) as process:
                try:
                    process.wait(PATIENCE + 20)  # its imports take under 20 s
                except subprocess.TimeoutExpired:
                    clock.seconds = PATIENCE
                    return {"finished": 0}
                finally:
                    if process.poll() is None:
                        os.killpg(process.pid, signal.SIGKILL)
            result = json.loads(answer.read_text())
        clock.seconds = result["seconds"]
        return {"finished": 1, **quality(name, result["modules"])}

    return theirs


def _against_peers(name, data, task, target):
    peers = {"Hotspot": peer("hotspot", data), "cNMF": peer("cnmf", data)}
    task = f"`coexa run`, {task}"
    return Case(name=name, task=task, ours=whole_run(data), peers=peers, target=target)


CASES = [
    _against_peers("cells-pbmc3k", "pbmc3k", "pbmc3k's 2,638 cells", 3),
    _against_peers("cells-50k", "cells-50k", "50,000 simulated cells × 12,000 genes", 10),
    *(
        Case(name=name, task=f"`coexa run`, {task} × 12,000 genes", ours=whole_run(name))
        for name, task in (("cells-150k", "150,000 simulated cells"), ("cells-1m", "a million"))
    ),
]
