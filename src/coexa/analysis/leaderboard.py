"""The comparison of settings and of methods."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.analysis.judge import HALVES, Judge
from coexa.model import Clustering, Run, Status
from coexa.scoring.jaccard import BINS, PROMINENT, quartiles

HeldOutScores = Mapping[str, dict[str, float]]
"""The columns of held-out coherence, by the name of the run."""

_RUN_COLUMNS = (
    *("run", "method", "parameters", "status", "seconds", "modules", "assigned", "median_size"),
    *(
        "recovery",
        "saelens",
        *(f"{measure}_{size}" for measure in ("at5", "n", "mean_size") for size in BINS),
    ),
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
    *("saelens", "equal_count", "recovery_at_equal_count"),
    *("best_run", "settings", "complete", "fewest_modules", "most_modules", "seconds"),
)


def compare(
    runs: Sequence[Run],
    judge: Judge,
    compared: Collection[str],
    held_out: HeldOutScores,
) -> dict[str, pd.DataFrame]:
    """The leaderboard, one row per run, and the ranking, one per method; the best come first.

    Only complete runs can win. Quartiles and prominent terms are taken among the `compared`
    methods. `held_out` has each run's coherence, where there are no gene sets to rank by.
    """
    scores = parallel_map(
        lambda modules: judge.score(modules) | {"saelens": judge.saelens(modules)},
        [run.clustering for run in runs],
    )
    rows = zip(runs, scores, strict=True)
    board = pd.DataFrame([_identify(run) | own | held_out.get(run.name, {}) for run, own in rows])
    board = _with_columns(board, _RUN_COLUMNS)
    by_name = {run.name: run.clustering for run in runs}
    groups = [group for _, group in board.groupby("method", sort=False)]
    count = len(runs[0].clustering.main)
    ranking = pd.DataFrame(parallel_map(lambda rows: _rank(rows, judge, by_name, count), groups))
    ranking = _with_columns(ranking, _METHOD_COLUMNS)
    _add_relative_scores(ranking, ranking["method"].isin(compared))
    measure = "held_out_coherence" if "held_out_coherence" in board else None
    board = board.drop(columns=[*HALVES, "best_of_term"], errors="ignore")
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


def _rank(
    settings: pd.DataFrame, judge: Judge, runs: Mapping[str, Clustering], count: int
) -> dict[str, Any]:
    """One method's row, from the rows of its settings. The first run has `count` main modules."""
    complete = settings[settings["status"] == Status.COMPLETE].set_index("run")
    row = {
        "method": settings["method"].iloc[0],
        "settings": len(settings),
        "complete": len(complete),
        "fewest_modules": complete["modules"].min(),
        "most_modules": complete["modules"].max(),
        "saelens": complete["saelens"].max(),
    }
    measure = "held_out_coherence" if "held_out_coherence" in complete else "recovery"
    if (best := _winner(complete, measure)) and complete.at[best, measure] > 0:
        row |= {"best_run": best, "seconds": complete.at[best, "seconds"]}
    if best := _winner(complete, "held_out_coherence"):
        row |= dict(complete.loc[best].filter(like="coherence"))
    if not (best := _winner(complete, "recovery")):
        return row
    row["recovery"] = complete.at[best, "recovery"]
    row["random_recovery"] = judge.recovery(judge.shuffled(runs[best]))
    if count:
        firsts = (
            judge.recovery(runs[name].select(runs[name].main[:count]))
            if len(runs[name]) > min(count, len(runs[name].main))
            else whole
            for name, whole in complete["recovery"].items()
        )
        row |= {"equal_count": count, "recovery_at_equal_count": max(firsts)}
    if judge.can_rank:
        chosen = [_winner(complete, half) for half in HALVES]
        crossed = zip(chosen, reversed(HALVES), strict=True)
        row["held_out_recovery"] = sum(complete.at[run, other] for run, other in crossed)
    at_random: dict[str, dict[str, Any]] = {}
    for size in BINS:
        if best := _winner(complete, f"at5_{size}"):
            at_random[best] = at_random.get(best) or judge.jaccards(judge.shuffled(runs[best]))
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
