"""Methods against simulated truth."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from coexa._parallel import thread_pool
from coexa.analysis.study import (
    CONDITIONS,
    PAPER_METHODS,
    Condition,
    StudyResults,
    identity,
    run_study,
    variants,
)
from coexa.model import FilePath, Integer
from coexa.model.errors import unknown
from coexa.model.parameters import SEED
from coexa.report import study_page
from coexa.report.study_plots import FIGURES
from coexa.store.files import write_bytes
from coexa.store.folder import claiming
from coexa.sweep.progress import Progress
from coexa.sweep.runner import Resources

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REPLICATES = Integer("replicates", low=1, default=10, help="Draws of the clusters.")


class Study(StudyResults):
    """A finished study: `scores` has every run, and `summary` their means."""

    def plot(self, figure: str = "curves") -> "Figure":
        """Draw ``curves``, ``estimated_k`` or ``heatmaps``."""
        if figure not in FIGURES:
            raise unknown("figure", figure, FIGURES)
        return FIGURES[figure](self)


def study(
    methods: Any = PAPER_METHODS,
    *,
    replicates: int | None = None,
    types: str | Sequence[str] = (),
    seed: int | None = None,
    output: FilePath | None = None,
    force: bool = False,
    threads: int | None = None,
    memory: str | int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Study:
    """Score methods on the simulated data of Thalamuthu et al. 2006, by the weighted Rand index.

    Parameters
    ----------
    methods
        Names, variants such as ``"kmeans:starts=1"`` or ``"model-based:k=bic"``, functions or
        estimators; by default the paper's six. Unless a variant says otherwise, k is the true 15,
        distances are Euclidean, and k-means and PAM have 100 starts.
    replicates
        How many times to draw the clusters; 10 by default, and 100 in the paper.
    types
        Only these perturbations: ``"I"`` (scattered genes), ``"II"`` (noise), ``"III"`` (both).
    seed
        That of the first replicate, 0 by default; the others follow on.
    output
        A folder for the tables, figures and report. The same call resumes, and one with more
        replicates does only the new ones.
    force, threads, memory, scheduler, progress
        As for `run`.
    """
    resources = Resources(threads, memory, scheduler, progress or Progress())
    settings = variants(
        (methods or PAPER_METHODS) if isinstance(methods, list | tuple) else [methods]
    )
    conditions, first = _conditions(types), SEED.check(seed)
    seeds = range(first, first + _REPLICATES.check(replicates))
    claim = claiming(output, identity(settings, first), study_page.FILES, force)
    with thread_pool(resources.threads), claim as folder:
        results = Study(**vars(run_study(settings, conditions, seeds, resources, folder)))
        if folder:
            resources.progress.stage("Writing the tables and the report")
            for name, content in study_page.render(results).items():
                write_bytes(folder.path / name, content)
    return results


def _conditions(types: str | Sequence[str]) -> list[Condition]:
    known = dict.fromkeys(condition.type for condition in CONDITIONS)
    wanted = [types] if isinstance(types, str) else types or known
    for name in wanted:
        if name not in known:
            raise unknown("type", name, known)
    return [condition for condition in CONDITIONS if condition.type in wanted]
