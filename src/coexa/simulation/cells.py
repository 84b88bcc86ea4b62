"""Single-cell counts with planted programmes, made piece by piece at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coexa._arrays import Array, blocks

_PIECE = 2000


@dataclass(frozen=True, kw_only=True)
class CellSimulation:
    """Counts whose genes are independent given the depth and the donor, but for the programmes.

    Attributes
    ----------
    depth, depth_spread
        The median total count, and the SD of its log.
    burst
        Counts are negative binomial with a variance of ``1 + burst`` times the mean.
    active
        For each programme, the share of the cells in which it is on.
    programme_genes, fold
        A programme multiplies this many genes of middling to high expression by this much.
    donors, donor_spread
        The number of donors, and the SD of each gene's log level between them.
    """

    cells: int = 2000
    genes: int = 2000
    depth: float = 1500
    depth_spread: float = 0.5
    burst: float = 0.0
    active: Sequence[float] = ()
    programme_genes: int = 40
    fold: float = 8
    donors: int = 1
    donor_spread: float = 0.3
    seed: int = 0

    @cached_property
    def programmes(self) -> list[Array]:
        """The genes of each programme."""
        ranked = np.argsort(self._rates)[self.genes // 2 : self.genes * 19 // 20]
        shape = len(self.active), self.programme_genes
        return list(self._rng(1).choice(ranked, shape, replace=False))

    @cached_property
    def on(self) -> Array:
        """Whether each programme is on in each cell, (cells, programmes)."""
        return self._rng(2).random((self.cells, len(self.active))) < np.asarray(self.active)

    @property
    def gene_names(self) -> list[str]:
        """G0, G1 and so on."""
        return [f"G{gene}" for gene in range(self.genes)]

    def piece(self, cells: slice) -> sparse.csr_array:
        """The counts of a range of cells, in time linear in their total."""
        rng, count = self._rng(5, cells.start), cells.stop - cells.start
        depth = self.depth * rng.lognormal(0, self.depth_spread, count)
        donors, on = np.arange(cells.start, cells.stop) % self.donors, self.on[cells]
        parts = []
        for donor, rates in enumerate(self._donor_rates):
            sources = [(donors == donor, np.arange(self.genes), 1.0)]
            sources += [
                ((donors == donor) & on[:, programme], genes, self.fold - 1)
                for programme, genes in enumerate(self.programmes)
            ]
            for members, genes, factor in sources:
                rows, columns, sizes = self._bursts(depth[members], factor * rates[genes], rng)
                parts.append((np.flatnonzero(members)[rows], genes[columns], sizes))
        rows, columns, sizes = map(np.concatenate, zip(*parts, strict=True))
        places = rows.astype(np.int32), columns.astype(np.int32)
        return sparse.csr_array((sizes.astype(np.float32), places), (count, self.genes))

    def to_anndata(self) -> Any:
        """All the counts in memory, with a column of donors if there are several."""
        from anndata import AnnData

        counts = sparse.vstack([self.piece(cells) for cells in blocks(self.cells, _PIECE)])
        return AnnData(sparse.csr_matrix(counts), self._obs(), pd.DataFrame(index=self.gene_names))

    def write_h5ad(self, path: Path) -> None:
        """Write the same without holding it in memory."""
        import h5py
        from anndata import AnnData, io

        AnnData(None, self._obs(), pd.DataFrame(index=self.gene_names)).write_h5ad(path)
        with h5py.File(path, "a") as file:
            empty = sparse.csr_matrix((0, self.genes), dtype=np.float32)
            options = {"chunks": (1 << 18,), "indptr_dtype": np.int64}
            io.write_elem(file, "X", empty, dataset_kwargs=options)
            for cells in blocks(self.cells, _PIECE):
                io.sparse_dataset(file["X"]).append(sparse.csr_matrix(self.piece(cells)))

    def _bursts(self, depth: Array, rates: Array, rng: np.random.Generator) -> tuple[Array, ...]:
        """Cells, genes and sizes: a Poisson number of bursts of logarithmic size is an NB count."""
        b = self.burst
        totals = rng.poisson(rates * depth.sum() * (np.log1p(b) / b if b else 1))
        count = totals.sum()
        cells = rng.choice(len(depth), count, p=depth / depth.sum()) if count else totals[:0]
        sizes = rng.logseries(b / (1 + b), count) if b else np.ones(count)
        return cells, np.repeat(np.arange(len(rates)), totals), sizes

    def _obs(self) -> pd.DataFrame:
        names = [f"donor {donor + 1}" for donor in range(self.donors)]
        donors = pd.Categorical.from_codes(np.arange(self.cells) % self.donors, pd.Index(names))
        index = [f"cell{cell}" for cell in range(self.cells)]
        return pd.DataFrame({"donor": donors} if self.donors > 1 else {}, index)

    @cached_property
    def _rates(self) -> Array:
        rates = self._rng(3).lognormal(0, 1.5, self.genes)
        return rates / rates.sum()

    @cached_property
    def _donor_rates(self) -> Array:
        spread = self.donor_spread if self.donors > 1 else 0
        return self._rates * self._rng(4).lognormal(0, spread, (self.donors, self.genes))

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])
