"""coexa report."""

from pathlib import Path

import click

import coexa
from coexa.cli import _options as shared


@click.command("report")
@click.argument("folder", metavar="DIR", type=shared.PATH)
@shared.run
@click.option("-o", "--output", type=shared.PATH, metavar="FILE", help="[default: DIR/report.html]")
@shared.force
def command(folder: Path, run: str | None, output: Path | None, force: bool) -> None:
    """Write the report of DIR again, with any preservation results."""
    from coexa.cli._terminal import summarise
    from coexa.store.files import refuse_existing

    results = coexa.load(folder)
    if run:
        results, output = results.focus(run), output or folder / "export" / run / "report.html"
    if output:
        refuse_existing(output, force)
    summarise(results, results.report(output or folder / "report.html"))
