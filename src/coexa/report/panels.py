"""The panels that several figures share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coexa._arrays import Array
from coexa.report.drawing import Axis, Box, Dots, Image, Line, Mark, Panel, Text
from coexa.report.drawing.layout import text_width
from coexa.report.samples import SampleView, ShownTrait
from coexa.report.style import (
    BLUE_TO_RED,
    INK,
    PALE_TO_GREEN,
    PALETTE,
    UNASSIGNED,
    WHITE,
    Z_LIMIT,
    colour,
    rgb,
    shades,
    shortened,
)
from coexa.report.view import ModuleView

ROW = 13.0
"""The height of a named row."""

_MAX_NAMES = 80
_MAX_COLUMNS = 2000
_GOLDEN = 0.618  # its multiples spread evenly, which jitters points without a generator


def colour_bar(low: float, high: float, label: str, ramp: Sequence[str] = BLUE_TO_RED) -> Panel:
    """The key to a ramp of colours."""
    label = shortened(label, 32)
    scale = Image((0, 1), (high, low), shades(np.linspace(high, low, 64)[:, None], low, high, ramp))
    return Panel(
        9,
        max(90, text_width(label) - 10),
        Axis(0, 1),
        Axis.around([low, high], label, margin=0),
        [scale],
    )


def legend(title: str, names: Sequence[str]) -> Panel:
    """The key to the palette's colours."""
    names = [shortened(name, 30) for name in names]
    width = 12 + max(map(text_width, names))
    marks: list[Mark] = []
    for row, name in enumerate(names):
        marks += Dots([4], [row + 0.5], colour(row), 3.5), Text(12, row + 0.5, name, "start")
    return Panel(width, ROW * len(names), Axis(0, width), Axis(len(names), 0), marks, title)


def trait_keys(*traits: ShownTrait | None) -> list[Panel]:
    """The key to the colours that `trait_colours` gives each trait, where there can be one."""
    keys = []
    for trait in filter(None, traits):
        if trait.kind == "groups":
            keys += [legend(trait.name, trait.levels)] * trait.can_colour
        else:
            ends = np.nanmin(trait.values), np.nanmax(trait.values)
            key = colour_bar(*ends, trait.name, PALE_TO_GREEN)
            if steps := trait.levels:
                key = replace(key, y=replace(key.y, ticks=ends, names=[steps[0], steps[-1]]))
            keys.append(key)
    return keys


def trait_colours(trait: ShownTrait) -> Array:
    """Each sample's red, green and blue: the palette for groups, and else a ramp."""
    values = trait.values
    if trait.kind != "groups":
        return shades(values, np.nanmin(values), np.nanmax(values), PALE_TO_GREEN)
    return rgb([*PALETTE, UNASSIGNED])[np.nan_to_num(values % len(PALETTE), nan=-1).astype(int)]


def as_hex(pixel: Array) -> str:
    """Red, green and blue as a colour's text."""
    return f"#{pixel.tobytes().hex()}"


def coloured_points(x: Array, y: Array, colours: Array, radius: float) -> list[Mark]:
    """Dots that each have their own red, green and blue. The darkest lie on top."""
    distinct, which = np.unique(colours, axis=0, return_inverse=True)
    groups = reversed([*enumerate(map(as_hex, distinct))])
    return [Dots(x[which.ravel() == n], y[which.ravel() == n], c, radius) for n, c in groups]


