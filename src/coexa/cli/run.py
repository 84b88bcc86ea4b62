"""coexa run."""

from pathlib import Path
from typing import Any

import click

import coexa
from coexa.cli import _options as shared


@click.command("run")
@click.argument("expression", type=shared.PATH, nargs=-1, required=True)
@shared.output("DIR")
@shared.annotation
@shared.traits
@shared.orthologs
@click.option(
    "--preset", metavar="[quick|full|jay2012|thalamuthu2006]", help="What to run.  [default: quick]"
)
@click.option("--config", type=shared.PATH, metavar="TOML", help="Your own sweep.")
@click.option(
    "--feature", metavar="METHOD|RUN", help="Describe these modules, not the recommended ones."
)
@shared.layout
@shared.recipe
@shared.seed
@shared.resources
def command(expression: tuple[Path, ...], **options: Any) -> None:
    """Find modules in a genes × samples matrix, compare methods, and write a report.

    With several matrices, find the modules that they share and where they differ.
    """
    from coexa.cli._precompile import precompiling
    from coexa.cli._terminal import progress, summarise

    with precompiling(options["threads"]), progress() as shown:
        results = coexa.run(*expression, progress=shown, **shared.given(options))
    summarise(results, options["output"])
