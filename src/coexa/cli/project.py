"""coexa project."""

from pathlib import Path
from typing import Any

import click

import coexa
from coexa.cli import _options as shared
from coexa.model import counted


@click.command("project")
@click.argument("folder", metavar="DIR", type=shared.PATH)
@click.argument("expression", type=shared.PATH)
@click.option("-o", "--output", type=shared.PATH, metavar="FILE", help="[default: print the table]")
@shared.force
@click.option(
    "--traits",
    type=shared.PATH,
    metavar="FILE",
    help="The new samples' sheet, if the analysis removed covariates.",
)
@click.option(
    "--dataset", metavar="NAME", help="Of several data sets, the one that the samples are like."
)
@shared.layout
def command(
    folder: Path, expression: Path, output: Path | None, force: bool, **options: Any
) -> None:
    """Score the modules in DIR in new samples or cells."""
    from coexa.store.files import refuse_existing, write_bytes
    from coexa.store.tsv import as_tsv

    if output:
        refuse_existing(output, force)
    table = coexa.project(folder, expression, **shared.given(options))
    for note in table.attrs.pop("notes"):
        click.echo(f"  {'!' if note.warning else '-'} {note.message}", err=True)
    if output:
        write_bytes(output, as_tsv(table))
    else:
        click.echo(as_tsv(table), nl=False)
    modules, columns = table.shape
    click.echo(
        f"Scored {counted(modules, 'module')} in {counted(columns - 1, 'sample')}.", err=True
    )
