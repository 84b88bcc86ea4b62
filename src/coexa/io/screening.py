"""Refuse a file that is no table or is far too large, before it is loaded."""

import os

import numpy as np

from coexa.io import limits
from coexa.io.files import opened, path_of, unpacked
from coexa.io.workbook import is_workbook
from coexa.model import CoexaError, FilePath

_CHUNK_BYTES = 1 << 17
_MAX_ROWS_ABOVE_VALUES = 1000
_QUANTIFY = "Quantify the reads first, with Salmon or featureCounts for instance."
_NOT_TABLES = {
    (b"BAM\1", b"CRAM", b"@HD\t", b"@SQ\t"): ("holds alignments", _QUANTIFY),
    (b"%%MatrixMarket",): ("is in Matrix Market format", "Pass its folder, with its names."),
    (b"\x89HDF",): ("is an HDF5 file", "If AnnData wrote it, name it .h5ad."),
    (b"RDX", b"X\n\0\0"): ("is an R object", "Name it .rds or .rda."),
}


def screen(path: FilePath, is_matrix: bool) -> None:
    """Read on, keeping nothing, for as long as the file looks set to pass a limit."""
    file = path_of(path)
    if not file.is_file():  # a pipe can be read only once
        return
    with opened(path) as packed, unpacked(packed, file.name) as stream:
        chunk = stream.read(_CHUNK_BYTES)
        _refuse_other_kinds(chunk, file.name)
        size = os.fstat(packed.fileno()).st_size
        ahead = 0 if stream is packed else _CHUNK_BYTES  # what unpacking may have read in advance
        rows = cells = line_bytes = 0
        while len(chunk) == _CHUNK_BYTES and not (is_workbook(chunk) and not rows + line_bytes):
            codes = np.frombuffer(chunk, np.uint8)
            ends = (codes == ord("\n")) | (codes == ord("\r"))
            # UTF-16 has a zero beside each character; blank lines do not count.
            rows += int(np.count_nonzero(ends[2:] & ~ends[1:-1] & ~ends[:-2]))
            cells += max(int(np.count_nonzero(codes == mark)) for mark in b"\t,; ")
            line_bytes = 0 if ends.any() else line_bytes + len(chunk)
            _check(file.name, rows * is_matrix, cells * is_matrix, line_bytes)
            load = max(rows / limits.MAX_GENES, cells / limits.MAX_VALUES) * is_matrix
            if not line_bytes and load * size < 0.8 * (packed.tell() - ahead):
                return
            chunk = stream.read(_CHUNK_BYTES)


def _refuse_other_kinds(head: bytes, name: str) -> None:
    lines = head.split(b"\n", 3)
    reads = head.startswith(b"@") and len(lines) > 3 and lines[2].startswith(b"+")
    sequences = head.startswith(b">") and len(lines) > 1 and lines[1].strip().isalpha()
    found = [kind for starts, kind in _NOT_TABLES.items() if head.startswith(starts)]
    found += [("is a FASTQ file of reads", _QUANTIFY)] * reads
    found += [("is a FASTA file of sequences", "Pass the table instead.")] * sequences
    for kind, remedy in found:
        raise CoexaError(f"{name} {kind}, not a table. {remedy}")


def _check(name: str, rows: int, cells: int, line_bytes: int) -> None:
    if line_bytes > limits.MAX_LINE_BYTES:
        raise CoexaError(
            f"{name} has a line of more than {limits.MAX_LINE_BYTES / 1e6:g} MB, the limit. "
            "A table needs a line for each row."
        )
    if rows > limits.MAX_GENES + _MAX_ROWS_ABOVE_VALUES:
        raise CoexaError(
            f"{name} has more than {limits.MAX_GENES:,} rows, the limit for genes. If it has a row "
            "for each gene in each sample, pivot it; otherwise filter it first."
        )
    if cells > 1.1 * limits.MAX_VALUES:
        raise CoexaError(
            f"{name} holds more than {limits.MAX_VALUES:,} values, the limit. Filter it first."
        )
