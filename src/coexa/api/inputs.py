"""Read, prepare and join the files of one analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from coexa import io
from coexa._parallel import parallel_map
from coexa.analysis.job import Job
from coexa.api.caller import warn_of
from coexa.api.matrices import read_matrices
from coexa.api.options import among
from coexa.model import Dataset, Expression, GeneSets, Recipe
from coexa.model.parameters import SEED
from coexa.model.recipe import RecipeOptions
from coexa.model.results import positions_of
from coexa.prepare.input import Input
from coexa.prepare.matching import annotate
from coexa.sweep.progress import Progress


def recipe_of(options: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Recipe:
    """The options' single choices, over their whole recipe or else over the `defaults`."""
    whole = options.get("recipe")
    return Recipe.of(
        {**(asdict(whole) if whole else defaults or {}), **among(options, RecipeOptions)}
    )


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
    expression: Any, recipe: Recipe, options: Mapping[str, Any], progress: Progress
) -> Job:
    """The analysis of these inputs, before it has run. Call it inside a `thread_pool`."""
    seed = SEED.check(options.get("seed"))
    progress.stage("Reading and preparing")
    sources = read_annotation(options)
    given, parts, key, metacells = read_matrices(expression, recipe, options)
    id_map = None if options.get("id_map") is None else io.read_id_map(options["id_map"])
    prepared = given.prepared
    gene_sets, symbols, identities = annotate(_names(given), sources, id_map)
    dataset = Dataset(
        prepared.expression,
        recipe,
        prepared.design,
        prepared.dropped,
        given.genes,
        given.samples,
        symbols,
        tuple(gene_sets),
        given.traits,
        id_map.source if id_map else None,
        preparation=None if parts else prepared.preparation,
        cells=metacells.cells if metacells else None,
        identities=identities,
        parts=parts,
    )
    warn_of(dataset.notes)
    return Job(
        dataset,
        key,
        seed,
        options.get("divide_by_five", False),
        metacells.counts if metacells else None,
    )


def _names(given: Input) -> Expression:
    """The prepared genes and then the dropped ones, with their labels, for matching by name."""
    expression = given.prepared.expression
    genes = expression.genes + tuple(given.prepared.dropped)
    rows = positions_of(genes, given.genes).tolist()
    labels = {name: tuple([texts[row] for row in rows]) for name, texts in given.labels.items()}
    blank = np.zeros((len(genes), len(given.samples)))  # never touched, so it takes no memory
    return Expression(blank, genes, given.samples, labels, source=expression.source)
