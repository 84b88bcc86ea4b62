"""Whole commands beside the first release, which is installed from this repository's history."""

import compileall
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import inputs
from benchmarks.case import Case, Clock
from benchmarks.commands import CACHE, COEXA, YEAST_SETS, gene_sets, gene_sets_of, matrix_file

RELEASE = "79e421c"


def released():
    """The release's command, on the same libraries as ours."""
    home = CACHE / RELEASE
    if not home.exists():
        home.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=CACHE.parents[1])
        subprocess.run(["tar", "-x", "-C", home], input=archive, check=True)
    compileall.compile_dir(home, quiet=1)
    return os.environ | {"PYTHONPATH": str(home / "src")}


def current():
    compileall.compile_dir(CACHE.parents[1] / "src", quiet=1)
    return dict(os.environ)


def run(variables, data, options, clock):
    """Time one run, and return the quality of its answer."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*map(str, [*COEXA, "run", matrix_file(data), *options, "-o", folder])]
        with clock:
            subprocess.run(command, env=variables, check=True, capture_output=True)
        board = pd.read_csv(Path(folder, "leaderboard.tsv"), sep="\t", index_col=0)
    quality = {"settings": (board["status"] == "complete").sum()}
    recovery = board.at["stable", "recovery"]
    return quality | ({"recovery": round(recovery, 1)} if recovery > 0 else {})


def whole_run(environment, data, options, is_peer=False):
    def contender(clock):
        if is_peer:  # a slow peer is called only once, and must not compile on the clock
            run(environment(), data, [*options(), "--top-genes", 600], Clock())
        return run(environment(), data, options(), clock)

    return contender


def first_run_extra(environment):
    def contender(clock):
        with tempfile.TemporaryDirectory() as folder:
            variables, second = environment() | {"NUMBA_CACHE_DIR": folder}, Clock()
            quality = run(variables, "gasch2001", yeast(), clock)
            run(variables, "gasch2001", yeast(), second)
        clock.seconds -= second.seconds
        return quality

    return contender


def beside_release(name, task, data, options, target):
    peers = {"release 0.1": whole_run(released, data, options, is_peer=True)}
    ours = whole_run(current, data, options)
    return Case(name=name, task=task, ours=ours, peers=peers, target=target)


def yeast():
    return gene_sets(*YEAST_SETS)


def ecoli():
    return gene_sets("ecoli/regulons.gmt.gz")


def pickrell():
    return [*gene_sets("human/go.gmt.gz"), "--traits", inputs.DATA / "human/pickrell_samples.tsv"]


CASES = [
    beside_release("gasch2001", "Default run, gasch2001, GO and KEGG", "gasch2001", yeast, 1.7),
    Case(
        name="no-sets",
        task="Default run, gasch2001, no gene sets",
        ours=whole_run(current, "gasch2001", list),
        peers={"with gene sets": whole_run(current, "gasch2001", yeast, is_peer=True)},
        target=round(1 / 1.3, 2),
    ),
    Case(
        name="cold",
        task="What the first run takes beyond the second, gasch2001",
        ours=first_run_extra(current),
        peers={"release 0.1": first_run_extra(released)},
    ),
    beside_release("ecoli", "Default run, E. coli, regulons", "ecoli", ecoli, 1.7),
    beside_release("pickrell", "Default run, Pickrell, GO and traits", "pickrell", pickrell, 1.7),
    beside_release(
        "jay2012",
        "`--preset jay2012`, gasch2001",
        "gasch2001",
        lambda: [*yeast(), "--preset", "jay2012"],
        2,
    ),
    *(
        beside_release(name, f"Default run, {task}", name, lambda: gene_sets_of("60000x200"), 3)
        for name, task in (
            ("60000x200", "60,000 × 200"),
            ("60000x200-gaps", "60,000 × 200 with 5% gaps"),
        )
    ),
]
