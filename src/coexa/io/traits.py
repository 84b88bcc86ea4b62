"""Sample sheets, joined to the samples of a matrix."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import Any, NoReturn

from coexa.io.cls import read_cls
from coexa.io.files import suffix_of
from coexa.io.names import sample_key
from coexa.io.notes import listing
from coexa.io.table import Table, frame_table, read_table
from coexa.io.trait_values import typed_traits
from coexa.model import CoexaError, Expression, FilePath, Note, Traits, some

_MAX_TRAIT_ROWS = 100


def read_traits(source: Any, samples: Sequence[str]) -> Traits:
    """Read traits and join them to `samples` by name.

    Parameters
    ----------
    source
        A path (a table with a row or a column per sample, or a CLS file), a DataFrame, a Series,
        ``{trait: {sample: value}}`` or `Traits`.
    samples
        The samples of the result. For CLS, which has no names, give them in the matrix's order.
    """
    samples = tuple(samples)
    if not isinstance(source, str | PathLike):
        return _joined(frame_table(_as_frame(source), index=True), samples)
    table = read_table(source)
    if suffix_of(source) != ".cls":
        return _joined(_sample_sheet(source, table, samples), samples)

    def refuse(trait: str, sample: int, problem: ValueError) -> NoReturn:
        raise CoexaError(f"{table.name}, value {sample + 1} of {trait!r}: {problem}")

    columns, notes = typed_traits(read_cls(table, len(samples)), refuse)
    return Traits(samples, columns, tuple(notes), table.source)


def traits_of(expression: Expression) -> Traits | None:
    """The traits that came inside the expression file, or None if none is usable."""

    def leave_out(trait: str, sample: int, problem: ValueError) -> Note:
        message = f"Left out the trait {trait!r}. For {expression.samples[sample]}, {problem}"
        return Note("unreadable-trait", message, (trait,), warning=True)

    columns, notes = typed_traits(expression.sample_labels, leave_out)
    return Traits(expression.samples, columns, tuple(notes), expression.source) if columns else None


def _as_frame(source: Any) -> Any:
    import pandas as pd

    if isinstance(source, Traits):
        return pd.DataFrame(dict(source.columns), list(source.samples))
    if not isinstance(source, pd.DataFrame | pd.Series | Mapping):
        raise CoexaError(f"Traits must be a file or a DataFrame, not a {type(source).__name__}.")
    try:
        return pd.DataFrame(source)
    except ValueError as error:
        raise CoexaError(f"The traits do not form a table: {error}") from None


def _find(names: Sequence[str], samples: Sequence[str]) -> dict[str, str]:
    """Each sample's spelling among `names`: itself, or else the only one with the same key."""
    spare, wanted = set(names).difference(samples, [""]), set(samples).difference(names)
    found = {sample: sample for sample in samples if sample not in wanted}
    if wanted:
        keys = {name: sample_key(name) for name in spare | wanted}
        uses, by_key = Counter(keys.values()), {keys[name]: name for name in spare}
        found |= {s: by_key[keys[s]] for s in wanted if keys[s] in by_key and uses[keys[s]] == 2}
    return found


def _sample_sheet(path: FilePath, first: Table, samples: tuple[str, ...]) -> Table:
    """A workbook may hold the matrix too: take its first sheet with a column of the samples."""
    others = [sheet for note in first.notes for sheet in note.items]
    for table in chain([first], (read_table(path, sheet) for sheet in others)):
        if not others or any(len(_find(c, samples)) > 1 for c in table.columns(range(5))):
            return table
    return first


def _oriented(table: Table, samples: tuple[str, ...]) -> tuple[list[str], Table, int]:
    """The header, the table with one row per sample, and the column that names the samples."""
    header, table = table.headed()
    matches = [len(_find(cells, samples)) for cells in table.columns(range(len(header)))]
    if len(_find(header, samples)) > max(1, *matches):
        if len(table) > _MAX_TRAIT_ROWS:
            raise CoexaError(
                f"{table.name} has {len(table) - 1:,} rows with a value for each sample, like an "
                "expression matrix. If they are traits, give each a column and each sample a row."
            )
        turned = replace(table, lines=["\t".join(header), *table.lines[1:]]).transposed()
        return turned.row(0), turned, 0
    if not max(matches):
        raise CoexaError(
            f"No sample of the matrix ({some(samples, 3)}) is named in {table.name}, whose rows "
            f"begin {some((row[0] for row in table), 4)}. Give it a column with the matrix's "
            "sample names."
        )
    # Row numbers can equal sample names by accident, so a named column wins a tie.
    return header, table, max(range(len(header)), key=lambda c: (matches[c], bool(header[c])))


def _joined(whole: Table, samples: tuple[str, ...]) -> Traits:
    header, table, key = _oriented(whole, samples)
    if header[key] and _find([header[key]], samples):
        raise table.error(0, "this row is a sample. Add a header above it that names the traits.")
    body = table[1:]
    body.check_width(len(header))
    columns = body.columns(range(len(header)))
    spelling = _find(columns[key], samples)
    rows = _rows(body, columns[key], set(spelling.values()))
    places = [rows.get(spelling.get(sample, "")) for sample in samples]
    names = _trait_names(header)
    cells = {
        names[column]: ["" if row is None else texts[row] for row in places]
        for column, texts in enumerate(columns)
        if column != key and any(texts) and (column or header[0])
    }

    def refuse(trait: str, sample: int, problem: ValueError) -> NoReturn:
        raise body.error(places[sample] or 0, problem, trait)

    traits, notes = typed_traits(cells, refuse, table.separator)
    joining = _joining_notes(table.name, samples, spelling, columns[key])
    return Traits(samples, traits, (*whole.notes, *joining, *notes), whole.source)


def _rows(body: Table, names: Sequence[str], wanted: set[str]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if name in wanted and body.row(rows.setdefault(name, row)) != body.row(row):
            first = body.place(rows[name])
            raise body.error(row, f"{name} is also in {first}, with other values. Keep one.")
    return rows


def _trait_names(header: list[str]) -> list[str]:
    return [
        f"{name} (column {column + 1})".strip() if not name or name in header[:column] else name
        for column, name in enumerate(header)
    ]


def _joining_notes(
    file: str, samples: tuple[str, ...], spelling: dict[str, str], names: Sequence[str]
) -> list[Note]:
    absent = [sample for sample in samples if sample not in spelling]
    spare = sorted(set(names).difference(spelling.values(), [""]))
    respelt = sorted(f"{sample} as {name}" for sample, name in spelling.items() if name != sample)
    untested = f"Samples with no row in {file}, and so left out of the trait tests"
    return [
        *listing("samples-without-traits", untested, absent, warning=True),
        *listing("traits-without-samples", f"Rows of {file} that name no sample", spare),
        *listing("sample-spellings", f"Samples that {file} spells differently", respelt),
    ]
