"""Score any tool's modules as coexa scores its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from coexa import io
from coexa._parallel import thread_pool
from coexa.api.analysis import Analysis, finished, outputs, write
from coexa.api.caller import public
from coexa.api.inputs import read_job, recipe_of
from coexa.api.options import AnalysisOptions, MatricesLike, ModulesLike, check_names, resources_of
from coexa.model import Clustering, CoexaError, Provenance, Run, some
from coexa.model.provenance import MethodFacts
from coexa.model.results import positions_of
from coexa.store.digest import digest
from coexa.store.folder import claiming


@public
def score(
    modules: "ModulesLike | Sequence[ModulesLike]",
    expression: MatricesLike,
    **options: Unpack[AnalysisOptions],
) -> Analysis:
    """Score clusterings against gene sets, and describe the modules of the first.

    Parameters
    ----------
    modules
        A `Clustering`, or what `read_modules` takes; or a list of such, or ``{name: such}``.
    expression
        The matrix that they were found in.
    **options
        The `AnalysisOptions`, such as ``gene_sets``, ``traits`` and ``output``.

    Examples
    --------
    >>> data = coexa.simulate()
    >>> scored = coexa.score({"truth": data.truth}, data.expression)
    >>> scored.leaderboard[["run", "modules"]].values.tolist()
    [['truth', 15]]
    """
    check_names(options, AnalysisOptions)
    recipe, resources = recipe_of(options), resources_of(options)
    with thread_pool(resources.threads):
        clusterings = read_clusterings(modules)
        job = replace(read_job(expression, recipe, options, resources.progress), command="score")
        runs = [_as_run(name, found, job.dataset.genes) for name, found in clusterings.items()]
        provenance = Provenance(
            command="score",
            identity=job.identity([run.key for run in runs]),
            methods={run.name: MethodFacts() for run in runs},
        )
        output, force = options.get("output"), options.get("force", False)
        with claiming(output, provenance.identity, outputs(job.table_names()), force) as folder:
            analysis = finished(job, job.results(runs, provenance))
            if folder:
                write(analysis, folder)
    return analysis


def read_clusterings(modules: Any) -> dict[str, Clustering]:
    """One clustering or several, each under a name of its own."""
    if isinstance(modules, Mapping) and all(map(_is_whole, modules.values())):
        named = [(str(name), source) for name, source in modules.items()]
    else:
        listed = modules if isinstance(modules, list | tuple) else [modules]
        named = [(_name(source), source) for source in listed]
    if not named:
        raise CoexaError("There are no modules to read.")
    names = [name for name, _ in named]
    return {
        name if names.count(name) == 1 else f"{name}-{place + 1}": (
            source if isinstance(source, Clustering) else io.read_modules(source)
        )
        for place, (name, source) in enumerate(named)
    }


def _is_whole(value: Any) -> bool:
    """Whether a mapping's value is a clustering in itself, and not one gene's or module's part."""
    if isinstance(value, str):
        return Path(value).is_file()
    return isinstance(value, Clustering | Path | Mapping | pd.DataFrame)


def _name(source: Any) -> str:
    if not isinstance(source, str | Path):
        return "modules"
    return Path(Path(source).name.removesuffix(".gz")).stem


def _as_run(name: str, modules: Clustering, genes: tuple[str, ...]) -> Run:
    own = modules.genes or tuple(map(str, range(modules.n_genes)))
    positions = positions_of(own, genes)
    if strangers := sorted({own[gene] for gene in modules.members[positions[modules.members] < 0]}):
        raise CoexaError(
            f"{name} has {len(strangers):,} genes that the matrix lacks: {some(strangers)}. "
            f"The matrix has ids such as {some(genes[:3])}; give the one that was clustered."
        )
    modules = modules.placed(positions, genes)
    key = digest(name, genes, modules.offsets, modules.members, modules.membership, modules.names)
    return Run(name, key, name, {}, modules)
