"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import hashlib
import lzma
import os
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path

from coexa.io import limits
from coexa.model import CoexaError, FilePath, Source
from coexa.model.reads import record_read

_COMPRESSED = (".gz", ".bz2", ".xz")
_UNPACKERS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def unpacked_name(path: FilePath) -> Path:
    """The file's name without folders or the suffix of its compression."""
    name = Path(Path(path).name)
    return Path(name.stem) if name.suffix.lower() in _COMPRESSED else name


def suffix_of(path: FilePath) -> str:
    """The lower-case suffix that names the file's format, such as ".gmt" for go.GMT.gz."""
    return unpacked_name(path).suffix.lower()


def read_bytes(path: FilePath) -> tuple[bytes, Source]:
    """A file's content, decompressed, and its identity."""
    if not isinstance(path, str | os.PathLike):
        raise CoexaError(f"Expected the path of a file, not a {type(path).__name__}.")
    file = Path(os.path.expanduser(path))  # noqa: PTH111  (Path's own fails on "~$book.xlsx")
    record_read(file)
    try:
        size = file.stat().st_size
        _check_size(size, file)
        with file.open("rb") as stream:
            data = _read_all(stream, file, size)
    except OSError as error:
        raise CoexaError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    source = Source(file.name, hashlib.sha256(data).hexdigest())
    for magic, unpack in _UNPACKERS.items():
        if data.startswith(magic):
            try:
                return _read_all(unpack(BytesIO(data)), file), source  # type: ignore[operator]
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise CoexaError(
                    f"{file.name} is damaged or cut short ({error}). Copy or download it again."
                ) from None
    return data, source


def decode(data: bytes, source: Source) -> str:
    """UTF-8, UTF-16 or Windows-1252 as text, with composed accents and one kind of line end."""
    from bs4 import UnicodeDammit

    # It logs a warning about an empty text, hence the line end.
    text = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise CoexaError(
            f"{source.name} is neither plain text nor a workbook. "
            "Save it as UTF-8 text, separated by tabs or commas."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name into the errors of code that knows nothing of files."""
    try:
        yield
    except CoexaError as error:
        raise CoexaError(f"{name} cannot be used. {error}") from None


def _read_all(stream: BufferedIOBase, file: Path, expected: int = 0) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(max(expected - size, 1 << 20)):
        chunks.append(chunk)
        _check_size(size := size + len(chunk), file)
    return b"".join(chunks)


def _check_size(size: int, file: Path) -> None:
    if size > limits.MAX_BYTES:
        raise CoexaError(
            f"{file.name} holds more than {limits.MAX_BYTES / 1e9:g} GB, the limit for one file. "
            "Filter it first, or save fewer digits."
        )