def dendrogram_line(brackets: Array) -> Line:
    """The brackets of a tree as one line."""
    corners = np.pad(brackets, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    return Line(corners[:, 0], corners[:, 1], width=0.7)


def module_rows(view: ModuleView, modules: list[int]) -> Axis:
    """A row for each module, named with its label."""
    return Axis.of_rows([view.title(m, 32) for m in modules], [view.names[m] for m in modules])


def two_digits(values: Array) -> Array:
    """Each number as text, and nothing for NaN."""
    return np.where(np.isnan(values), "", np.vectorize("{:z.2f}".format, "O")(values))


def grid(
    values: Array, rows: Axis, columns: Sequence[str], texts: Array, ends: tuple[float, float]
) -> Panel:
    """Cells coloured from blue to red, each with its text, which may have two lines."""
    colours, marks = shades(values, *ends), list[Mark]()
    lines = [[text.split("\n") for text in row] for row in texts.tolist()]
    for (row, column), value in np.ndenumerate(values):
        if np.isfinite(value):
            marks.append(Box((column, column + 1), (row, row + 1), as_hex(colours[row, column])))
        ink = WHITE if np.isfinite(value) and colours[row, column].mean() < 128 else INK
        for place, text in enumerate(cell := lines[row][column]):
            middle = row + 0.5 + 0.42 * (place - (len(cell) - 1) / 2)
            marks += [Text(column + 0.5, middle, text, size=7, colour=ink)] * bool(text)
    cells = [cell for row in lines for cell in row]
    width = max(ROW, 3 + max(text_width(text, 7) for cell in cells for text in cell))
    height = ROW + 6 * (max(map(len, cells)) - 1)
    across = Axis.of_columns([shortened(name, 28) for name in columns])
    return Panel(width * len(columns), height * len(values), across, rows, marks)


def expression(
    samples: SampleView, z_scores: Array, rows: Axis, height: float, *traits: ShownTrait | None
) -> list[Panel]:
    """A heatmap with its keys. The samples are sorted by the traits, which are bars on top."""
    order = samples.order(*traits)[:: -(-len(samples) // _MAX_COLUMNS)]
    bars, across = [*filter(None, traits)], (0, len(order))
    bar = ROW * rows.start / height
    marks = [Image(across, (0, rows.start), shades(z_scores[:, order], -Z_LIMIT, Z_LIMIT))]
    tops = [-bar * (place + 1.2) for place in range(len(bars))]
    for trait, top in zip(bars, tops, strict=True):
        marks.append(Image(across, (top, top + 0.85 * bar), trait_colours(trait)[None, order]))
    rows = replace(
        rows,
        end=min(tops, default=0),
        ticks=[*rows.ticks, *(top + 0.42 * bar for top in tops)],
        names=[*rows.names, *(shortened(trait.name, 30) for trait in bars)],
        modules=rows.modules and [*rows.modules, *[""] * len(bars)],
    )
    if len(samples) <= _MAX_NAMES:
        columns = Axis.of_columns([shortened(samples.names[s], 24) for s in order], size=6.5)
    else:
        columns = Axis(*across, f"{len(samples):,} {samples.noun}s")
    width = max(380, 7.5 * len(columns.names)) if columns.names else 480
    heatmap = Panel(width, height * (1 - rows.end / rows.start), columns, rows, marks)
    return [heatmap, colour_bar(-Z_LIMIT, Z_LIMIT, "SD from the gene's mean"), *trait_keys(*bars)]


def profile(
    samples: SampleView,
    eigengene: Array,
    along: ShownTrait | None,
    by: ShownTrait | None,
    size: tuple[float, float],
) -> Panel:
    """An eigengene along a trait: the mean ± SE of each group or step, or else every sample.

    Samples in which the eigengene is NaN are left out.
    """
    numbers = np.arange(1.0, len(samples) + 1)
    along = along or ShownTrait(samples.noun.capitalize(), "measurement", numbers)
    groups = [by.values == position for position in by.positions] if by else [numbers > 0]
    marks, heights = list[Mark](), [eigengene[np.isfinite(along.values)]] * (along.kind != "series")
    for place, among in enumerate(groups):
        x, shade = along.values[among], colour(place)
        if along.kind == "measurement":
            marks.append(Dots(x, eigengene[among], shade))
            continue
        steps, (means, errors) = np.array(along.positions), samples.means(eigengene, along, among)
        if along.kind == "series":
            marks.append(Line(steps[np.isfinite(means)], means[np.isfinite(means)], shade, 1.3))
        else:
            shift = 0.7 * ((place + 0.5) / len(groups) - 0.5)
            jitter = (numbers[among] * _GOLDEN % 1 - 0.5) * 0.5 / len(groups)
            pale = as_hex(shades(0.35, 0, 1, (WHITE, shade)))
            marks.append(Dots(x + shift + jitter, eigengene[among], pale, 1.6))
            steps = steps + shift
        bars = np.column_stack([means - errors, means + errors, np.full(len(steps), np.nan)])
        marks += Line(steps.repeat(3), bars.ravel(), shade, 1.1), Dots(steps, means, shade, 2.5)
        heights += means, bars.ravel()
    return Panel(
        *size, _trait_axis(along), Axis.around(np.concatenate(heights), "Eigengene"), marks
    )


def _trait_axis(trait: ShownTrait) -> Axis:
    axis = Axis.around(trait.values, shortened(trait.name, 40))
    if trait.kind == "groups":
        axis = replace(axis, start=-0.5, end=len(trait.levels) - 0.5)
    elif trait.positions != [*range(len(trait.levels))] or not trait.levels:
        return axis
    every = -(-len(trait.levels) // 24)
    names = [shortened(level, 20) for level in trait.levels[::every]]
    return replace(axis, ticks=trait.positions[::every], names=names)
