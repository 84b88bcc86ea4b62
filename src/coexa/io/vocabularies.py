"""The ids of public vocabularies, wherever annotation tools put them in a cell."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from coexa.io.numbers import is_gap

# In order of preference. The last three say what a protein is rather than what it takes part in.
_IDS = {
    "GO": r"GO:\d+",
    "KEGG": r"\b(?:path:[a-z]{2,4}|ko|map|KEGG: ?)\d{5}\b",
    "Reactome": r"R-[A-Z]{3}-\d+",
    "MetaCyc": r"MetaCyc: ?[\w+-]+",
    "phenotypes": r"\b(?:HP|MP|DOID|PO):\d+",
    "InterPro": r"IPR\d{6}",
    "Pfam": r"\bPF\d{5}\b",
    "KO": r"\bK\d{5}\b",
    "EC": r"\bEC:\d[\d.n-]*",
}
VOCABULARIES = tuple(_IDS)
_SPACES = str.maketrans(",;|/", "    ")
_KEGG_ROOT = "ko00001"  # marks eggNOG's BRITE hierarchies, whose ids look like those of pathways
_MIN_SHARE = 0.2  # InterProScan has Pfam's ids in a column that it shares with other databases


@cache
def _pattern(*vocabularies: str) -> re.Pattern[str]:
    """One vocabulary alone is found many times faster than all of them."""
    return re.compile("|".join(_IDS[name] for name in vocabularies))


def vocabulary_of(term: str) -> str:
    """The vocabulary of an id, or ""."""
    return next((name for name in _IDS if _pattern(name).fullmatch(term)), "")


def has_id(text: str) -> bool:
    """Whether the id of any vocabulary is somewhere in the text."""
    return any(_pattern(name).search(text) for name in _IDS)


def vocabularies_in(cells: Iterable[str]) -> tuple[str, ...]:
    """The vocabularies of a column; none if its cells only mention an id here and there."""
    filled = [cell for cell in cells if not is_gap(cell)]
    text = "\n".join(filled)
    found = tuple(name for name in _IDS if _pattern(name).search(text))
    if 2 * text.count(_KEGG_ROOT) > len(filled):
        return ()
    holding = sum(map(bool, map(_pattern(*found).search, filled))) if found else 0
    return found if holding >= _MIN_SHARE * len(filled) else ()


def split_list(cell: str) -> list[str]:
    """The items of a list of ids, whatever separates them."""
    return cell.translate(_SPACES).split()


def terms_in(cell: str, vocabularies: Sequence[str]) -> list[str]:
    """The ids of these vocabularies in a cell. With none asked for, its term or its list of ids."""
    if not vocabularies:
        parts = split_list(cell)
        are_ids = all(part[0].isalpha() and part[-4:].isdigit() for part in parts)
        return [] if is_gap(cell) else parts if are_ids else [" ".join(cell.split())]
    terms = _pattern(*vocabularies).findall(cell)
    if "KEGG" in vocabularies:  # eggNOG lists each pathway twice, as ko00010 and map00010
        return [term for term in terms if term[:3] != "map" or f"ko{term[3:]}" not in terms]
    return terms


def names_in(cell: str, vocabularies: Sequence[str]) -> dict[str, str]:
    """The names that stand beside the ids of a cell."""
    pattern = _pattern(*vocabularies)
    texts, names = pattern.split(cell), {}
    for term, before, after in zip(pattern.findall(cell), texts, texts[1:], strict=False):
        if after.count("^") >= 2:  # Trinotate: GO:0006412^biological_process^translation`
            names[term] = after.split("^")[2].rstrip("`")
        elif after.startswith("~"):  # DAVID: GO:0006412~translation,
            names[term] = after[1:].rstrip(",; ")
        elif before.endswith((" [", " (")):  # UniProt: translation [GO:0006412];
            names[term] = before[:-2].lstrip("]);, ")
    return names
