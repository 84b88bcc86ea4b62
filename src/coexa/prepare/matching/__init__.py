"""Restate gene sets over the genes of a matrix, whatever each calls them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from coexa.model import CoexaError, Expression, GeneSets, IdMap, Note, some
from coexa.model.relations import members_of, relation, with_members
from coexa.prepare.matching.links import link
from coexa.prepare.matching.names import Names, other_names
from coexa.prepare.matching.readable import symbols

__all__ = ["match_all", "match_gene_sets", "symbols"]

_REMEDY = "Check the organism, or pass --id-map with a table that has both kinds of id."


def match_gene_sets(
    sets: GeneSets, expression: Expression, id_map: IdMap | None = None
) -> GeneSets:
    """`sets` over exactly ``expression.genes``, without the terms that have no measured gene.

    Several probes may share one gene. A note with the step "match" gives the rate.
    """
    return _match(sets, expression.genes, other_names(expression, id_map))[0]


def match_all(
    sources: Iterable[GeneSets], expression: Expression, id_map: IdMap | None = None
) -> list[GeneSets]:
    """Match each source. Refuses if none matches, or if the samples match and the genes do not."""
    sources, others = list(sources), other_names(expression, id_map)
    results = [_match(sets, expression.genes, others) for sets in sources]
    most = max((count for _, count in results), default=0)
    if most < len(expression.samples):
        _check_orientation(sources, expression, most)
    filled = [sets for sets in sources if sets.genes]
    if filled and not most:
        examples = "; ".join(_examples(sets) for sets in filled)
        raise CoexaError(
            f"No gene id matches the gene sets. {_name(expression)} has "
            f"{some(expression.genes, 3)}; {examples}. {_REMEDY}"
        )
    return [matched for matched, _ in results]


def _match(sets: GeneSets, genes: tuple[str, ...], others: Sequence[Names]) -> tuple[GeneSets, int]:
    links, routes = link(sets, genes, others)
    measured = relation([(to, gene) for gene, to in links.items()], len(sets.genes), len(genes))
    matched = with_members(sets, members_of(sets) @ measured)
    found = len(set(links.values()))
    message = f"No gene of {sets.name} is in the matrix."
    if links:
        how = ", ".join(f"{count:,} by {route}" for route, count in routes.items())
        message = (
            f"{sets.name} annotates {len(links):,} of the {len(genes):,} genes "
            f"({len(links) / len(genes):.0%}; matched {how}). The matrix has {found:,} of its "
            f"{len(sets.genes):,} genes, in {len(matched):,} of its {len(sets):,} sets."
        )
    poor = found < 0.1 * min(len(genes), len(sets.genes))
    if poor:
        unmatched = [name for gene, name in enumerate(genes) if gene not in links]
        message += f" The matrix has {some(unmatched[:3])}; {_examples(sets)}. {_REMEDY}"
    notes = (Note("match", message, warning=poor),) if sets.genes else ()
    return replace(matched, genes=genes, synonyms={}, notes=sets.notes + notes), len(links)


def _check_orientation(sources: list[GeneSets], expression: Expression, most: int) -> None:
    samples = expression.samples
    if all(map(str.isdigit, samples)) and len(samples) <= len(expression.genes):
        return  # numbered samples can equal gene numbers by accident
    for sets in sources:
        links, _ = link(sets, samples)
        if len(links) > 2 * most:
            raise CoexaError(
                f"{_name(expression)} seems to have samples in its rows: {len(links):,} column "
                f"names ({some((samples[column] for column in links), 3)}) are genes of "
                f"{sets.name}, but {most:,} row names are. Use --transpose."
            )


def _name(expression: Expression) -> str:
    return expression.source.name if expression.source else "The matrix"


def _examples(sets: GeneSets) -> str:
    names = (sets.synonyms.get(gene, (gene,))[0] for gene in sets.genes[:3])
    return f"{sets.sources[0].name if sets.sources else sets.name} has {some(names)}"
