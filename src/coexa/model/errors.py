"""The one error that coexa raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches

from coexa.model.wording import some


class CoexaError(ValueError):
    """A problem that the user can mend. The message names the place and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        """As it was raised, naming command-line flags; `str` may name Python arguments instead."""


def unknown(kind: str, name: object, known: Iterable[str]) -> CoexaError:
    """The error for a name that is not among the `known` ones."""
    choices = list(known)
    close = get_close_matches(str(name), choices, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    listed = f"Choose from: {some(choices, 30)}." if choices else "There are none."
    return CoexaError(f"Unknown {kind} {name!r}.{guess} {listed}")
