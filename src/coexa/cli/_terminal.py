"""Progress, on standard error, and summaries, on standard output."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from numba.core import event
from rich import progress as bars
from rich.console import Console

from coexa.model import Results
from coexa.sweep.progress import Progress

_COMPILING = "Compiling coexa's kernels for this computer. Only the first run does this."


class _Bars(Progress, event.Listener):
    """A bar per stage, naming the steps under way; plain lines where there is no terminal."""

    def __init__(self, display: bars.Progress) -> None:
        self._display, self._stage = display, bars.TaskID(-1)
        self._running: dict[str, None] = {}
        self._said: set[str] = set()

    def stage(self, description: str, steps: int | None = None) -> None:
        if self._display.task_ids:
            self._display.update(self._stage, total=1, completed=1, running="")
        self._stage = self._display.add_task(description, total=steps, running="")
        if self._display.disable:
            self._say(description + (f" ({steps:,} steps)" if steps else ""))

    def started(self, label: str) -> None:
        self._running[label] = None
        self._show()

    def finished(self, label: str, reused: bool = False) -> None:
        if reused:
            self._say("Reusing the finished work found in the output folder.")
        self._running.pop(label, None)
        self._show(advance=1)

    def on_start(self, event: Any) -> None:
        self._say(_COMPILING)

    def on_end(self, event: Any) -> None:
        pass

    def _show(self, advance: int = 0) -> None:
        self._display.update(self._stage, advance=advance, running=", ".join([*self._running][:4]))

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._display.console.print(message, markup=False, highlight=False)


@contextmanager
def progress() -> Iterator[Progress]:
    """Show the progress of the work inside, and say so if it has to compile."""
    console = Console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(24),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[running]}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    shown = _Bars(display)
    with display, event.install_listener("numba:compile", shown):
        yield shown


def summarise(results: Results, place: Path) -> None:
    """Print what was changed and found, and where the report is: at `place`, or in that folder."""
    from coexa.report.text import text_summary  # the other commands need none of the scoring

    click.echo(text_summary(results))
    click.echo(f"\nReport: {place / 'report.html' if place.is_dir() else place}")
