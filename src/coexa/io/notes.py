"""Notes that list what reading changed."""

from collections.abc import Sequence

from coexa.model import Note, some


def listing(step: str, what: str, items: Sequence[str], warning: bool = False) -> list[Note]:
    """The note "`what` (3): a, b, c.", or none if there are no `items`."""
    message = f"{what} ({len(items):,}): {some(items)}."
    return [Note(step, message, tuple(items), warning)] if items else []
