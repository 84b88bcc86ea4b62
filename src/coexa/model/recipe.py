"""How a matrix is prepared, and how its genes are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from coexa.model.errors import unknown
from coexa.model.parameters import Choice, Flag, Integer, Names, Parameter, Real


def _option(kind: type[Parameter], **declaration: Any) -> Any:
    default = kind("", **declaration).default
    return field(default=default, metadata={"kind": kind, "declaration": declaration})


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices that every method of one analysis shares. `parameters` describes each."""

    input_scale: str = _option(
        Choice,
        choices=("auto", "counts", "linear", "log"),
        default="auto",
        help="What the values are: raw counts, unlogged intensities or TPM, or ready to use (log).",
    )
    max_missing: float = _option(
        Real, low=0, high=1, default=0.5, help="Drop genes with more than this share of gaps."
    )
    min_sd: float = _option(
        Real, low=0, default=0.0, help="Drop genes whose standard deviation is below this."
    )
    top_genes: int | None = _option(
        Integer, low=1, help="Keep only this many genes, those that vary most."
    )
    covariates: tuple[str, ...] = _option(
        Names, help="Traits, such as a batch, whose effect is removed from every gene."
    )
    standardise: bool = _option(
        Flag, default=True, help="Give each gene mean 0 and SD 1 before measuring distances."
    )
    correlation: str = _option(
        Choice,
        choices=("pearson", "spearman", "bicor"),
        default="pearson",
        help="How genes are correlated; bicor is the biweight midcorrelation.",
    )
    signed: bool = _option(
        Flag, default=True, help="Keep opposite profiles apart. Otherwise similarity is |r|."
    )

    def __post_init__(self) -> None:
        for parameter in self.parameters():
            object.__setattr__(self, parameter.name, parameter.check(getattr(self, parameter.name)))

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> Self:
        """The recipe with these choices, and a clear error for a name that is none."""
        names = [choice.name for choice in fields(cls)]
        for name in choices:
            if name not in names:
                raise unknown("option", name, names)
        return cls(**choices)

    @classmethod
    def parameters(cls) -> tuple[Parameter, ...]:
        """The declaration of each choice."""
        return tuple(f.metadata["kind"](f.name, **f.metadata["declaration"]) for f in fields(cls))
