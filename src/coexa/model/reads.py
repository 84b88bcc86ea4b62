"""The files that the current command has read, so that it never writes over one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from coexa.model.provenance import FilePath

_read: ContextVar[set[tuple[int, int]] | None] = ContextVar("files read", default=None)


@contextmanager
def recording_reads() -> Iterator[None]:
    """Span one command, as a block or a decorator. An inner span joins the outer one."""
    outer = _read.get()
    token = _read.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _read.reset(token)


def record_read(path: FilePath) -> None:
    """Note that the command reads this file. Whatever opens a user's file calls this."""
    if (read := _read.get()) is not None and (identity := _identity(path)):
        read.add(identity)


def was_read(path: FilePath) -> bool:
    """Whether the command has read this file, by this name or through any link."""
    return _identity(path) in (_read.get() or ())


def _identity(path: FilePath) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino
