"""The described modules as arrays, in the form that pages, figures and exports draw from."""

from functools import cached_property

import numpy as np
import pandas as pd

from coexa._arrays import Array, offsets_of
from coexa._parallel import parallel_map
from coexa.derive.correlation import Correlation
from coexa.model import Results
from coexa.model.errors import unknown
from coexa.model.results import positions_of
from coexa.prepare.profiles import centred
from coexa.report.style import shortened
from coexa.scoring.enrichment import SIGNIFICANT


class ModuleView:
    """Modules by their row in the summary; genes hubs first; samples in the user's order."""

    def __init__(self, results: Results) -> None:
        self.results, self.dataset = results, results.dataset
        self.summary = results.tables.summary
        self.names: list[str] = self.summary["module"].tolist()
        self.samples = [self.dataset.expression.samples[s] for s in self.dataset.sample_order]
        self.eigengenes = results.tables.eigengenes.iloc[:, 1:].to_numpy(float)
        listed = results.tables.modules
        self._offsets = offsets_of(self.summary["size"].to_numpy(np.int64))
        self._genes = positions_of(tuple(listed["gene"]), self.dataset.genes)
        self._membership = listed["membership"].to_numpy(float)

    def index(self, name: str) -> int:
        """The row of the module with this name."""
        if name not in self.names:
            raise unknown("module", name, self.names)
        return self.names.index(name)

    def members(self, module: int) -> Array:
        """A module's genes, as indices of the dataset's."""
        return self._genes[self._offsets[module] : self._offsets[module + 1]]

    def measured(self, module: int) -> Array:
        """The `members` that have a profile."""
        genes = self.members(module)
        return genes[genes < self.dataset.expression.shape[0]]

    def membership(self, module: int) -> Array:
        """The strength of each of the `members`."""
        return self._membership[self._offsets[module] : self._offsets[module + 1]]

    @cached_property
    def top_level(self) -> Array:
        """The modules that lie in no other, the largest first."""
        modules = np.flatnonzero(self.summary["parent"] == "")
        return modules[np.argsort(-np.diff(self._offsets)[modules], kind="stable")]

    @cached_property
    def gene_labels(self) -> list[str]:
        """Each gene's symbol, or else its id."""
        return [s or gene for s, gene in zip(self.dataset.symbols, self.dataset.genes, strict=True)]

    @cached_property
    def traits(self) -> dict[str, Array]:
        """Each trait's values."""
        columns = self.dataset.traits.columns if self.dataset.traits else {}
        return {name: values[self.dataset.sample_order] for name, values in columns.items()}

    def z_scores(self, genes: Array) -> Array:
        """The genes' profiles in standard deviations from their means; gaps stay NaN."""
        rows = centred(self.dataset.expression.values[genes][:, self.dataset.sample_order])
        return rows / np.sqrt(np.nanmean(rows**2, axis=1, keepdims=True))

    def network(self, genes: Array, per_gene: int) -> tuple[Array, Array, Array]:
        """Each gene's strongest correlations among `genes`: two positions in them, and r.

        Every gene keeps its own best links, so thinning isolates none, and a hub, which is among
        many genes' best, keeps the most.
        """
        correlation = Correlation(
            self.dataset.expression.values[genes], self.dataset.recipe.correlation
        )
        count = min(per_gene, len(genes) - 1)

        def strongest(rows: slice) -> tuple[Array, Array]:
            band = np.hstack([correlation.tile(rows, columns) for columns in correlation.blocks])
            weakness = -band if self.dataset.recipe.signed else -np.abs(band)
            np.fill_diagonal(weakness[:, rows], np.inf)
            best = np.argpartition(weakness, count - 1, axis=1)[:, :count].copy()
            return best, np.take_along_axis(band, best, axis=1)

        best, r = map(np.vstack, zip(*parallel_map(strongest, correlation.blocks), strict=True))
        ends = np.sort([np.arange(len(genes)).repeat(count), best.ravel()], axis=0)
        once = np.unique(ends[0] * len(genes) + ends[1], return_index=True)[1]
        return ends[0, once], ends[1, once], r.ravel()[once].astype(float)

    def trait_grid(self, most: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Effect and FDR for up to `most` modules × `most` traits, chosen by their evidence.

        The modules are those at the top level, and any that follows a trait best of all.
        """
        tests = self.results.tables.traits.sort_values("p", kind="stable")
        leads = ~tests["trait"].duplicated() & (tests["fdr"] <= SIGNIFICANT)
        eligible = leads | tests["module"].isin(self.summary["module"][self.top_level])
        modules = set(tests["module"][eligible].unique()[:most])
        strongest = set(tests["trait"].unique()[:most])
        shape = {
            "index": [name for name in self.names if name in modules],
            "columns": [name for name in self.traits if name in strongest],
        }
        effect, fdr = (
            tests.pivot(index="module", columns="trait", values=v) for v in ("effect", "fdr")
        )
        return effect.reindex(**shape), fdr.reindex(**shape)

    def title(self, module: int, length: int = 48) -> str:
        """A module's name, with its best term if it has one."""
        term = self.summary.at[module, "best_term_name"]
        return f"{self.names[module]} {shortened(term, length)}".strip()
