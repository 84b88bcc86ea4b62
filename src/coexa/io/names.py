"""Give every gene and sample of a matrix one name of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coexa.io.columns import split_measure
from coexa.io.matrix import Matrix

SUMMARY_ROW = re.compile(
    r"(X?__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|(?i:((grand )?totals?([ _](reads|counts))?|sum|mean|average|lib(rary)?[ _.]size):?)"
)
_MONTH = "(?i:jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"\d\d?(-|\. ?| |/){_MONTH}(-\d+)?|(?=[A-Z][a-z]){_MONTH}[- ]\d\d"
    r"|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
)
_SERIAL = re.compile(r"(3[6-9]|4\d)\d{3}")  # the years 1998 to 2036
_ALIGNMENT = re.compile(r"(.*[/\\])?(.+?)([._]?Aligned.*|[._]sorted)?\.(bam|sam|cram)")


def _without_alignment_path(name: str) -> str:
    """The sample in the name of an alignment file: "A1" for "/data/A1.sorted.bam"."""
    match = _ALIGNMENT.fullmatch(name)
    return match[2] if match else name


def sample_key(name: str) -> str:
    """A name without what tools and typists vary: case, punctuation, R's X, zeros and a unit."""
    signed = re.sub(r"\+(?![^\W_])", " plus", _without_alignment_path(name))  # CD4+ is not CD4-
    words, _ = split_measure(signed)
    joined = re.sub(r"^x(?=\d)|(?<=\D) | (?=\D)", "", words)
    return re.sub(r"(?<![\d ])0+(?=\d)", "", joined) or name


def name_samples(matrix: Matrix) -> Matrix:
    """Drop unnamed spacers, shorten the paths of alignments, and number names that repeat."""
    unnamed = [column for column, name in enumerate(matrix.columns) if not name]
    spacers = [column for column in unnamed if not np.nan_to_num(matrix.values[:, column]).any()]
    names = [name or f"sample {column + 1}" for column, name in enumerate(matrix.columns)]
    matrix = replace(matrix, columns=names).transposed().without_rows(spacers).transposed()
    matrix = matrix.noting(
        "spacer-columns",
        "Dropped unnamed columns that hold only zeros or gaps",
        [names[column] for column in spacers],
    ).noting(
        "unnamed-samples",
        "Columns of numbers without a heading were read as samples",
        [names[column] for column in unnamed if column not in spacers],
        warning=True,
    )
    short = [_without_alignment_path(name) for name in matrix.columns]
    if len(set(short)) == len(short):
        changed = [new for new, old in zip(short, matrix.columns, strict=True) if new != old]
        message = "Named samples after their alignment files"
        return replace(matrix, columns=short).noting("sample-names", message, changed)
    names = list(matrix.columns)
    repeats = _repeats(names)
    for columns in repeats.values():
        _number(names, columns)
    message = "Sample names that repeat were numbered from the left"
    return replace(matrix, columns=names).noting("repeated-samples", message, list(repeats))


def name_genes(matrix: Matrix) -> Matrix:
    """Drop rows that are not genes, and keep the row with the highest mean of each id."""
    totals = {row: name for row, name in enumerate(matrix.rows) if SUMMARY_ROW.fullmatch(name)}
    unnamed = {row: f"row {row + 1}" for row, name in enumerate(matrix.rows) if not name}
    matrix = (
        matrix.without_rows([*totals, *unnamed])
        .noting("summary-rows", "Dropped rows of totals", [*totals.values()])
        .noting("unnamed-rows", "Dropped rows without an id", [*unnamed.values()])
    )
    names, dates = list(matrix.rows), _dates(matrix.rows)
    dropped, collapsed = [], []
    for name, rows in _repeats(names).items():
        ranked = _by_falling_mean(matrix, rows)
        if name in dates:  # MARCH1 and MARC1 both become 1-Mar
            _number(names, ranked)
        else:
            dropped += ranked[1:]
            collapsed.append(name)
    on_repeats = (
        f"Repeated ids keep the row with the highest mean, which drops {len(dropped):,} more"
    )
    on_dates = "Restore the names that a spreadsheet turned into dates; they will match no gene set"
    return (
        replace(matrix, rows=names)
        .without_rows(dropped)
        .noting("duplicate-ids", on_repeats, sorted(collapsed))
        .noting("date-ids", on_dates, sorted(dates), warning=True)
    )


def _dates(names: Sequence[str]) -> set[str]:
    """Dates as text, and as day numbers where few ids are numbers."""
    numbers = [name for name in names if name.isdecimal()]
    serials = filter(_SERIAL.fullmatch, numbers) if 20 * len(numbers) < len(names) else ()
    return {*filter(_DATE.fullmatch, names), *serials}


def _repeats(names: Sequence[str]) -> dict[str, list[int]]:
    """Where each name that occurs more than once is."""
    counts, places = Counter(names), defaultdict(list)
    for place, name in enumerate(names):
        if counts[name] > 1:
            places[name].append(place)
    return places


def _number(names: list[str], places: list[int]) -> None:
    for number, place in enumerate(places[1:], 2):
        names[place] += f" ({number})"


def _by_falling_mean(matrix: Matrix, rows: list[int]) -> list[int]:
    """Ties go by values and then labels, so the order of rows and columns does not matter."""
    values = matrix.values[rows][:, np.argsort(matrix.columns) if matrix.columns else slice(None)]
    known = np.isfinite(values)
    counts = known.sum(axis=1)
    means = (np.where(known, values, 0) / np.maximum(counts, 1)[:, None]).sum(axis=1)
    filled = np.where(known, values, -np.inf).tolist()
    labels = [[texts[row] for texts in matrix.row_labels.values()] for row in rows]
    keys = zip(counts > 0, means, filled, labels, rows, strict=True)
    return [key[-1] for key in sorted(keys, reverse=True)]
