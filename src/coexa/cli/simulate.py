"""coexa simulate."""

from pathlib import Path
from typing import Any

import click

import coexa
from coexa.cli import _options as shared
from coexa.simulation.lognormal import PARAMETERS


@click.command("simulate")
@shared.output("DIR")
@shared.declared(PARAMETERS)
def command(output: Path, force: bool, **options: Any) -> None:
    """Write a matrix with 15 known clusters, and those clusters."""
    from coexa.store.files import refuse_existing, write_bytes
    from coexa.store.tsv import as_tsv

    data = coexa.simulate(**shared.given(options))
    tables = {
        output / "expression.tsv": data.expression.to_frame().reset_index(),
        output / "truth.tsv": data.truth.to_frame(),
    }
    for path in tables:
        refuse_existing(path, force)
    for path, table in tables.items():
        write_bytes(path, as_tsv(table))
    genes, samples = data.expression.shape
    click.echo(f"{genes:,} genes × {samples} samples; {data.truth.n_assigned:,} are in clusters.")
    click.echo("\n".join(map(str, tables)))
