"""Commands whose result is one table."""

from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd

from coexa.store.files import refuse_existing, write_bytes
from coexa.store.tsv import as_tsv


def give_table(make: Callable[[], pd.DataFrame], output: Path | None, force: bool) -> pd.DataFrame:
    """Make the table, print its notes on standard error, and write or print it."""
    if output:
        refuse_existing(output, force)
    table = make()
    for note in table.attrs.pop("notes"):
        click.echo(f"  {'!' if note.warning else '-'} {note.message}", err=True)
    if output:
        write_bytes(output, as_tsv(table))
    else:
        click.echo(as_tsv(table), nl=False)
    return table
