"""Standard output and error that cannot stop a run."""

import errno
import io
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """Drops what is written once the reader has gone, as after ``| head``."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports the second
                raise
            return len(data)


def forgiving(stream: TextIO) -> TextIO:
    """The stream, with "?" for what its encoding lacks, and outliving the reader of its pipe."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="replace")
    if stream.isatty() or stream.seekable():
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, "replace", line_buffering=True)
