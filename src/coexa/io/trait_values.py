"""Decide which columns of a sample sheet are numbers, which are groups, and which are neither."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import compress

import numpy as np

from coexa._arrays import Array
from coexa.io.headings import ANY_ID, Heading
from coexa.io.notes import listing
from coexa.io.numbers import Notation, is_blank, is_gap, is_numeral
from coexa.model import Note
from coexa.prepare.cleaning import missing_codes
from coexa.prepare.covariates import known_values

_NOMINAL = Heading(
    "(.*batch|plate|lane|(seq|sequencing)?run|flowcell|chip|slide|cage|litter|site|cent(er|re)|"
    "group|class|condition|tissue|strain|cellline|rep(licate)?|donor|subject|patient|mouse|animal|"
    r"clusters?|louvain|leiden)(id|no|nr|num|number|\d)?"
)
_UNIT = re.compile(r"(.*?\d) ?(%|[^\W\d]+(?:/\w+)?|)")
_UNKNOWN = Heading("unknown|missing|not(available|applicable|reported|determined|recorded)")
_SPACING = re.compile(r"(?<=\D)[\s_]+|[\s_]+(?=\D)|(?<=[a-z])-(?=[a-z])|\.$")
_GENOTYPE = re.compile(r"((\w)/?\2 ?)+", re.I)
_MANY = 5

OnError = Callable[[str, int, ValueError], Note]
"""Given a trait, a sample's position and its problem: raises, or explains the trait's absence."""


def typed_traits(
    cells: Mapping[str, Sequence[str]], on_error: OnError, separator: str = "\t"
) -> tuple[dict[str, Array], list[Note]]:
    """Each usable trait as floats or text, and notes on the others."""
    known = {n: ["" if _is_unknown(c) else c for c in texts] for n, texts in cells.items()}
    numeric = {n: _without_unit(texts) for n, texts in known.items() if n not in _NOMINAL}
    numeric = {name: texts for name, texts in numeric.items() if _is_numeric(texts)}
    notation = Notation.of(numeric.values(), separator)
    traits, notes, unusable, blanked = {}, [], [], []
    for name, texts in known.items():
        if name in numeric:
            numbers: list[float] = []
            try:
                numbers.extend(map(notation.parse, numeric[name]))
            except ValueError as problem:
                notes.append(on_error(name, len(numbers), problem))
                continue
            values = np.array(numbers)
            values[np.isinf(values) | missing_codes(values)] = np.nan
        else:
            values = _levels(name, texts, notes)
        if _is_informative(name, values):
            traits[name] = values
            blanks = set(compress(cells[name], ~known_values(values)))
            blanked += [f"{cell} in {name}" for cell in sorted(blanks) if not is_gap(cell)]
        else:
            unusable.append(name)
    notes += listing("blank-traits", "Cells of traits that were read as blank", blanked)
    what = "Left out traits that are constant or that only identify samples"
    notes += listing("unusable-traits", what, unusable)
    return traits, notes


def _is_unknown(cell: str) -> bool:
    return is_blank(cell) or cell in _UNKNOWN or cell.lower() == "n.d."  # ND is a normal diet


def _without_unit(cells: Sequence[str]) -> Sequence[str]:
    """Measurements such as "38.5 g" are numbers; a few doses such as "5 mM" stay groups."""
    matches = {cell: _UNIT.fullmatch(cell) for cell in cells if not is_gap(cell)}
    numbers = {cell: match[1] for cell, match in matches.items() if match and is_numeral(match[1])}
    units = [match[2] for match in matches.values() if match and match[2]]
    usual = len(set(units)) == 1 and 2 * len(units) > len(matches)
    if usual and (len(numbers) > _MANY or units[0] == "%"):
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
    counts = Counter(filter(None, cells))
    usual: dict[str, str] = {}
    levels = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        plain = _SPACING.sub("", unicodedata.normalize("NFKC", cell).casefold())
        key = cell if _GENOTYPE.fullmatch(cell) else plain
        levels[cell] = usual.setdefault(key, cell)
    merged = [f"{cell} as {level}" for cell, level in levels.items() if cell != level]
    notes += listing("trait-levels", f"In the trait {name!r}, read other spellings", merged)
    return np.array([levels.get(cell, "") for cell in cells], str)


def _is_informative(name: str, values: Array) -> bool:
    numeric = values.dtype.kind == "f"
    known = values[known_values(values)]
    distinct = len(np.unique(known))
    identifies = distinct > 0.9 * len(known) and (not numeric or not name or name in ANY_ID)
    return distinct > 1 and not identifies
