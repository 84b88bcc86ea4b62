"""Whole commands, from the files to the report."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import inputs, units
from benchmarks.case import Case
from benchmarks.commands import YEAST_SETS, coexa, gene_sets, matrix_file
from coexa import Progress, run
from coexa._parallel import parallel_map, thread_pool


def whole_run(data, *options):
    def ours(clock):
        matrix = matrix_file(data)
        with tempfile.TemporaryDirectory() as folder:
            with clock:
                coexa("run", matrix, *options, "-o", folder)
            board = pd.read_csv(Path(folder, "leaderboard.tsv"), sep="\t")
        ran = board[board["status"] != "skipped"]
        return {"settings": len(ran), "complete": (ran["status"] == "complete").sum()}

    return ours


class _Stages(Progress):
    def __init__(self):
        self.began = {}

    def stage(self, description, steps=None):
        self.began[description] = time.perf_counter()


def sweep_alone(threads):
    def contender(clock):
        stages, sets = _Stages(), inputs.DATA / YEAST_SETS[1]
        matrix = matrix_file("eisen1998")
        run(matrix, gene_sets=sets, preset="jay2012", threads=threads, progress=stages)
        clock.seconds = stages.began["Scoring"] - stages.began["Clustering"]

    return contender


def products(threads):
    def contender(clock):
        matrix = np.ones((2000, 2000), np.float32)
        with thread_pool(threads), clock:
            parallel_map(lambda _: (matrix @ matrix).size, range(8))

    return contender


def _two_threads(name, task, contender):
    peers = {"one thread": contender(1)}
    return Case(
        name=name, task=f"{task}, on two threads", ours=contender(2), peers=peers, target=1.6
    )


YEAST = gene_sets(*YEAST_SETS)
ON_EISEN = ("eisen1998", *YEAST, "--preset", "jay2012")
ONE_CALL = {"one WGCNA call": units.wgcna_call()}

CASES = [
    Case(
        name="quick",
        task="`coexa run`, gasch2001 with GO and KEGG",
        ours=whole_run("gasch2001", *YEAST),
        peers=ONE_CALL,
        target=1,
    ),
    _two_threads("product-threads", "Plain matrix products", products),
    _two_threads("sweep-threads", "The sweep alone of `jay2012`, Eisen", sweep_alone),
    _two_threads(
        "threads",
        "`coexa run --preset jay2012`, Eisen",
        lambda threads: whole_run(*ON_EISEN, "--threads", threads),
    ),
]
