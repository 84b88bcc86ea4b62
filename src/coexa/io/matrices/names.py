"""Give every gene and sample of a matrix one name of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coexa._arrays import Array
from coexa.io.matrices.evidence import MIN_TELLING_ROWS
from coexa.io.matrices.matrix import Matrix
from coexa.io.names import SUMMARY_ROW, short_names

_MONTH = "(?i:jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"\d\d?(-|\. ?| |/){_MONTH}(-\d+)?|(?=[A-Z][a-z]){_MONTH}[- ]\d\d"
    r"|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
)
_MAX_DATE_LENGTH = 12
_SERIAL = re.compile(r"(3[6-9]|4\d)\d{3}")  # the years 1998 to 2036


def name_samples(matrix: Matrix) -> Matrix:
    """Drop unnamed spacers, shorten the paths of files, and number names that repeat."""
    unnamed = [column for column, name in enumerate(matrix.columns) if not name]
    spacers = [column for column in unnamed if not np.nan_to_num(matrix.values[:, column]).any()]
    names = [name or f"sample {column + 1}" for column, name in enumerate(matrix.columns)]
    matrix = replace(matrix, columns=names).without_columns(spacers)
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
    names = short_names(matrix.columns)
    changed = [new for new, old in zip(names, matrix.columns, strict=True) if new != old]
    matrix = matrix.noting("sample-names", "Named samples after their files", changed)
    repeats = _repeats(names)
    for columns in repeats.values():
        _number(names, columns)
    message = "Sample names that repeat were numbered from the left"
    return replace(matrix, columns=names).noting("repeated-samples", message, list(repeats))


def name_genes(matrix: Matrix) -> Matrix:
    """Drop rows that are not genes, and keep the row with the highest mean of each id."""
    totals = _summary_rows(matrix)
    unnamed = {
        row: f"row {row + 1}" for row in _places(set() if all(matrix.rows) else {""}, matrix.rows)
    }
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


def _places(wanted: set[str], names: Sequence[str]) -> list[int]:
    return [place for place, name in enumerate(names) if name in wanted] if wanted else []


def _summary_rows(matrix: Matrix) -> dict[int, str]:
    """The rows that are named as totals, and a first or last one that is the sum of the rest."""
    names = matrix.rows
    rows = _places(set(filter(SUMMARY_ROW.fullmatch, [n for n in names if n[-1:] > "9"])), names)
    some = matrix.values[:, :4]
    if not rows and len(names) > 2 * MIN_TELLING_ROWS and some.shape[1] > 2:
        rows = [row for row in (0, len(names) - 1) if _is_total(some, row)]
    return {row: names[row] for row in rows}


def _is_total(values: Array, row: int) -> bool:
    with np.errstate(all="ignore"):
        if not (values[row] > np.nansum(values[1:-1:7], axis=0)).all() or (values < 0).any():
            return False
        return np.allclose(values[row], np.nansum(values, axis=0) / 2, 1e-4, 0)


def _dates(names: Sequence[str]) -> set[str]:
    """Dates as text, and as day numbers where few ids are numbers."""
    short = [name for name in names if len(name) <= _MAX_DATE_LENGTH]
    numbers = list(filter(str.isdecimal, short))
    serials = filter(_SERIAL.fullmatch, numbers) if 20 * len(numbers) < len(names) else ()
    return {*filter(_DATE.fullmatch, short), *serials}


def _repeats(names: Sequence[str]) -> dict[str, list[int]]:
    """Where each name that occurs more than once is."""
    places = defaultdict(list)
    if len(set(names)) < len(names):
        for place in _places({name for name, n in Counter(names).items() if n > 1}, names):
            places[names[place]].append(place)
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
