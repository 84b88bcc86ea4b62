"""coexa export."""

from pathlib import Path

import click

import coexa
from coexa.cli import _options as shared


@click.command("export")
@click.argument("folder", metavar="DIR", type=shared.PATH)
@click.option(
    "--format", "kind", metavar="[gmt|lists|xlsx|cytoscape|h5ad|treeview|figures]", required=True
)
@click.option(
    "--modules", metavar="NAMES", multiple=True, help="Only these modules, such as M1,M4.2."
)
@click.option("--trait", metavar="NAME", help="The trait that figures are drawn against.")
@shared.run
@click.option("-o", "--output", type=shared.PATH, metavar="DIR", help="[default: DIR/export]")
@shared.force
def command(
    folder: Path,
    kind: str,
    modules: tuple[str, ...],
    trait: str | None,
    run: str | None,
    output: Path | None,
    force: bool,
) -> None:
    """Write the described modules, or any run's, for another program."""
    results = coexa.load(folder)
    if run:
        results = results.focus(run)
    known = set(results.summary["module"])  # another tool's names may hold commas
    names = [n for text in modules for n in ([text] if text in known else text.split(","))]
    names = [name if name in known else name.strip() for name in names]
    output = output or folder / "export" / (run or "")
    for path in results.export(kind, output, force, modules=names, trait=trait):
        click.echo(path)
