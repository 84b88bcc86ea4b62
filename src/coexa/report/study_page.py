"""The files that show a simulation study."""

from contextlib import suppress

from coexa._version import __version__
from coexa.analysis.study import Condition, StudyResults
from coexa.model import CoexaError, Status
from coexa.report.figures import figure_files
from coexa.report.html import fill
from coexa.report.study_plots import FIGURES
from coexa.store.files import as_json, as_tsv

FILES = (
    *("scores.tsv", "summary.tsv", "study.json", "report.html"),
    *(f"figures/{name}.{kind}" for name in FIGURES for kind in ("svg", "pdf")),
)


def render(results: StudyResults) -> dict[str, bytes]:
    """The content of those of `FILES` that the study has data for."""
    figures: dict[str, bytes] = {}
    for name, draw in FIGURES.items():
        with suppress(CoexaError):
            figures |= figure_files(name, draw(results))
    scores = results.scores
    record = {
        "version": __version__,
        "seed": int(scores.seed.min()),
        "replicates": scores.seed.nunique(),
        "methods": results.parameters,
    }
    unfinished = scores[scores.status != Status.COMPLETE].groupby(["method", "status"], sort=False)
    page = fill(
        "study.html",
        title="Methods against simulated truth",
        figures=figures,
        conditions=results.summary.groupby(list(Condition._fields), sort=False),
        unfinished=unfinished.reason.agg(["size", "first"]).reset_index().to_numpy(),
        **record,
    )
    return figures | {
        "scores.tsv": as_tsv(scores),
        "summary.tsv": as_tsv(results.summary),
        "study.json": as_json(record),
        "report.html": page.encode(),
    }
