"""The phrases that messages share."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as "1 gene" or "1,200 genes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names, and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest
