"""Tables of text."""

import gzip
import hashlib
from pathlib import Path
from typing import Any

from coexa.model import CoexaError, Source


def read_rows(path: Any) -> tuple[list[list[str]], Source]:
    """The cells of a tab-separated file."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise CoexaError(f"Cannot read {path}: {error.strerror}.") from None
    text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode()
    source = Source(Path(path).name, hashlib.sha256(data).hexdigest())
    return [line.split("\t") for line in text.splitlines() if line], source
