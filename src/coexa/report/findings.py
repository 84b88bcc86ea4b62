"""What was found and how far to trust it, in plain words, for the report and the terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from coexa.model import Results, Status, counted, some
from coexa.scoring.enrichment import SIGNIFICANT
from coexa.sweep.settings import RECOMMENDED

_TRAITS_NAMED = 3


class Findings(NamedTuple):
    """A headline, and the sentences that qualify it."""

    headline: str
    points: list[str]


def is_recommended(results: Results) -> bool:
    """Whether the described modules are coexa's recommendation, not another method's or tool's."""
    return results.provenance.command == "run" and results.runs[0].method == RECOMMENDED


def findings(results: Results) -> Findings:
    """The first screen."""
    points = [*_evidence(results), *_terms(results), *_traits(results)]
    return Findings(_headline(results), [*points, *_comparison(results), *_unfinished(results)])


def _headline(results: Results) -> str:
    featured, summary = results.runs[0], results.tables.summary
    if not len(summary):
        return "No modules found."
    top, genes = (summary["parent"] == "").sum(), results.dataset.expression.shape[0]
    holding = f"{featured.clustering.n_assigned:,} of {genes:,} genes"
    if top < len(summary):
        finer = counted(len(summary) - top, "finer module")
        return f"Found {counted(top, 'main module')} and {finer}, holding {holding}."
    finder = "Found" if is_recommended(results) else f"{featured.name} has"
    return f"{finder} {counted(len(featured.clustering), 'module')}, holding {holding}."


def _evidence(results: Results) -> Iterator[str]:
    featured, summary = results.runs[0], results.tables.summary
    modules = featured.clustering
    if modules.status is not Status.COMPLETE:
        yield f"The status of {featured.name} is '{modules.status}'. {modules.reason}"
    elif is_recommended(results) and len(summary):
        yield (
            "They were chosen without any annotation, and hold together in samples that did not "
            "build them, beyond what shuffled data give. "
            f"Their median stability is {summary['stability'].median():.2f}, where 1 means the "
            "same genes in every subsample."
        )
    elif len(modules) > len(summary):
        yield f"Only the first {len(summary):,} are described."
    if len(drivers := summary["driven_by"][summary["driven_by"] != ""]):
        names = summary["module"][drivers.index].tolist()
        yield f"Take care with {some(names, 4)}: a single sample holds most of the variation."
    if note := modules.details.get("note"):
        yield note


def _terms(results: Results) -> Iterator[str]:
    summary = results.tables.summary
    if len(summary) and results.has_gene_sets:
        enriched = (summary["best_term"] != "").sum()
        yield (
            f"At {SIGNIFICANT:.0%} FDR, a gene set is enriched in {enriched:,} of "
            f"{counted(len(summary), 'module')} ({enriched / len(summary):.0%})."
        )


def _traits(results: Results) -> Iterator[str]:
    tests = results.tables.traits
    passed = tests[tests["fdr"] <= SIGNIFICANT].sort_values("p", kind="stable")
    followed = passed.groupby("trait", sort=False)["module"].agg(list)
    technical = followed.index.str.contains("batch|lane|plate", case=False) if len(passed) else []
    for place, (trait, modules) in enumerate(followed.items()):
        if technical[place]:
            yield (
                f"The trait {trait} is linked to {some(modules, 4)}, which may be technical. "
                f"To remove its effect, add --covariates {trait}."
            )
        elif place < _TRAITS_NAMED:
            yield f"The trait {trait} is linked to {some(modules, 4)}."
    if len(tests) and not len(passed):
        yield f"No module follows a trait at {SIGNIFICANT:.0%} FDR."


def _comparison(results: Results) -> Iterator[str]:
    ranking = results.tables.ranking.set_index("method")
    own = results.runs[0].method
    by_terms = ranking["held_out_recovery"].notna().any()
    measure = "held_out_recovery" if by_terms else "held_out_coherence"
    scores = ranking.get(measure, pd.Series(dtype=float)).dropna()
    if own not in scores or not len(results.tables.summary) or not scores.max() > 0:
        return
    chance = ranking.at[own, measure.replace("held_out", "random")]
    if by_terms:
        digits, sentence = 1, f"The modules recover {scores[own]:.1f} terms' worth of known biology"
    else:
        digits = 2
        sentence = (
            f"In held-out samples the modules explain {scores[own]:.2f} of all genes' variance"
        )
    sentence += f"; random modules of the same sizes get {chance:z.{digits}f}."
    others = scores.drop(own)
    if len(others):
        rival = f"{others.idxmax()}, with {others.max():.{digits}f}"
        if round(others.max(), digits) <= round(scores[own], digits):
            sentence += f" The best of {counted(len(others), 'other method')} is {rival}."
        else:
            run = ranking.at[others.idxmax(), "best_run"]
            sentence += f" Another method does better here: {rival}; see its run {run}."
    yield sentence


def _unfinished(results: Results) -> Iterator[str]:
    ended = Counter(run.clustering.status for run in results.runs)
    ended.pop(Status.COMPLETE, None)
    if ended:
        listed = ", ".join(f"{number:,} {status}" for status, number in ended.items())
        settings = counted(len(results.runs), "setting")
        yield f"Of {settings}, left out of the ranking: {listed}. The leaderboard says why."
