"""Decide which columns of a sample sheet are numbers, which are groups, and which are neither."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from coexa._arrays import Array
from coexa.io.headings import ANY_ID, Heading
from coexa.io.numbers import BLANKS, Notation, is_gap, is_numeral
from coexa.model import Note, some

_NOMINAL = Heading(
    "(.*batch|plate|lane|run|cage|litter|site|cent(er|re)|group|class|donor|subject|patient|"
    "clusters?|louvain|leiden)(id|no|number)?"
)
_UNIT = re.compile(r"(.*\d) ?(%|[^\W\d]+(/\w+)?)")
_GENOTYPE = re.compile(r"((\w)/?\2 ?)+", re.I)
_MANY = 5

OnError = Callable[[str, int, ValueError], Note]
"""Given a trait, a sample's position and its problem: raises, or explains the trait's absence."""


def typed_traits(
    cells: Mapping[str, Sequence[str]], on_error: OnError, separator: str = "\t"
) -> tuple[dict[str, Array], list[Note]]:
    """Each usable trait as floats or text, and notes on the others."""
    numeric = {n: _without_unit(c) for n, c in cells.items() if n not in _NOMINAL}
    numeric = {name: texts for name, texts in numeric.items() if _is_numeric(texts)}
    notation = Notation.of((cell for texts in numeric.values() for cell in texts), separator)
    traits, notes, unusable = {}, [], []
    for name, texts in cells.items():
        if name in numeric:
            numbers: list[float] = []
            try:
                numbers.extend(map(notation.parse, numeric[name]))
            except ValueError as problem:
                notes.append(on_error(name, len(numbers), problem))
                continue
            values = np.where(np.isfinite(numbers), numbers, np.nan)
        else:
            values = _levels(name, texts, notes)
        if _is_informative(name, values):
            traits[name] = values
        else:
            unusable.append(name)
    if unusable:
        message = (
            f"Left out traits that are constant or that only identify samples ({len(unusable):,}): "
            f"{some(unusable)}."
        )
        notes.append(Note("unusable-traits", message, tuple(unusable)))
    return traits, notes


def _without_unit(cells: Sequence[str]) -> Sequence[str]:
    """Measurements such as "38.5 g" are numbers; a few doses such as "5 mM" stay groups."""
    matches = {cell: _UNIT.fullmatch(cell) for cell in cells if not is_gap(cell)}
    units = {match[2] if match else None for match in matches.values()}
    numbers = {cell: match[1] for cell, match in matches.items() if match and is_numeral(match[1])}
    if len(numbers) == len(matches) > _MANY and len(units) == 1:
        return [numbers.get(cell, cell) for cell in cells]
    return cells


def _is_numeric(cells: Sequence[str]) -> bool:
    """All numbers, or so many different ones that the few words must be slips."""
    kinds = Counter(is_numeral(cell) for cell in set(cells) if not is_gap(cell))
    dated = any(re.fullmatch(r"\d\d?\.\d\d?\.\d+", cell) for cell in cells)
    enough = max(_MANY, 3 * kinds[False]) if kinds[False] else 1
    return kinds[True] >= enough and not dated


def _levels(name: str, cells: Sequence[str], notes: list[Note]) -> Array:
    """Text with "" for a blank. Spellings of one level become its commonest; Aa is not aa."""
    counts = Counter(cell for cell in cells if cell.lower() not in BLANKS)
    usual: dict[str, str] = {}
    levels = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        plain = " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())
        key = cell if _GENOTYPE.fullmatch(cell) else plain
        levels[cell] = usual.setdefault(key, cell)
    merged = tuple(f"{cell} as {level}" for cell, level in levels.items() if cell != level)
    if merged:
        message = f"In the trait {name!r}, read other spellings ({len(merged):,}): {some(merged)}."
        notes.append(Note("trait-levels", message, merged))
    return np.array([levels.get(cell, "") for cell in cells], str)


def _is_informative(name: str, values: Array) -> bool:
    numeric = values.dtype.kind == "f"
    known = values[~np.isnan(values)] if numeric else values[values != ""]
    distinct = len(np.unique(known))
    identifies = distinct > 0.9 * len(known) and (not numeric or not name or name in ANY_ID)
    return distinct > 1 and not identifies
