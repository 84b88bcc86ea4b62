"""The scores of one clustering against a dataset's gene sets."""

from typing import Any

import numpy as np

from coexa.model import Clustering, Dataset, Status
from coexa.scoring.jaccard import BINS, Matcher, at5, in_bin
from coexa.scoring.recovery import Recovery
from coexa.scoring.saelens import Saelens, gene_pairs

HALVES = ["first_half", "second_half"]
SAELENS_PAIRS = {"run": 5_000_000, "score": 100_000_000}
"""By command, the most pairs of genes that share a set in a source that gets the Saelens score.
It is meant for regulons and pathways, and on all of GO it would take minutes."""


class Judge:
    """Scores clusterings against a dataset's gene sets, if it has any."""

    def __init__(
        self, dataset: Dataset, seed: int = 0, divide_by_five: bool = False, command: str = "run"
    ) -> None:
        self._divide_by_five, self._seed = divide_by_five, seed
        sources = [source for source in dataset.gene_sets if len(source)]
        self._matcher = Matcher(sources, dataset.expression.shape[0])
        self._recovery = Recovery(sources) if sources else None
        self._saelens = [Saelens(s) for s in sources if gene_pairs(s) <= SAELENS_PAIRS[command]]

    @property
    def can_rank(self) -> bool:
        """Whether there are terms to hold out: some on each side."""
        return self._recovery is not None and self._recovery.n_terms > 1

    def score(self, modules: Clustering) -> dict[str, Any]:
        """A leaderboard row's measures, and what the ranking needs besides."""
        if modules.status in (Status.SKIPPED, Status.FAILED):
            return {}
        sizes = modules.sizes
        row: dict[str, Any] = {
            "modules": len(modules),
            "assigned": modules.n_assigned / modules.n_genes,
            "median_size": np.median(sizes) if len(sizes) else np.nan,
        }
        bins = {name: in_bin(sizes, name) for name in BINS}
        row |= {f"n_{name}": inside.sum() for name, inside in bins.items()}
        row |= {
            f"mean_size_{n}": sizes[inside].mean() for n, inside in bins.items() if inside.any()
        }
        if self._recovery is None:
            return row
        halves = self._recovery.by_half(modules)
        row |= self.jaccards(modules) | dict(zip(HALVES, halves, strict=True))
        return row | {"recovery": halves.sum()}

    def jaccards(self, modules: Clustering) -> dict[str, Any]:
        """The AT5 of each size bin, and each term's best Jaccard."""
        matches = self._matcher.match(modules)
        return {"best_of_term": matches.best_of_term} | {
            f"at5_{name}": at5(matches.best[in_bin(modules.sizes, name)], self._divide_by_five)
            for name in BINS
        }

    def saelens(self, modules: Clustering) -> float:
        """The mean Saelens score over the sources that have one."""
        if modules.status is not Status.COMPLETE:
            return np.nan
        scores = np.array([score(modules) for score in self._saelens])
        return scores[~np.isnan(scores)].mean() if not np.isnan(scores).all() else np.nan

    def recovery(self, modules: Clustering) -> float:
        """The recovery alone."""
        return np.nan if self._recovery is None else self._recovery.by_half(modules).sum()

    def shuffled(self, modules: Clustering) -> Clustering:
        """Modules of the same sizes and overlaps, filled with random genes."""
        genes = np.random.default_rng(self._seed).permutation(modules.n_genes)
        return Clustering(modules.n_genes, modules.offsets, genes[modules.members])
