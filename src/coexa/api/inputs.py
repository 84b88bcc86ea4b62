"""Read, prepare and join the files of one analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from coexa import io
from coexa._parallel import parallel_map
from coexa.model import Dataset, Expression, GeneSets, Recipe, Traits
from coexa.model.results import positions_of
from coexa.prepare import prepare
from coexa.prepare.matching import match_all, symbols
from coexa.store.digest import digest


def read_matrix_and_traits(expression: Any, traits: Any) -> tuple[Expression, Traits | None]:
    """The matrix, and the traits that were given or else those that its own file holds."""
    matrix = io.read_expression(expression)
    if traits is None:
        return matrix, io.traits_of(matrix)
    return matrix, io.read_traits(traits, matrix.samples)


def read_annotation(
    gene_sets: Any, ontology: Any, organism: str | None, expression_evidence: bool
) -> list[GeneSets]:
    """Every source, under a name of its own."""
    several = isinstance(gene_sets, Sequence) and not isinstance(gene_sets, str)
    listed = list(gene_sets) if several else [] if gene_sets is None else [gene_sets]
    options: dict[str, Any] = {"ontology": ontology, "expression_evidence": expression_evidence}
    sources = parallel_map(lambda source: io.read_gene_sets(source, **options), listed)
    if organism is not None:
        from coexa.io.fetch import fetch

        fetched = fetch(organism)
        options["ontology"] = ontology or fetched.obo
        sources.append(io.read_gene_sets(fetched.gaf, **options))
    names = [source.name for source in sources]
    return [
        replace(source, name=f"{source.name} ({place + 1})")
        if names.count(source.name) > 1
        else source
        for place, source in enumerate(sources)
    ]


def read_dataset(
    expression: Any,
    recipe: Recipe,
    sources: Sequence[GeneSets] = (),
    traits: Any = None,
    id_map: Any = None,
) -> tuple[Dataset, str]:
    """The dataset, and a digest of all that its clusterings depend on."""
    matrix, traits = read_matrix_and_traits(expression, traits)
    id_map = None if id_map is None else io.read_id_map(id_map)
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
        id_map and id_map.source,
    )
    removed: Mapping[str, Any] = dict(traits.columns) if traits and recipe.covariates else {}
    return dataset, digest(matrix.values, matrix.genes, matrix.samples, asdict(recipe), removed)


def _of_samples(traits: Traits, samples: tuple[str, ...]) -> Traits:
    rows = positions_of(samples, traits.samples)
    columns = {name: values[rows] for name, values in traits.columns.items()}
    return replace(traits, samples=samples, columns=columns)
