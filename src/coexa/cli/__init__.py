"""The command line. Each module here without a leading underscore is one ``command``."""

import gc
import logging
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from coexa._version import __version__
from coexa.cli._streams import forgiving
from coexa.model.errors import CoexaError
from coexa.model.reads import recording_reads

_FIRST = ("demo", "run")
_SILENT = logging.NullHandler()  # the summary prints what the library would log


class _Commands(click.Group):
    """Imports only the command that is asked for, and turns errors into one clear message."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the program, which unlike the library may tune the interpreter."""
        gc.set_threshold(50_000)  # most objects come from imports, and are never garbage
        sys.setswitchinterval(0.0005)  # how long a thread back from a kernel waits for the GIL
        sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr)
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()  # spares a last search of them all

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = [module.name for module in pkgutil.iter_modules(__path__)]
        return [*_FIRST, *(name for name in names if name[0] != "_" and name not in _FIRST)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in self.list_commands(ctx)
        return import_module(f"{__name__}.{cmd_name}").command if known else None

    def invoke(self, ctx: click.Context) -> Any:
        logging.getLogger("coexa").addHandler(_SILENT)
        try:
            with recording_reads():
                return super().invoke(ctx)
        except CoexaError as error:
            click.echo(f"Error: {error.message}", err=True)
        except MemoryError:
            click.echo("Error: Out of memory. Keep fewer genes with --top-genes.", err=True)
        except KeyboardInterrupt:
            click.echo("Interrupted. Finished work is kept; the same command resumes.", err=True)
            sys.stdout.flush()
            os._exit(130)  # files are written atomically, so no thread need be waited for
        raise click.exceptions.Exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="coexa")
def main() -> None:
    """Find gene co-expression modules that can be trusted, with the evidence.

    Start with 'coexa demo', then 'coexa run EXPRESSION -o DIR'.
    """
