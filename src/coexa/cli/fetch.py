"""coexa fetch."""

import click

import coexa


@click.command("fetch")
@click.argument("organism")
@click.option("--refresh", is_flag=True, help="Download again, even if it is cached.")
def command(organism: str, refresh: bool) -> None:
    """Download an organism's GO annotation into the cache, such as human, mouse or yeast."""
    fetched = coexa.fetch(organism, refresh=refresh)
    files = filter(None, [fetched.gaf, fetched.obo, fetched.gene_ids])
    click.echo("\n".join([fetched.note().message, *map(str, files)]))
