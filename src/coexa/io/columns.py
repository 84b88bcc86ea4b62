"""Tell the samples from the other columns of numbers that pipelines put beside them."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from coexa.io.headings import GENE_ID, TRAIT, Heading
from coexa.io.matrix import Matrix
from coexa.model import CoexaError, some

Rows = Literal["genes", "samples", "items"]
"""What the rows of a table are. That decides which headings describe them."""

ANNOTATION = Heading(
    "(gene|transcript|tx|exon|effective|eff|percentagegene)?"
    "(length|start|end|stop|width|strand|chr|chrom|chromosome(scaffold)?|gc(content)?|version)"
    "(name|position|bp)?|(transcript|exon)count|seqnames?|taxid|description|"
    "g(weight|order)|unnamed0"
)
# These match whole words, and no short ones: Pvalb_1, FDR_2, SD_3 and B are samples.
_STATISTIC = re.compile(
    r"\b((adj)?[pq] ?val(ue)?s?|p ?adj(ust(ed)?)?|fdr(?! \d)|lfcse|basemean|aveexpr)\b"
    r"|^(total|sum|mean|average|logcpm|log2? ?(fc|fold ?change))$"
)
_SUMMARY = re.compile(r"\b(log2? ?fc|(log2?)?fold ?change|mean|average|avg)\b")
_AFTER_EITHER = re.compile(r"t|b|f|lr|stat|(.* )?(sd|stdev|sem?)")
_MEASURE = re.compile(
    r"\b(?:((?:raw|read|est|expected) ?counts?|counts?|num ?reads)|(tpm|abundance)"
    r"|(cpm|[fr]pkm|norm(?:ali[sz]ed)? ?counts?|normali[sz]ed)|(length))\b"
)
"""A group for each measure, from the one that preparation can do most with."""


class Columns(NamedTuple):
    """The positions of the columns with values and with labels, and the names of the rest."""

    values: list[int]
    labels: list[int]
    ignored: list[str]

    def noted(self, matrix: Matrix) -> Matrix:
        """Say on the matrix which columns and rows were not read as values."""
        as_labels = "read as labels, not as values"
        ignored = "Left out columns of statistics, or of a sample's other units"
        return (
            matrix.noting("label-columns", f"Columns {as_labels}", list(matrix.row_labels))
            .noting("label-rows", f"Rows {as_labels}", list(matrix.column_labels))
            .noting("other-columns", ignored, self.ignored)
        )


def sort_columns(header: Sequence[str], numeric: Sequence[int], rows: Rows) -> Columns:
    """Sort the columns by their headings. All but the `numeric` ones are labels."""
    kinds = {"genes": (ANNOTATION, GENE_ID), "samples": (TRAIT,), "items": ()}[rows]
    candidates = {c: header[c] for c in numeric if not any(header[c] in kind for kind in kinds)}
    values = _in_best_measure(_measured(candidates)) if rows == "genes" else candidates
    ignored = [name for column, name in candidates.items() if column not in values]
    if ignored and len(values) < 2:
        raise CoexaError(
            f"Its columns {some(candidates.values())} are statistics, or one sample in several "
            "units. Pass a table that has a column for each sample."
        )
    return Columns(list(values), [c for c in range(len(header)) if c not in candidates], ignored)


def split_measure(name: str) -> tuple[str, float]:
    """The words of a heading such as "WT_1_fpkm" without its measure, and the measure's rank."""
    words = _words(name)
    if match := _MEASURE.search(words):
        return (words[: match.start()] + words[match.end() :]).strip(), match.lastindex or 0
    return words, 1.5  # what needs no name may be anything, so only counts are better


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()


def _measured(names: dict[int, str]) -> dict[int, str]:
    """Without statistics; and without means and fold changes, unless they are all there is."""
    words = {column: _words(name) for column, name in names.items()}
    summaries = {column for column, text in words.items() if _SUMMARY.search(text)}
    dropped = {column for column, text in words.items() if _STATISTIC.search(text)}
    for column, text in words.items():
        if (column - 1 in dropped or column - 1 in summaries) and _AFTER_EITHER.fullmatch(text):
            dropped.add(column)
    if len(names) - len(dropped | summaries) > 2:
        dropped |= summaries
    return {column: name for column, name in names.items() if column not in dropped}


def _in_best_measure(names: dict[int, str]) -> dict[int, str]:
    """One column for a sample that is given as counts and again as TPM, say."""
    parts = {column: split_measure(name) for column, name in names.items()}
    best = dict(sorted(parts.values(), reverse=True))
    return {column: names[column] for column, (stem, rank) in parts.items() if rank == best[stem]}
