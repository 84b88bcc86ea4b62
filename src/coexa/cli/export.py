"""coexa export."""

from pathlib import Path

import click

import coexa
from coexa.cli import _options as shared


@click.command("export")
@click.argument("folder", metavar="DIR", type=shared.PATH)
@click.option(
    "--format", "kind", metavar="[gmt|xlsx|cytoscape|h5ad|treeview|figures]", required=True
)
@shared.run
@click.option("-o", "--output", type=shared.PATH, metavar="DIR", help="[default: DIR/export]")
@shared.force
def command(folder: Path, kind: str, run: str | None, output: Path | None, force: bool) -> None:
    """Write the recommended modules, or any run's, for another program."""
    results = coexa.load(folder)
    if run:
        results = results.focus(run)
    for path in results.export(kind, output or folder / "export" / (run or ""), force):
        click.echo(path)
