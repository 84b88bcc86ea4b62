"""The files that show a simulation study."""

from contextlib import suppress
from io import BytesIO

from coexa._version import __version__
from coexa.analysis.study import Condition, StudyResults
from coexa.model import CoexaError, Status
from coexa.report.html import fill
from coexa.report.study_plots import FIGURES
from coexa.store.files import as_json
from coexa.store.tsv import as_tsv

_NO_DATES = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
FILES = (
    *("scores.tsv", "summary.tsv", "study.json", "report.html"),
    *(f"figures/{name}.{kind}" for name in FIGURES for kind in _NO_DATES),
)


def render(results: StudyResults) -> dict[str, bytes]:
    """The content of those of `FILES` that the study has data for."""
    scores = results.scores
    files = {"scores.tsv": as_tsv(scores), "summary.tsv": as_tsv(results.summary)}
    for name, draw in FIGURES.items():
        with suppress(CoexaError):
            figure = draw(results)
            for kind, metadata in _NO_DATES.items():
                figure.savefig(content := BytesIO(), format=kind, metadata=metadata)
                figure.set_layout_engine(None)  # laid out once is enough
                files[f"figures/{name}.{kind}"] = content.getvalue()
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
        files=files,
        conditions=results.summary.groupby(list(Condition._fields), sort=False),
        unfinished=unfinished.reason.agg(["size", "first"]).reset_index().to_numpy(),
        **record,
    )
    return files | {"study.json": as_json(record), "report.html": page.encode()}
