"""Time every method and command on small, real and large inputs: ``python -m benchmarks.wide``."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import click

import coexa
from benchmarks import inputs, page
from benchmarks.commands import COEXA, gene_sets, matrix_file
from benchmarks.measure import environment_for
from coexa.sweep.memory import format_size

SMALL, REAL, LARGE = "500x50", "eisen1998", ("6000x50", "60000x50", "6000x500")
METHOD_SECONDS, COMMAND_SECONDS, MEMORY = 45, 400, "8GB"

_LIBRARY = f"""
import sys, time, coexa
from benchmarks import inputs
method, matrix = sys.argv[1], inputs.expression(sys.argv[2])
coexa.cluster(inputs.expression("{SMALL}"), method)  # loads the libraries and the kernels
start = time.perf_counter()
try:
    status = coexa.cluster(matrix, method, memory="{MEMORY}").status
except coexa.CoexaError:
    status = "refused"
print(time.perf_counter() - start, status)
"""


def _timed(command: Sequence[object], cache: str, limit: int) -> tuple[float, int, str | None]:
    """Seconds, peak bytes, and what it printed, or None if it ran out of time."""
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*map(str, command)], env=environment_for(cache), **pipes) as process:
        (timer := threading.Timer(limit, process.kill)).start()
        printed = process.stdout.read()
        timer.cancel()
        _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - start
    if status and elapsed < limit:
        raise click.ClickException(f"This failed: {command}")
    return elapsed, 1024 * usage.ru_maxrss, None if status else printed


def _command(arguments: Sequence[object], cache: str, memory: bool = False) -> str:
    elapsed, peak, printed = _timed([*COEXA, *arguments], cache, COMMAND_SECONDS)
    if printed is None:
        return f"over {COMMAND_SECONDS} s"
    return page.seconds(elapsed) + f", {format_size(peak)}" * memory


def _library(method: str, data: str, cache: str) -> str:
    _, peak, printed = _timed([sys.executable, "-c", _LIBRARY, method, data], cache, METHOD_SECONDS)
    if printed is None:
        return f"over {METHOD_SECONDS} s"
    elapsed, status = printed.strip().split(" ", 1)
    if status == "refused":
        return status
    remarks = [format_size(peak)] * (data in LARGE[1:]) + [status] * (status != "complete")
    return ", ".join([page.seconds(float(elapsed)), *remarks])


def _method_row(method: str, folder: str) -> list[str]:
    output = ["-o", Path(folder, "modules.tsv"), "--force"]
    clusters = [["cluster", method, matrix_file(data), *output] for data in (SMALL, SMALL, REAL)]
    return [
        f"`{method}`",
        *(_command(arguments, folder) for arguments in clusters),
        *(_library(method, data, folder) for data in (SMALL, REAL, *LARGE)),
    ]


def _commands(out: Path) -> dict[str, list[object]]:
    real, sets = matrix_file(REAL), gene_sets("yeast/go.gmt.gz")
    listed = {"--help": ["--help"], "methods": ["methods"], "demo": ["demo", "-o", out / "demo"]}
    for data in (SMALL, "60000x200", "20000x1000"):
        listed[f"run, {data.replace('x', ' × ')}"] = ["run", matrix_file(data), "-o", out / data]
    listed |= {
        "run, Eisen with GO": ["run", real, *sets, "-o", out / "run"],
        "run --preset full, Eisen": ["run", real, *sets, "--preset", "full", "-o", out / "full"],
        "score": ["score", out / "run/modules.tsv", "--expression", real, *sets, "-o", out / "s"],
        "compare": ["compare", out / "run/genes.tsv", out / "s/genes.tsv"],
        "preserve, in Spellman": [
            "preserve",
            out / "run",
            inputs.DATA / inputs.FILES["spellman1998"],
        ],
        "simulate": ["simulate", "-o", out / "simulated"],
    }
    for kind in ("gmt", "xlsx", "cytoscape", "h5ad", "treeview", "figures"):
        listed[f"export --format {kind}"] = ["export", out / "run", "--format", kind]
    return listed


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Write the rows of these methods, and of "commands", into the docs; by default all."""
    for name in names or (*coexa.method_names(), "commands"):
        with tempfile.TemporaryDirectory() as folder:
            if name != "commands":
                _report("methods", _method_row(name, folder))
                continue
            for title, arguments in _commands(Path(folder)).items():
                _report("commands", [f"`{title}`", _command(arguments, folder, memory=True)])


def _report(table: str, cells: list[str]) -> None:
    print(page.row(cells), flush=True)
    page.record(table, cells)


if __name__ == "__main__":
    main()
