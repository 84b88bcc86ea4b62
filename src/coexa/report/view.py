"""The described modules as arrays, in the form that pages, figures and exports draw from."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from coexa._arrays import Array, offsets_of
from coexa.model import CoexaError, Results
from coexa.model.errors import unknown
from coexa.model.results import positions_of
from coexa.prepare.profiles import centred
from coexa.report.samples import SampleView, ShownTrait
from coexa.report.style import shortened
from coexa.scoring.enrichment import SIGNIFICANT


class ModuleView:
    """Modules by their row in the summary; genes hubs first; samples in the user's order."""

    def __init__(self, results: Results) -> None:
        self.results, self.dataset, self.tables = results, results.dataset, results.tables
        self.summary = results.tables.summary
        self.names: list[str] = self.summary["module"].tolist()
        self.labels: list[str] = self.summary["label"].tolist()
        self.samples = SampleView(self.dataset)
        self.eigengenes = results.tables.eigengenes.iloc[:, 1:].to_numpy(float)
        self.main = np.flatnonzero(self.summary["parent"] == "")
        self._rows = {name: row for row, name in enumerate(self.names)}
        self._offsets = offsets_of(self.summary["size"].to_numpy(np.int64))

    @property
    def evidence(self) -> str:
        """What the modules were tested for: "co-expression", "response" or "" for nothing."""
        return self.summary["evidence"].iloc[0] if self.names else ""

    @property
    def noun(self) -> str:
        """What to call one of the `main` modules."""
        if len(self.main) < len(self.names):
            return "main module"
        return "response pattern" if self.evidence == "response" else "module"

    def index(self, name: str) -> int:
        """The row of the module with this name."""
        if name not in self._rows:
            raise unknown("module", name, self.names)
        return self._rows[name]

    def chosen(self, names: str | Sequence[str], most: int | None = None) -> list[int]:
        """The rows of these modules; without any, those of the first main modules."""
        if not self.names:
            raise CoexaError("There are no modules.")
        names = [names] if isinstance(names, str) else names
        return [*map(self.index, dict.fromkeys(names))] or self.main[:most].tolist()

    @cached_property
    def _genes(self) -> Array:
        listed = self.tables.modules["gene"][: self._offsets[-1]]
        return positions_of(tuple(listed), self.dataset.genes)

    def members(self, module: int) -> Array:
        """A module's genes, as indices of the dataset's."""
        return self._genes[self._offsets[module] : self._offsets[module + 1]]

    def measured(self, module: int) -> Array:
        """The `members` that have a profile."""
        genes = self.members(module)
        return genes[genes < self.dataset.expression.shape[0]]

    def main_of(self, module: int) -> int:
        """The main module that a module lies in, or is."""
        parent = self.summary.at[module, "parent"]
        return self.main_of(self.index(parent)) if parent else module

    @cached_property
    def gene_labels(self) -> list[str]:
        """Each gene's symbol, or else its id."""
        return [s or gene for s, gene in zip(self.dataset.symbols, self.dataset.genes, strict=True)]

    def z_scores(self, genes: Array) -> Array:
        """The genes' profiles in standard deviations from their means; gaps stay NaN."""
        rows = centred(self.dataset.expression.values[genes][:, self.dataset.sample_order])
        return rows / np.sqrt(np.nanmean(rows**2, axis=1, keepdims=True))

    def title(self, module: int, length: int = 40) -> str:
        """A module's name, with its label if it has one."""
        return f"{self.names[module]} {shortened(self.labels[module], length)}".strip()

    @cached_property
    def links(self) -> pd.DataFrame:
        """The trait tests that pass the FDR, strongest first."""
        tests = self.tables.traits
        return tests[tests["fdr"] <= SIGNIFICANT].sort_values("p", kind="stable")

    @cached_property
    def _closest_traits(self) -> dict[str | None, str]:
        """Each module's closest trait that can be drawn, and under None the closest of all."""
        links = self.links[self.links["trait"].isin(self.samples.traits)][::-1]
        closest = dict(zip(links["module"], links["trait"], strict=True))
        return closest | {None: links["trait"].iloc[-1]} if closest else {}

    def natural_trait(self, module: int | None = None) -> str | None:
        """What to draw a module, or all of them, against: the time, or else the closest trait."""
        samples, name = self.samples, None if module is None else self.names[module]
        designed = samples.designed[0] if samples.designed else None
        if designed and (designed in samples.times or self.dataset.cells):
            return designed
        return self._closest_traits.get(name) or designed or self._closest_traits.get(None)

    def arrangement(
        self, trait: str | None, by: str | None, module: int | None = None
    ) -> tuple[ShownTrait | None, ShownTrait | None]:
        """The trait along a figure and the one that colours it; "" is none, and None a default."""
        trait = self.natural_trait(module) if trait is None else trait
        by = self.samples.colouring(trait) if by is None else by
        along, groups = (self.samples.trait(name) if name else None for name in (trait, by))
        if groups and not groups.can_colour:
            raise CoexaError(f"{by} has too many values to colour by. Choose a trait with groups.")
        return along, groups
