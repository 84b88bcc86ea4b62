"""The file that Salmon, kallisto, RSEM, STAR, featureCounts or HTSeq writes for one sample."""

from typing import NamedTuple

from coexa.io.matrices.plan import Plan
from coexa.io.numbers import is_numeral
from coexa.io.table import Table
from coexa.model import CoexaError
from coexa.model.layout import Layout

STRANDS = ("unstranded", "stranded_first", "stranded_second")


class Tool(NamedTuple):
    """A tool's file.

    Attributes
    ----------
    header
        Its first headings, the ids first; for a file without a header, names for its columns.
    counts
        The column of counts, or one for each strand.
    labels
        The columns that are worth keeping with the genes.
    of_transcripts
        Whether its rows are usually transcripts.
    """

    name: str
    header: tuple[str, ...]
    counts: tuple[str, ...]
    labels: tuple[str, ...] = ()
    of_transcripts: bool = False


_RSEM = ("length", "effective_length", "expected_count")
_STAR = Tool("STAR", ("gene", *STRANDS), STRANDS)
_FEATURECOUNTS = Tool(
    "featureCounts", ("Geneid", "Chr", "Start", "End", "Strand", "Length"), ("count",)
)
HTSEQ = Tool("HTSeq", ("gene", "count"), ("count",))
TOOLS = (
    Tool(
        "Salmon", ("Name", "Length", "EffectiveLength", "TPM", "NumReads"), ("NumReads",), (), True
    ),
    Tool(
        "kallisto", ("target_id", "length", "eff_length", "est_counts"), ("est_counts",), (), True
    ),
    Tool("RSEM", ("gene_id", "transcript_id(s)", *_RSEM), ("expected_count",)),
    Tool("RSEM", ("transcript_id", "gene_id", *_RSEM), ("expected_count",), (), True),
    Tool("STAR (GDC)", ("gene_id", "gene_name", "gene_type", *STRANDS), STRANDS, ("gene_name",)),
    _STAR,
    _FEATURECOUNTS,
    HTSEQ,
)
"""In the order in which they are preferred where a folder has several."""


def quantification(table: Table) -> tuple[Tool, Plan] | None:
    """The tool that wrote this file for one sample, and where its counts are."""
    first, table = table.headed()
    tool = next((tool for tool in TOOLS if tuple(first[: len(tool.header)]) == tool.header), None)
    header, body = first, table[1:]
    if first[0] == "N_unmapped" and len(first) == len(_STAR.header):
        tool, header, body = _STAR, list(_STAR.header), table.described(header_line=0)
    elif tool in (_FEATURECOUNTS, HTSEQ, None):
        tool, numeric = tool or HTSEQ, (body or table)[:50].numeric(len(first))
        counts = [column for column in numeric if column >= len(tool.header) - (tool is HTSEQ)]
        if counts != [len(first) - 1]:
            return None
        header = [*first[:-1], "count"]
        if is_numeral(first[-1]):
            header, body = (
                ["gene", *[""] * (len(first) - 2), "count"],
                table.described(header_line=0),
            )
    assert tool is not None
    labels, counts = ([header.index(name) for name in part] for part in (tool.labels, tool.counts))
    return tool, Plan(header, body, 0, labels, counts)


def refuse_one_sample(table: Table, layout: Layout) -> None:
    """Refuse the file of one sample, whose other columns would pass for samples."""
    found = None if layout.samples else quantification(table)
    if found and found[0] is not HTSEQ:
        raise CoexaError(
            f"{table.name} holds {found[0].name}'s counts of one sample. Pass the folder that has "
            "such a file for each sample, or a table that has a column for each sample."
        )
