"""coexa compare."""

from pathlib import Path
from typing import Any

import click

import coexa
from coexa.cli import _options as shared


@click.command("compare")
@click.argument("modules", type=shared.PATH, nargs=-1, required=True)
@click.option(
    "--expression",
    type=shared.PATH,
    metavar="FILE",
    help="The matrix, so that genes which every file leaves out count too.",
)
@click.option(
    "--unassigned",
    metavar="[singletons|group|drop]",
    help="What the variation of information makes of unassigned genes.  [default: singletons]",
)
@click.option("--largest", is_flag=True, help="Give a gene in several modules to the largest.")
def command(modules: tuple[Path, ...], **options: Any) -> None:
    """Print how far clusterings agree: weighted and adjusted Rand, variation of information."""
    from coexa.store.tsv import as_tsv

    table = coexa.compare(*modules, **shared.given(options))
    click.echo(as_tsv(table), nl=False)
    for note in table.attrs["notes"]:
        click.echo(note, err=True)
