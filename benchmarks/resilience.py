"""Kill runs at random moments and resume them: ``python -m benchmarks.resilience``."""

import random
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import pandas as pd

from benchmarks.commands import COEXA, coexa


def _tables(folder: Path) -> dict[str, str]:
    tables = {path.name: pd.read_csv(path, sep="\t", dtype=str) for path in folder.glob("*.tsv")}
    return {name: t.drop(columns="seconds", errors="ignore").to_csv() for name, t in tables.items()}


@click.command()
@click.option("--runs", default=20, show_default=True)
def main(runs: int) -> None:
    """Each killed and resumed demo must give exactly the tables of an undisturbed one."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        coexa("demo", "-o", root / "warm-up")
        start = time.perf_counter()
        coexa("demo", "-o", root / "whole")
        duration, moments = time.perf_counter() - start, random.Random(0)
        for number in range(runs):
            folder, moment = root / str(number), moments.uniform(0.2, 1) * duration
            with suppress(subprocess.TimeoutExpired):  # on which the process is sent SIGKILL
                subprocess.run([*COEXA, "demo", "-o", folder], capture_output=True, timeout=moment)
            kept = len(list(folder.glob("store/runs/*.npz")))
            coexa("demo", "-o", folder)
            if _tables(folder) != _tables(root / "whole"):
                raise click.ClickException(f"The run killed after {moment:.2f} s differs.")
            print(
                f"Killed after {moment:.2f} s with {kept} settings stored: identical.", flush=True
            )


if __name__ == "__main__":
    main()
