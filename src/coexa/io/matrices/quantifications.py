"""The file that Salmon, kallisto, RSEM, STAR, featureCounts or HTSeq writes for one sample."""

from typing import NamedTuple

from coexa.io.headings import key_of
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
        Headings that tell it, the ids first; for a file without a header, names for its columns.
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
    keys = [key_of(heading) for heading in first]
    tool = next((tool for tool in TOOLS if set(map(key_of, tool.header)) <= set(keys)), HTSEQ)
    header, body = first, table[1:]
    if first[0] == "N_unmapped" and len(first) == len(_STAR.header):
        tool, header, body = _STAR, list(_STAR.header), table.described(header_line=0)
    elif tool in (_FEATURECOUNTS, HTSEQ):  # their one column of counts is the last, under any name
        numeric = (body or table)[:50].numeric(len(first))
        start = 1 if tool is HTSEQ else len(tool.header)
        if [column for column in numeric if column >= start] != [len(first) - 1]:
            return None
        header = [*first[:-1], "count"]
        if is_numeral(first[-1]):
            header, body = [*[""] * (len(first) - 1), "count"], table.described(header_line=0)
    places = {key_of(heading): column for column, heading in enumerate(header)}
    labels, counts = ([places[key_of(n)] for n in part] for part in (tool.labels, tool.counts))
    ids = 0 if tool is HTSEQ else places[key_of(tool.header[0])]
    return tool, Plan(
        header, body, ids, labels, counts, names=dict(zip(counts, tool.counts, strict=True))
    )


def refuse_one_sample(table: Table, layout: Layout) -> None:
    """Refuse the file of one sample, whose other columns would pass for samples."""
    found = None if layout.samples else quantification(table)
    if found and found[0] is not HTSEQ:
        raise CoexaError(
            f"{table.name} holds {found[0].name}'s counts of one sample. Pass the folder that has "
            "such a file for each sample, or a table that has a column for each sample."
        )
