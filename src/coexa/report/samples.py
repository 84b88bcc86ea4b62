"""The samples as figures show them: their traits, their arrangement, and their likeness."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from coexa._arrays import Array
from coexa.model import Dataset
from coexa.model.errors import unknown
from coexa.model.levels import is_numeric, level_codes, level_names, ordered_levels
from coexa.prepare.profiles import centred
from coexa.report.style import PALETTE
from coexa.report.trees import average_dendrogram

GENES_FOR_LIKENESS = 1000
MOST_IN_A_TREE = 300
DATA_SET = "data set"

_INFERRED = "inferred condition"
_MAX_STEPS = 20  # a repeated number with more distinct values than this is a measurement
_FINEST_STEP = 1 / 50  # of the range; closer steps, as of doses, are spaced evenly


@dataclass(frozen=True, eq=False)
class ShownTrait:
    """A trait as positions along an axis.

    Attributes
    ----------
    kind
        A measurement is drawn as points, groups as means, and a series as means joined by lines.
    values
        Each sample's position; NaN for a blank.
    positions, levels
        The position and the name of each group or step. A measurement has none.
    """

    name: str
    kind: Literal["measurement", "groups", "series"]
    values: Array
    positions: list[float] = field(default_factory=list)
    levels: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, name: str, values: Array, is_time: bool = False, declared: Sequence[str] = ()
    ) -> Self:
        """From a column of the sample sheet."""
        steps, numeric = ordered_levels(values), is_numeric(values)
        known = np.count_nonzero(level_codes(values) >= 0)
        if numeric and not is_time and len(steps) > min(_MAX_STEPS, known / 2):
            return cls(name, "measurement", values)
        to_scale = numeric and np.all(np.diff(steps) >= _FINEST_STEP * np.ptp(steps))
        positions = steps if to_scale else np.arange(len(steps), dtype=float)
        placed = np.append(positions, np.nan)[level_codes(values, declared)]
        kind: Literal["series", "groups"] = "series" if numeric or is_time else "groups"
        return cls(name, kind, placed, positions.tolist(), level_names(values, declared))

    def among(self, levels: Sequence[str]) -> Self:
        """The same groups at their places among these, so that they have the same colours."""
        if self.kind != "groups" or not set(self.levels) <= set(levels):
            return self
        places = np.array([*map(levels.index, self.levels), np.nan])
        values = places[np.nan_to_num(self.values, nan=-1).astype(int)]
        return replace(self, values=values, positions=[*range(len(levels))], levels=[*levels])

    @property
    def can_colour(self) -> bool:
        """Whether each of its levels can have a colour of its own."""
        return 1 < len(self.levels) <= len(PALETTE)


class Likeness(NamedTuple):
    """How the samples lie, by the genes that vary most.

    Attributes
    ----------
    components, shares
        The first two principal components (samples, 2), and the share of variance in each.
    order, brackets
        A dendrogram of their Euclidean distances; empty if there are too many samples to name.
    """

    components: Array
    shares: Array
    order: Array
    brackets: Array


class SampleView:
    """The analysed samples, in the user's order."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._design = dataset, dataset.design
        self.names = [dataset.expression.samples[sample] for sample in dataset.sample_order]
        self.subjects = self._design.subjects[dataset.sample_order]
        self._designs = self._design.parts or (self._design,)
        self.times = [design.time for design in self._designs if design.time]
        self.noun = "metacell" if dataset.cells else "sample"

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def traits(self) -> dict[str, ShownTrait]:
        """The traits that vary, less those that only name the samples."""
        order, sheet = self._dataset.sample_order, self._dataset.traits
        levels = sheet.levels if sheet else {}
        shown = (
            ShownTrait.of(name, values[order], name in self.times, levels.get(name, ()))
            for name, values in self._columns().items()
            if len(ordered_levels(values)) > 1
        )
        kept = {t.name: t for t in shown if t.kind != "groups" or len(t.levels) < len(self)}
        of_cells = self._dataset.cells.groups if self._dataset.cells else {}
        return kept | {n: kept[n].among(own.levels) for n, own in of_cells.items() if n in kept}

    def _columns(self) -> dict[str, Array]:
        """The sample sheet, with what is known of the design besides."""
        dataset, design = self._dataset, self._design
        columns = dict(dataset.traits.columns) if dataset.traits else {}
        if len(dataset.dataset_names) > 1:
            columns[DATA_SET] = np.array(dataset.dataset_names)[design.datasets]
        if not (dataset.cells or any(own.factors for own in self._designs)):
            in_order = design.conditions[dataset.sample_order].tolist()
            first = dict(zip(in_order[::-1], self.names[::-1], strict=True))
            if len(first) <= len(self) / 2:
                named = [f"{first[condition]}…" for condition in design.conditions.tolist()]
                columns.setdefault(_INFERRED, np.array(named))
        return columns

    @cached_property
    def designed(self) -> list[str]:
        """The traits that the experiment varies, the time or the cell type first."""
        cells, factors = self._dataset.cells, (f for own in self._designs for f in own.factors)
        of_cells = (cells.cell_type, *cells.conditions) if cells else ()
        names = (*self.times, *of_cells, *factors, _INFERRED)
        return [name for name in dict.fromkeys(names) if name in self.traits]

    def trait(self, name: str) -> ShownTrait:
        """The trait of this name."""
        if name not in self.traits:
            raise unknown("trait", name, self.traits)
        return self.traits[name]

    def colouring(self, along: str | None) -> str | None:
        """The trait that colours a profile along another: the data set, or the next factor."""
        others = (self.traits.get(name) for name in (DATA_SET, *self.designed) if name != along)
        return next((trait.name for trait in others if trait and trait.can_colour), None)

    def order(self, *traits: ShownTrait | None) -> Array:
        """The samples sorted by the first trait, then the next; blanks come last."""
        keys = [trait.values for trait in traits if trait]
        return np.lexsort([np.arange(len(self)), *keys[::-1]])

    def means(self, values: Array, along: ShownTrait, among: Array) -> tuple[Array, Array]:
        """The mean and its standard error at each of a trait's positions, `among` some samples.

        A subject's repeated samples count once. The mean of none is NaN, as is the error of one.
        """
        means, errors = np.full((2, len(along.positions)), np.nan)
        for step, position in enumerate(along.positions):
            here = among & (along.values == position) & np.isfinite(values)
            subjects = np.unique(self.subjects[here], return_inverse=True)[1]
            units = np.bincount(subjects, values[here]) / np.bincount(subjects)
            if len(units):
                means[step] = units.mean()
            if len(units) > 1:
                errors[step] = units.std(ddof=1) / len(units) ** 0.5
        return means, errors

    @cached_property
    def likeness(self) -> Likeness:
        """The principal components and the tree."""
        rows = np.nan_to_num(centred(self._dataset.expression.values))
        varying = np.argsort(-np.einsum("ij,ij->i", rows, rows), kind="stable")
        rows = rows[varying[:GENES_FOR_LIKENESS]][:, self._dataset.sample_order]
        rows = np.pad(rows, ((0, int(len(rows) < 2)), (0, 0)))  # one gene has no second component
        wide = len(self) > len(rows)
        products = rows @ rows.T if wide else rows.T @ rows
        variances, vectors = (part[..., :-3:-1] for part in np.linalg.eigh(products))
        components = rows.T @ vectors if wide else vectors * np.sqrt(variances.clip(0))
        components *= np.where((components**3).sum(axis=0) < 0, -1, 1)  # the sign is arbitrary
        order, brackets = np.empty(0, np.intp), np.empty((0, 4, 2))
        if len(self) <= MOST_IN_A_TREE:
            products = rows.T @ rows
            lengths = np.diag(products)
            squares = lengths[:, None] + lengths - 2 * products
            order, brackets = average_dendrogram(np.sqrt(squares.clip(0)))
        return Likeness(components, variances / (rows**2).sum(), order, brackets)
