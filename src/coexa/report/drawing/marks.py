"""What a figure is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from coexa._arrays import Array
from coexa.report.style import INK

FONT_SIZE = 9.0


class Text(NamedTuple):
    """One line of text, whose middle is at the height `y`. An upright text reads upwards."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    size: float = FONT_SIZE
    colour: str = INK
    upright: bool = False
    module: str = ""
    """The module that the text links to in the report."""


class Line(NamedTuple):
    """Straight segments through the points; NaN lifts the pen."""

    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    width: float = 1.0


class Dots(NamedTuple):
    """Discs of one colour. A point with NaN is left out."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    radius: float = 2.0


class Box(NamedTuple):
    """A filled rectangle, by its two edges along each axis."""

    x: tuple[float, float]
    y: tuple[float, float]
    colour: str


class Image(NamedTuple):
    """Cells as uint8 (rows, columns, 3), from the left edge to the right and the top one down."""

    x: tuple[float, float]
    y: tuple[float, float]
    pixels: Array


Mark: TypeAlias = Text | Line | Dots | Box | Image


@dataclass(frozen=True)
class Axis:
    """The values at the left or bottom end and at the other, and what is written along them."""

    start: float
    end: float
    label: str = ""
    ticks: Sequence[float] = ()
    names: Sequence[str] = ()
    ruled: bool = False
    size: float = FONT_SIZE
    modules: Sequence[str] = ()
    """The module, or "", that each of `names` links to."""

    @classmethod
    def around(cls, values: ArrayLike, label: str = "", margin: float = 0.05) -> Self:
        """A ruled axis that covers the values, with ticks at round numbers."""
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
        if high - low <= 1e-9 * abs(high):
            high = low + (abs(low) or 1)
        low, high = low - margin * (high - low), high + margin * (high - low)
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 6)
        ticks = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return cls(low, high, label, ticks, [f"{tick:g}" for tick in ticks], ruled=True)

    @classmethod
    def logarithmic(cls, values: ArrayLike, label: str) -> Self:
        """A ruled axis for marks at log10 of these positive values, named by the values."""
        logs = np.log10(np.asarray(values, float))
        low, high = (np.nanmin(logs), np.nanmax(logs)) if np.isfinite(logs).any() else (0, 1)
        low, high = low - 0.35, high + 0.15
        steps = (1, 2, 5) if high - low < 3 else (1,)
        numbers = [step * 10**power for power in range(math.ceil(high)) for step in steps]
        numbers = [number for number in numbers if low <= math.log10(number) <= high]
        ticks, names = [*map(math.log10, numbers)], [f"{number:,}" for number in numbers]
        return cls(low, high, label, ticks, names, ruled=True)

    @classmethod
    def of_rows(
        cls, names: Sequence[str], modules: Sequence[str] = (), size: float = FONT_SIZE
    ) -> Self:
        """Named rows from the top down; row i runs from i to i + 1."""
        middles = [row + 0.5 for row in range(len(names))]
        return cls(len(names), 0, "", middles, names, size=size, modules=modules)

    @classmethod
    def of_columns(cls, names: Sequence[str], label: str = "", size: float = FONT_SIZE) -> Self:
        """Named columns from the left; column i runs from i to i + 1."""
        middles = [column + 0.5 for column in range(len(names))]
        return cls(0, len(names), label, middles, names, size=size)


@dataclass(frozen=True)
class Panel:
    """A plotting area of this size. Its labels lie outside it."""

    width: float
    height: float
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""


Drawing: TypeAlias = Sequence[Sequence[Panel]]
"""Rows of panels."""
