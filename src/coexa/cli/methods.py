"""coexa methods."""

import click

import coexa
from coexa.report.manual import method_page


@click.command("methods")
@click.argument("method", required=False)
def command(method: str | None) -> None:
    """List the methods, or explain one: what it finds, its parameters and its cost."""
    if method:
        click.echo(method_page(coexa.get_method(method)))
        return
    listing = click.HelpFormatter()
    listing.write_dl([(name, coexa.get_method(name).summary) for name in coexa.method_names()])
    click.echo(listing.getvalue(), nl=False)
