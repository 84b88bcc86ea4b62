"""Messages for Python callers: errors name arguments and not flags, and warnings are logged."""

import logging
import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar, get_args

from coexa.api.options import RunOptions
from coexa.model import CoexaError, Note
from coexa.model.reads import recording_reads

_P = ParamSpec("_P")
_R = TypeVar("_R")

_FLAG = re.compile(r"(?<![\w/-])--(no-)?([a-z][a-z0-9]*(?:-[a-z0-9]+)*)(?: (\w+(?:-\w+)*))?")
_ARGUMENTS = RunOptions.__annotations__ | {"largest": bool, "refresh": bool, "force": bool}


def in_python_terms(message: str) -> str:
    """Restate flags as arguments: ``--input-scale log`` becomes ``input_scale="log"``."""
    return _FLAG.sub(_as_argument, message)


def _as_argument(flag: re.Match[str]) -> str:
    negated, name, next_word = flag[1], flag[2].replace("-", "_"), flag[3]
    kind = _ARGUMENTS.get(name)
    is_advice = kind is not bool and flag.string[: flag.start()].endswith("add ")
    if next_word and (next_word in get_args(kind) or is_advice):
        return f'{name}="{next_word}"'
    value = str(not negated) if kind is bool else "…"
    return f"{name}={value}" + (f" {next_word}" if next_word else "")


def public(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Make a function one command, which never writes over a file that it has read.

    Its errors name Python arguments; the command line shows them as they were raised.
    """

    @wraps(function)
    def called(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            with recording_reads():
                return function(*args, **kwargs)
        except CoexaError as error:
            error.args = (in_python_terms(error.message),)
            raise

    return called


def warn_of(notes: Iterable[Note]) -> None:
    """Log the notes that limit how far results can be trusted. Python shows them by default."""
    for note in notes:
        if note.warning:
            logging.getLogger("coexa").warning(in_python_terms(note.message))
