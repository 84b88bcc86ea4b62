"""The comparison of settings and of methods."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.model import Clustering, Dataset, Run, Status
from coexa.scoring.jaccard import BINS, PROMINENT, Matcher, at5, in_bin, quartiles
from coexa.scoring.recovery import Recovery

_RUN_COLUMNS = (
    *("run", "method", "parameters", "status", "seconds", "modules", "assigned", "median_size"),
    *("recovery", *(f"{measure}_{size}" for measure in ("at5", "n", "mean_size") for size in BINS)),
)
_METHOD_COLUMNS = (
    *("method", *(f"{measure}_{size}" for measure in ("bat5", "quartile") for size in BINS)),
    *(
        "mean_quartile",
        "mean_bat5",
        "prominent",
        "held_out_recovery",
        "random_recovery",
        "recovery",
    ),
    *("best_run", "settings", "complete", "fewest_modules", "most_modules", "seconds"),
)
_HALVES = ["first_half", "second_half"]


class Judge:
    """Scores clusterings against a dataset's gene sets, if it has any."""

    def __init__(self, dataset: Dataset, seed: int = 0, divide_by_five: bool = False) -> None:
        self._divide_by_five, self._seed = divide_by_five, seed
        sources = [source for source in dataset.gene_sets if len(source)]
        self._matcher = Matcher(sources, dataset.expression.shape[0])
        self._recovery = Recovery(sources) if sources else None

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
        matches, halves = self._matcher.match(modules), self._recovery.by_half(modules)
        row |= {f"at5_{n}": at5(matches.best[b], self._divide_by_five) for n, b in bins.items()}
        row |= dict(zip(_HALVES, halves, strict=True))
        return row | {"recovery": halves.sum(), "best_of_term": matches.best_of_term}

    def score_at_random(self, modules: Clustering) -> dict[str, Any]:
        """`score` for modules of the same sizes and overlaps, filled with random genes."""
        shuffled = np.random.default_rng(self._seed).permutation(modules.n_genes)
        return self.score(Clustering(modules.n_genes, modules.offsets, shuffled[modules.members]))


def compare(
    runs: Sequence[Run],
    judge: Judge,
    compared: Collection[str],
    held_out: Sequence[Mapping[str, float]] = (),
) -> dict[str, pd.DataFrame]:
    """The leaderboard, one row per run, and the ranking, one per method; the best come first.

    Only complete runs can win. Quartiles and prominent terms are taken among the `compared`
    methods. `held_out` has each run's coherence, where there are no gene sets to rank by.
    """
    scores = parallel_map(judge.score, [run.clustering for run in runs])
    rows = zip(runs, scores, held_out or [{}] * len(runs), strict=True)
    board = pd.DataFrame([{**_identify(run), **score, **more} for run, score, more in rows])
    board = _with_columns(board, _RUN_COLUMNS)
    by_name = {run.name: run.clustering for run in runs}
    groups = [group for _, group in board.groupby("method", sort=False)]
    ranking = pd.DataFrame(parallel_map(lambda rows: _rank(rows, judge, by_name), groups))
    ranking = _with_columns(ranking, _METHOD_COLUMNS)
    _add_relative_scores(ranking, ranking["method"].isin(compared))
    measure = "held_out_coherence" if "held_out_coherence" in board else None
    board = board.drop(columns=[*_HALVES, "best_of_term"], errors="ignore")
    return {
        "leaderboard": _best_first(board, measure or "recovery"),
        "ranking": _best_first(ranking, measure or "held_out_recovery"),
    }


def _identify(run: Run) -> dict[str, Any]:
    return {
        "run": run.name,
        "method": run.method,
        "parameters": " ".join(f"{name}={value}" for name, value in run.parameters.items()),
        "status": run.clustering.status.value,
        "seconds": round(run.seconds, 3),
        "note": run.clustering.reason or run.clustering.details.get("note", ""),
    }


def _rank(settings: pd.DataFrame, judge: Judge, runs: Mapping[str, Clustering]) -> dict[str, Any]:
    """One method's row, from the rows of its settings."""
    complete = settings[settings["status"] == Status.COMPLETE].set_index("run")
    row = {
        "method": settings["method"].iloc[0],
        "settings": len(settings),
        "complete": len(complete),
        "fewest_modules": complete["modules"].min(),
        "most_modules": complete["modules"].max(),
        "seconds": settings["seconds"].sum(),
    }
    if best := _winner(complete, "held_out_coherence"):
        row |= {"best_run": best, **complete.loc[best].filter(like="coherence")}
    if not (best := _winner(complete, "recovery")):
        return row
    at_random = {best: judge.score_at_random(runs[best])}
    row |= {
        "recovery": complete.at[best, "recovery"],
        "random_recovery": at_random[best]["recovery"],
    }
    row.setdefault("best_run", best)
    if judge.can_rank:
        chosen = [_winner(complete, half) for half in _HALVES]
        crossed = zip(chosen, reversed(_HALVES), strict=True)
        row["held_out_recovery"] = sum(complete.at[run, other] for run, other in crossed)
    for size in BINS:
        if best := _winner(complete, f"at5_{size}"):
            at_random[best] = at_random.get(best) or judge.score_at_random(runs[best])
            row[f"bat5_{size}"], row[f"run_{size}"] = complete.at[best, f"at5_{size}"], best
            row[f"random_bat5_{size}"] = at_random[best][f"at5_{size}"]
    return row | {"best_of_term": np.max(list(complete["best_of_term"]), axis=0)}


def _winner(settings: pd.DataFrame, measure: str) -> str | None:
    scored = measure in settings and settings[measure].notna().any()
    return settings[measure].idxmax() if scored else None


def _add_relative_scores(ranking: pd.DataFrame, compared: pd.Series) -> None:
    """The scores that depend on which other methods take part."""
    for size in BINS:
        ranking[f"quartile_{size}"] = quartiles(ranking[f"bat5_{size}"].where(compared).to_numpy())
    for measure in ("quartile", "bat5"):
        ranking[f"mean_{measure}"] = ranking[[f"{measure}_{size}" for size in BINS]].mean(axis=1)
    if "best_of_term" in ranking:
        best = ranking.pop("best_of_term").dropna()
        prominent: Array = np.any([terms > PROMINENT for terms in best[compared]], axis=0)
        if prominent.any():
            ranking["prominent"] = best.map(lambda terms: terms[prominent].mean())
        ranking["prominent_terms"] = prominent.sum()


def _with_columns(table: pd.DataFrame, first: Sequence[str]) -> pd.DataFrame:
    """These columns first, empty if need be, so that the files always have them."""
    return table.reindex(columns=[*first, *(name for name in table if name not in first)])


def _best_first(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    return table.sort_values(measure, ascending=False, kind="stable", ignore_index=True)
