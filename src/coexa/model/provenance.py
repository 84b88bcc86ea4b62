"""Where data came from, and what was done to it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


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


@dataclass(frozen=True)
class InputFile:
    """A `Source`, and its role in the analysis, such as "traits"."""

    role: str
    name: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class MethodFacts:
    """What the report says of a method. It is kept with the results, since methods come and go.

    Attributes
    ----------
    compared
        Whether the sweep names it, so that it takes part in the quartiles.
    summary, family, overlaps, leaves_out, citation
        As its `Method` declares; unknown for another tool's modules.
    """

    compared: bool = True
    summary: str = ""
    family: str = ""
    overlaps: bool | None = None
    leaves_out: bool | None = None
    citation: str = ""


@dataclass(frozen=True, kw_only=True)
class Provenance(Mapping[str, Any]):
    """How an analysis was made. As a mapping, it gives the same as plain dictionaries and lists.

    Attributes
    ----------
    command
        Whether coexa found the modules, or only scored them.
    preset
        The name of the sweep, if there was one.
    identity
        A digest that differs whenever the outputs could.
    methods
        Each method that took part, by name.
    seed, divide_by_five
        The arguments of those names.
    versions
        Those of coexa, Python and the numerical libraries.
    inputs
        The files that were read.
    """

    command: Literal["run", "score"]
    preset: str | None = None
    identity: str
    methods: Mapping[str, MethodFacts]
    seed: int = 0
    divide_by_five: bool = False
    versions: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[InputFile, ...] = ()

    def __getitem__(self, name: str) -> Any:
        return asdict(self)[name]

    def __iter__(self) -> Iterator[str]:
        return (entry.name for entry in fields(self))

    def __len__(self) -> int:
        return len(fields(self))
