"""coexa preserve."""

from pathlib import Path
from typing import Any

import click

import coexa
from coexa.cli import _options as shared
from coexa.model import Recipe
from coexa.model.layout import Layout


@click.command("preserve")
@click.argument("folder", metavar="DIR", type=shared.PATH)
@click.argument("expression", type=shared.PATH)
@click.option("-o", "--output", type=shared.PATH, metavar="FILE", help="[default: print the table]")
@shared.force
@shared.run
@click.option("--permutations", metavar="N", help="Random gene sets per module.  [default: 100]")
@shared.layout
@shared.declared(p for p in Recipe.parameters() if p.name == "input_scale")
@shared.seed
@shared.threads
def command(
    folder: Path, expression: Path, output: Path | None, force: bool, **options: Any
) -> None:
    """Test whether the modules in DIR hold in other data."""
    from coexa.cli._terminal import progress
    from coexa.store.files import refuse_existing, write_bytes
    from coexa.store.tsv import as_tsv

    if output:
        refuse_existing(output, force)
    with progress():
        matrix = coexa.read_expression(expression, **shared.given(Layout.pop_choices(options)))
        table = coexa.preserve(folder, matrix, **shared.given(options))
    if output:
        write_bytes(output, as_tsv(table))
    else:
        click.echo(as_tsv(table), nl=False)
    verdicts = (
        f"{count:,} {verdict}" for verdict, count in table["verdict"].value_counts().items()
    )
    click.echo(f"Of {len(table):,} modules: {', '.join(verdicts)}.", err=True)
