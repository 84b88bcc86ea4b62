"""Where data came from, and what was done to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """An input file: its name without folders, and the SHA-256 of its bytes."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Note:
    """One change to the data, or one finding about it, for the summary, run.json and the report.

    Attributes
    ----------
    step
        A stable identifier, such as ``constant-genes``.
    message
        A whole sentence for a biologist, with the count in it.
    items
        The genes, samples or cells concerned.
    warning
        Whether it limits how far the results can be trusted.
    """

    step: str
    message: str
    items: tuple[str, ...] = ()
    warning: bool = False
