"""Find censored survival in a sample sheet: a column of follow-up times and one of events."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array
from coexa.model.levels import is_known, is_numeric, level_names

_WORDS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_FUSED = re.compile(r"\b(fu|surv|os|pfs|dfs|rfs)(time|stat|status|event|days|months)\b")
_DURATION = re.compile(r"t|time|days?|weeks?|months?|mos?|years?|yrs?|duration|tte")
_STATUS = re.compile(r"e|status|stat|events?|ind|indicator|flag|outcome|cens\w*|cnsr")
_FILLER = re.compile(r"to|of|in|from|last|is|ch|y|n")
_FOLLOW_UP = re.compile(
    r"os|overall|surv|survival|vital|death|dead|died|deceased|alive|fu|follow|up|followup|contact"
)
_ENDPOINT = re.compile(
    r"(p|d|r|e|dm|dr|m|lr)f[si]|dss|css|ttp|bcr|relapsed?|recurrence|progression|metastasis"
)
_HAPPENED = re.compile(
    r"1\b.*|yes|y|true|t|dead.*|deceased|died.*|death|dod|event|recurr.*|relapse.*|progress(ed|ion)"
)
_CENSORED = re.compile(r"0\b.*|no\b.*|n|false|f|alive.*|living|censored|ned|.*free")
_INVERTED = {"censored", "cnsr", "alive"}
_UNCLEAR = {"cens", "censor", "censoring"}  # 1 is an event in R's data sets, and censored in SAS's


class Survival(NamedTuple):
    """A time to an event, for each sample.

    Attributes
    ----------
    columns
        The traits that hold it: the times, and last the events.
    time
        The follow-up, with NaN for a blank.
    event
        1 where the event happened, 0 where follow-up ended first, and NaN for a blank. None if
        the sheet does not show which is which.
    """

    columns: tuple[str, ...]
    time: Array
    event: Array | None


def survival_outcomes(columns: Mapping[str, Array]) -> list[Survival]:
    """The pairs such as OS.time and OS, PFS_MONTHS and PFS_STATUS, or time and status.

    Names alone do not decide: the times must be mostly distinct, unlike those of a time course,
    and the events must have two values that mean yes and no.
    """
    outcomes = []
    times = {name: _words(name) for name, values in columns.items() if _is_follow_up(name, values)}
    for name, values in columns.items() if times else ():
        words = _words(name)
        if not any(p.fullmatch(w) for w in words for p in (_STATUS, _FOLLOW_UP, _ENDPOINT)):
            continue
        paired = [time for time in times if _topic(times[time]) == _topic(words)]
        if not paired and not _topic(words):  # a bare "status" serves the only time there is
            paired = [
                t for t in times if len(times) == 1 and any(map(_ENDPOINT.fullmatch, times[t]))
            ]
        if not paired or (event := _events(words, values)) is None:
            continue
        # TCGA keeps the times of the dead and of the living in two columns.
        paired.sort(key=lambda time: "death" not in times[time])
        follow_up = columns[paired[0]]
        for time in paired[1:]:
            if not (is_known(follow_up) & is_known(columns[time])).all():
                follow_up = np.where(is_known(follow_up), follow_up, columns[time])
        unclear = is_numeric(values) and _UNCLEAR.intersection(words)
        outcomes.append(Survival((*paired, name), follow_up, None if unclear else event))
        times = {time: words for time, words in times.items() if time not in paired}
    return outcomes


def _words(name: str) -> list[str]:
    words = " ".join(_WORDS.findall(name)).lower()
    return _FUSED.sub(r"\1 \2", words).split()


def _topic(words: list[str]) -> set[str]:
    """What a column is about, such as {"pfs"}; empty for overall survival or plain follow-up."""
    generic = (_DURATION, _STATUS, _FILLER, _FOLLOW_UP)
    topic = {word for word in words if not any(pattern.fullmatch(word) for pattern in generic)}
    return {word for word in topic if _ENDPOINT.fullmatch(word)} or topic


def _is_follow_up(name: str, values: Array) -> bool:
    if not is_numeric(values):
        return False
    words, known = _words(name), values[is_known(values)]
    distinct = len(np.unique(known))
    if distinct < 3 or known.min() < 0:
        return False
    if any(_FOLLOW_UP.fullmatch(word) or _ENDPOINT.fullmatch(word) for word in words):
        return True
    return any(map(_DURATION.fullmatch, words)) and distinct > max(8, min(len(known) / 2, 30))


def _events(words: list[str], values: Array) -> Array | None:
    """The values as 1 and 0, or None if they do not mean yes and no."""
    known = is_known(values)
    if is_numeric(values):
        if level_names(values) not in (["0", "1"], ["1", "2"]):
            return None
        happened, plain = values == np.nanmax(values), True
    else:
        cells = [cell.lower() for cell in values]
        happened = np.array([bool(_HAPPENED.fullmatch(cell)) for cell in cells])
        censored = np.array([bool(_CENSORED.fullmatch(cell)) for cell in cells])
        if not (happened | censored)[known].all():
            return None
        happened &= ~censored
        plain = bool({"yes", "y", "true", "t", "1"}.intersection(cells))
    if plain and _INVERTED.intersection(words):
        happened = ~happened
    return np.where(known, happened, np.nan)
