"""The main job."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from coexa._parallel import import_in_advance, thread_pool
from coexa.analysis.job import Job, about
from coexa.api.analysis import OUTPUTS, Analysis, write
from coexa.api.inputs import read_annotation, read_dataset
from coexa.model import FilePath, Provenance, Recipe
from coexa.model.parameters import SEED
from coexa.report import figures
from coexa.store.folder import claiming
from coexa.sweep.config import choose_sweep, read_config
from coexa.sweep.progress import Progress
from coexa.sweep.runner import Resources


def run(
    expression: Any,
    *,
    gene_sets: Any = None,
    ontology: FilePath | None = None,
    organism: str | None = None,
    id_map: Any = None,
    expression_evidence: bool = False,
    traits: Any = None,
    preset: str | None = None,
    methods: Any = None,
    config: FilePath | None = None,
    recipe: Recipe | None = None,
    seed: int | None = None,
    divide_by_five: bool = False,
    output: FilePath | None = None,
    force: bool = False,
    threads: int | None = None,
    memory: str | int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> Analysis:
    """Find the recommended modules, run other methods beside them, and score everything.

    Parameters
    ----------
    expression
        A path, a DataFrame or an array of genes × samples, an AnnData, or an `Expression`.
    gene_sets
        A source, or a list of them: a GMT, GAF or two-column file, or ``{term: genes}``.
    ontology
        The OBO file that a GAF's terms are propagated through.
    organism
        Download this organism's GO annotation, or take it from the cache.
    id_map
        A table that relates the matrix's ids to those of the gene sets.
    expression_evidence
        Keep GO annotations that were themselves inferred from expression.
    traits
        A file or a DataFrame with one row per sample.
    preset
        ``quick`` (the default), ``full``, ``jay2012`` or ``thalamuthu2006``.
    methods
        Methods to run instead of the preset, or after it if one is named: a list of names,
        functions or estimators, or a mapping such as ``{"kmeans": {"k": [10, 20]}}``.
    config
        A TOML file with any of preset, seed, recipe and methods. Arguments override it.
    recipe
        How to prepare the matrix and compare genes; by default, as the preset says.
    seed
        The source of all randomness; 0 by default.
    divide_by_five
        Divide AT5 by five even where a size bin has fewer modules.
    output
        A folder for the results. Settings are stored as they finish, so the same call resumes.
    force
        Replace a different analysis in that folder.
    threads
        Threads on this machine; all cores by default.
    memory
        The limit, such as "8GB". A setting that cannot fit is skipped.
    scheduler
        A Dask scheduler's address or a `distributed.Client`, to run the settings there.
    progress
        Receives the stages and steps.
    **options
        Any of the recipe's choices, such as ``signed=False``.
    """
    resources = Resources(threads, memory, scheduler, progress or Progress())
    entries: Mapping[str, Any] = read_config(config) if config else {}
    sweep = choose_sweep(preset or entries.get("preset"), methods or entries.get("methods"))
    chosen = asdict(recipe) if recipe else {**sweep.recipe, **entries.get("recipe", {})}
    recipe = Recipe.of({**chosen, **options})
    seed = SEED.check(entries.get("seed") if seed is None else seed)
    with thread_pool(resources.threads):
        resources.progress.stage("Reading and preparing")
        sources = read_annotation(gene_sets, ontology, organism, expression_evidence)
        job = Job(*read_dataset(expression, recipe, sources, traits, id_map), seed, divide_by_five)
        settings = job.plan(sweep, resources)
        compared = {setting.method.name for setting in sweep.settings(job.derived.shape)}
        provenance = Provenance(
            command="run",
            preset=sweep.name,
            identity=job.identity(sweep.name, [(s.method.name, s.parameters) for s in settings]),
            methods={s.method.name: about(s.method, s.method.name in compared) for s in settings},
        )
        with claiming(output, provenance.identity, OUTPUTS, force) as folder:
            if folder:
                import_in_advance(*figures.LIBRARIES)
            runs, held_out = job.sweep(settings, resources, folder)
            resources.progress.stage("Scoring")
            analysis = Analysis(**vars(job.results(runs, provenance, held_out, sweep.predicts)))
            if folder:
                resources.progress.stage("Writing the tables and the report")
                write(analysis, folder, runs_stored=True)
    return analysis
