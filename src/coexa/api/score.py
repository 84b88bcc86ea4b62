"""Score any tool's modules as coexa scores its own."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from coexa import io
from coexa._parallel import thread_pool
from coexa.analysis.job import Job
from coexa.api.analysis import OUTPUTS, Analysis, write
from coexa.api.inputs import read_annotation, read_dataset
from coexa.model import Clustering, CoexaError, FilePath, Provenance, Recipe, Run, some
from coexa.model.parameters import SEED, THREADS
from coexa.model.provenance import MethodFacts
from coexa.model.results import positions_of
from coexa.store.digest import digest
from coexa.store.folder import claiming


def score(
    modules: Any,
    expression: Any,
    *,
    gene_sets: Any = None,
    ontology: FilePath | None = None,
    organism: str | None = None,
    id_map: Any = None,
    expression_evidence: bool = False,
    traits: Any = None,
    recipe: Recipe | None = None,
    seed: int = 0,
    divide_by_five: bool = False,
    output: FilePath | None = None,
    force: bool = False,
    threads: int | None = None,
    **options: Any,
) -> Analysis:
    """Score clusterings against gene sets, and describe the modules of the first.

    Parameters
    ----------
    modules
        A `Clustering`, or what `read_modules` takes; or a list of such, or ``{name: such}``.
    expression
        The matrix that they were found in. The other parameters are those of `run`.
    """
    recipe = Recipe.of({**asdict(recipe or Recipe()), **options})
    with thread_pool(THREADS.check(threads)):
        clusterings = read_clusterings(modules)
        sources = read_annotation(gene_sets, ontology, organism, expression_evidence)
        dataset, key = read_dataset(expression, recipe, sources, traits, id_map)
        job = Job(dataset, key, SEED.check(seed), divide_by_five)
        runs = [_as_run(name, found, dataset.genes) for name, found in clusterings.items()]
        provenance = Provenance(
            command="score",
            identity=job.identity([run.key for run in runs]),
            methods={run.name: MethodFacts() for run in runs},
        )
        with claiming(output, provenance.identity, OUTPUTS, force) as folder:
            analysis = Analysis(**vars(job.results(runs, provenance)))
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
