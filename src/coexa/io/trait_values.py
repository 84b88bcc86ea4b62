"""Decide which columns of a sample sheet are numbers, which are groups, and which are neither."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress

import numpy as np

from coexa._arrays import Array
from coexa.io.headings import ANY_ID, Heading
from coexa.io.notes import listing
from coexa.io.numbers import Notation, is_gap, is_numeral
from coexa.io.trait_levels import as_levels, says_unknown
from coexa.model import Note
from coexa.model.levels import is_known, is_numeric
from coexa.prepare.cleaning import missing_codes

_NOMINAL = Heading(
    "(.*batch|.*date|plate|lane|(seq|sequencing)?run|flowcell|chip|slide|cage|litter|site|cent(er|re)|"
    "group|class|condition|tissue|strain|cellline|rep(licate)?|donor|subject|patient|mouse|animal|"
    r"clusters?|louvain|leiden)(id|no|nr|num|number|\d)?"
)
_UNIT = re.compile(r"(.*?\d) ?(%|[^\W\d]+(?:/\w+)?|)")
_ENOUGH_NUMBERS = 5

OnError = Callable[[str, int, ValueError], Note]
"""Given a trait, a sample's position and its problem: raises, or explains the trait's absence."""


def typed_traits(
    cells: Mapping[str, Sequence[str]],
    on_error: OnError,
    separator: str = "\t",
    *,
    categorical: Collection[str] = (),
    keep: Collection[str] = (),
    keep_identifiers: bool = False,
) -> tuple[dict[str, Array], list[Note]]:
    """Each usable trait as floats or text, and notes on the others.

    The `categorical` columns are groups exactly as they stand. `keep` and `keep_identifiers` are
    as for `read_traits`.
    """
    numeric = {
        name: _without_unit(["" if says_unknown(cell) else cell for cell in texts])
        for name, texts in cells.items()
        if name not in _NOMINAL and name not in categorical
    }
    numeric = {name: texts for name, texts in numeric.items() if _are_numbers(texts)}
    notation = Notation.of(numeric.values(), separator)
    # A database writes NULL for every blank, which its columns of numbers give away.
    null = "NULL" if any("NULL" in texts for texts in numeric.values()) else None
    traits, notes, unusable, blanked = {}, [], [], []
    for name, texts in cells.items():
        if name in numeric:
            numbers: list[float] = []
            try:
                numbers.extend(map(notation.parse, numeric[name]))
            except ValueError as problem:
                notes.append(on_error(name, len(numbers), problem))
                continue
            values = np.array(numbers)
            values[np.isinf(values) | missing_codes(values)] = np.nan
        elif name in categorical:
            values = np.array(texts, str)
        else:
            values = as_levels(name, ["" if cell == null else cell for cell in texts], notes)
        if name in keep or _is_informative(name, values, keep_identifiers):
            traits[name] = values
            blanks = sorted(set(compress(texts, ~is_known(values))) - {""})
            blanked += [f"{c} in {name}" for c in blanks if name not in numeric or not is_gap(c)]
        else:
            unusable.append(name)
    notes += listing("blank-traits", "Cells of traits that were read as blank", blanked)
    what = "Left out traits that are constant or that only identify samples"
    notes += listing("unusable-traits", what, unusable)
    return traits, notes


def _without_unit(cells: Sequence[str]) -> Sequence[str]:
    """Measurements such as "38.5 g" are numbers; a few doses such as "5 mM" stay groups."""
    matches = {cell: _UNIT.fullmatch(cell) for cell in cells if not is_gap(cell)}
    numbers = {cell: match[1] for cell, match in matches.items() if match and is_numeral(match[1])}
    units = [match[2] for match in matches.values() if match and match[2]]
    usual = len(set(units)) == 1 and 2 * len(units) > len(matches)
    if usual and (len(numbers) > _ENOUGH_NUMBERS or units[0] == "%"):
        return [numbers.get(cell, cell) for cell in cells]
    return cells


def _are_numbers(cells: Sequence[str]) -> bool:
    """All numbers, or so many different ones that the few words must be slips."""
    kinds = Counter(is_numeral(cell) for cell in set(cells) if not is_gap(cell))
    dated = any(len(parts) == 3 > len(parts[1]) for parts in (cell.split(".") for cell in cells))
    enough = max(_ENOUGH_NUMBERS, 3 * kinds[False]) if kinds[False] else 1
    return kinds[True] >= enough and not dated


def _is_informative(name: str, values: Array, keep_identifiers: bool) -> bool:
    known = values[is_known(values)]
    distinct = len(np.unique(known))
    may_identify = (not name or name in ANY_ID) if is_numeric(values) else not keep_identifiers
    return distinct > 1 and not (may_identify and distinct > 0.9 * len(known))
