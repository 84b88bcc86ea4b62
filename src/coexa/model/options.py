"""Records of declared options, from which checks, command-line options and docs all derive."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from coexa.model.errors import unknown
from coexa.model.parameters import Parameter


def option(kind: type[Parameter], **declaration: Any) -> Any:
    """A field of an `Options` record, declared as a parameter of this kind."""
    default = kind("", **declaration).default
    return field(default=default, metadata={"kind": kind, "declaration": declaration})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A record whose fields are each an `option`, and are checked when it is made."""

    def __post_init__(self) -> None:
        for parameter in self.parameters():
            object.__setattr__(self, parameter.name, parameter.check(getattr(self, parameter.name)))

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> Self:
        """The record with these choices, and a clear error for an unknown name."""
        names = [choice.name for choice in fields(cls)]
        for name in choices:
            if name not in names:
                raise unknown("option", name, names)
        return cls(**choices)

    @classmethod
    def parameters(cls) -> tuple[Parameter, ...]:
        """The declaration of each choice."""
        return tuple(f.metadata["kind"](f.name, **f.metadata["declaration"]) for f in fields(cls))

    @classmethod
    def pop_choices(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """Take this record's choices out of some keyword arguments."""
        return {f.name: arguments.pop(f.name) for f in fields(cls) if f.name in arguments}
