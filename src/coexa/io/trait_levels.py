"""The groups of a text column: which cells are blank, and which spellings are one level."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from coexa._arrays import Array
from coexa.io.notes import listing
from coexa.io.numbers import is_blank
from coexa.model import Note

_UNKNOWN = {"unknown", "missing", "n.d.", "'--"} | {  # ND is a normal diet; '-- is the GDC's blank
    f"not {what}" for what in ("available", "applicable", "reported", "determined", "recorded")
}
_CONTINENTS = {"AF", "AS", "EU", "NA", "OC", "SA"}
_TOKEN = re.compile(r"[^\W\d_]+|\d+|(?<![^\W\d_])-|-(?![^\W\d_])|[^\w\s-]")
_GENOTYPE = re.compile(r"((\w)/?\2 ?)+", re.I)
_GENETIC_HEADINGS = ("geno", "allele", "strain", "mutant", "mutation")
_ALWAYS_WORDS = ("wild", "type", "wildtype", "wt", "ko", "mutant", "control", "null", "no")


def says_unknown(cell: str) -> bool:
    """Whether a cell is words for "not known", such as "[Not Available]"."""
    return cell.casefold().strip("[]").replace("_", " ") in _UNKNOWN


def as_levels(name: str, cells: Sequence[str], notes: list[Note]) -> Array:
    """Text with "" for a blank. Spellings that surely mean one level become its commonest."""
    cells = [cell[:-2] if cell[-2:] == ".0" and cell[:-2].isdigit() else cell for cell in cells]
    counts = Counter(cells)
    has_region = len(counts.keys() & _CONTINENTS) > 2 and counts.keys() <= {"", *_CONTINENTS}
    for cell in [*counts]:
        is_level = cell.casefold() == "null" or (cell and has_region)
        if says_unknown(cell) or (is_blank(cell) and not is_level):
            del counts[cell]
    alike = defaultdict(list)
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        alike[_letters_and_numbers(cell)].append(cell)
    is_genetic = any(word in name.casefold() for word in _GENETIC_HEADINGS)
    levels: dict[str, str] = {}
    for spellings in alike.values():
        usual: dict[str, str] = {}
        for cell in spellings:
            is_slip = counts[cell] == 1 < counts[spellings[0]] and not _GENOTYPE.fullmatch(cell)
            sure = usual.setdefault(_words(cell, is_genetic), cell)
            levels[cell] = spellings[0] if is_slip and sure == cell else sure
    if len(set(levels.values())) == 1:  # then the spelling is all that the column records
        levels = {cell: cell for cell in levels}
    merged = [f"{cell} as {level}" for cell, level in levels.items() if cell != level]
    notes += listing("trait-levels", f"In the trait {name!r}, read other spellings", merged)
    kept = ([*dict.fromkeys(map(levels.__getitem__, spellings))] for spellings in alike.values())
    apart = [" and ".join(k) for k in kept if len(k) > 1 and not _GENOTYPE.fullmatch(k[0])]
    what = f"In the trait {name!r}, these are different groups; if they are not, spell them alike"
    notes += listing("similar-levels", what, apart, warning=True)
    return np.array([levels.get(cell, "") for cell in cells], str)


def _letters_and_numbers(cell: str) -> str:
    """A level without its case and spacing, but for that which parts two numbers."""
    tokens = _TOKEN.findall(cell.casefold().removesuffix("."))
    return "".join(f"{token} " if token.isdigit() else token for token in tokens)


def _words(cell: str, is_genetic: bool) -> str:
    """A level without the case and spacing of ordinary words.

    Those of short or mixed ones carry meaning, as in Aa, mM and phyB, and so do a gene's capitals.
    """

    def plain(token: str) -> str:
        is_word = (len(token) > 2 and token[1:].islower()) or (len(token) > 3 and token.isupper())
        is_word &= not (is_genetic or _GENOTYPE.fullmatch(token))
        is_word |= token.casefold() in _ALWAYS_WORDS
        return token.casefold() if is_word else f" {token.replace('µ', 'μ')} "

    return "".join(map(plain, _TOKEN.findall(cell.removesuffix("."))))
