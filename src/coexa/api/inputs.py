"""Read, prepare and join the files of one analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from coexa import io
from coexa._parallel import parallel_map
from coexa.analysis.job import Job
from coexa.api.caller import warn_of
from coexa.api.options import MatrixLike, among
from coexa.model import Dataset, Expression, GeneSets, Recipe, Traits
from coexa.model.layout import LayoutOptions
from coexa.model.parameters import SEED
from coexa.model.recipe import RecipeOptions
from coexa.model.results import positions_of
from coexa.prepare import prepare
from coexa.prepare.matching import match_all, symbols
from coexa.store.digest import digest
from coexa.sweep.progress import Progress


def recipe_of(options: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Recipe:
    """The options' single choices, over their whole recipe or else over the `defaults`."""
    whole = options.get("recipe")
    return Recipe.of(
        {**(asdict(whole) if whole else defaults or {}), **among(options, RecipeOptions)}
    )


def read_matrix_and_traits(
    expression: MatrixLike, options: Mapping[str, Any]
) -> tuple[Expression, Traits | None]:
    """The matrix, and the traits that were given or else those that its own file holds."""
    matrix = io.read_expression(expression, **among(options, LayoutOptions))
    if (traits := options.get("traits")) is None:
        return matrix, io.traits_of(matrix)
    return matrix, io.read_traits(traits, matrix.samples)


def read_annotation(options: Mapping[str, Any]) -> list[GeneSets]:
    """Every source, under a name of its own."""
    gene_sets: Any = options.get("gene_sets")
    ontology, organism = options.get("ontology"), options.get("organism")
    several = isinstance(gene_sets, Sequence) and not isinstance(gene_sets, str)
    listed = list(gene_sets) if several else [] if gene_sets is None else [gene_sets]
    how = {"ontology": ontology, "expression_evidence": options.get("expression_evidence", False)}
    sources = parallel_map(lambda source: io.read_gene_sets(source, **how), listed)
    if organism is not None:
        from coexa.io.fetch import fetch

        fetched = fetch(organism)
        how["ontology"] = ontology or fetched.obo
        sources.append(io.read_gene_sets(fetched.gaf, **how))
    names = [source.name for source in sources]
    return [
        replace(source, name=f"{source.name} ({place + 1})")
        if names.count(source.name) > 1
        else source
        for place, source in enumerate(sources)
    ]


def read_job(
    expression: MatrixLike, recipe: Recipe, options: Mapping[str, Any], progress: Progress
) -> Job:
    """The analysis of these inputs, before it has run. Call it inside a `thread_pool`."""
    seed = SEED.check(options.get("seed"))
    progress.stage("Reading and preparing")
    sources = read_annotation(options)
    matrix, traits = read_matrix_and_traits(expression, options)
    id_map = None if options.get("id_map") is None else io.read_id_map(options["id_map"])
    prepared = prepare(matrix, recipe, traits)
    genes = prepared.expression.genes + tuple(prepared.dropped)
    reordered = matrix.take(positions_of(genes, matrix.genes))
    dataset = Dataset(
        prepared.expression,
        recipe,
        prepared.design,
        prepared.dropped,
        matrix.genes,
        matrix.samples,
        symbols(reordered, sources, id_map),
        tuple(match_all(sources, reordered, id_map)),
        traits and _of_samples(traits, prepared.expression.samples),
        id_map.source if id_map else None,
        prepared.preparation,
    )
    warn_of(dataset.notes)
    sheet = traits and dict(traits.columns)
    key = digest(matrix.values, matrix.genes, matrix.samples, asdict(recipe), sheet)
    return Job(dataset, key, seed, options.get("divide_by_five", False))


def _of_samples(traits: Traits, samples: tuple[str, ...]) -> Traits:
    rows = positions_of(samples, traits.samples)
    columns = {name: values[rows] for name, values in traits.columns.items()}
    return replace(traits, samples=samples, columns=columns)
