"""A methods paragraph that says what this analysis did and no more, ready to paste."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from coexa.model import Dataset, counted
from coexa.model.preparation import Transform
from coexa.report.method_plots import ranked_by
from coexa.report.references import References
from coexa.report.sentence import joined
from coexa.report.view import ModuleView
from coexa.scoring.enrichment import SIGNIFICANT, TERM_SIZES, testable
from coexa.scoring.traits.names import SELECTION, TESTS

_CORRELATIONS = {
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "bicor": "biweight midcorrelation",
}
_TRANSFORMS = {"counts": ["variance-stabilised"], "linear": ["brought to a log2 scale"]}
_TRAITS_NAMED = 4


class Background(NamedTuple):
    """How many of a source's gene sets could be tested, and against how many genes."""

    name: str
    terms: int
    genes: int


def backgrounds(dataset: Dataset) -> list[Background]:
    """The `Background` of each source of gene sets."""
    first_rows, rows = dataset.first_rows[: dataset.expression.shape[0]], []
    for source in dataset.gene_sets:
        terms = testable(source, first_rows)[1]
        rows.append(Background(source.name, len(terms), len(terms.background) * bool(len(source))))
    return rows


def methods_paragraph(view: ModuleView, sources: list[Background]) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    references = References()
    sentences = [*_data(view, references), *_modules(view, references)]
    if view.names:
        sentences += _tests(view, [source for source in sources if source.terms], references)
        sentences += _other_data(view, references)
    sentences += _comparison(view)
    return " ".join(sentences), references.listed()


def _data(view: ModuleView, references: References) -> Iterator[str]:
    dataset, provenance = view.dataset, view.results.provenance
    genes, samples = dataset.expression.shape
    subset = f" with {joined(dataset.recipe.subset)}" if dataset.recipe.subset else ""
    units = (
        counted(len(dataset.cells.names), "cell") if dataset.cells else counted(samples, "sample")
    )
    yield (
        f"Gene expression in {units}{subset} was analysed with coexa "
        f"{provenance.versions['coexa']} (random seed {provenance.seed})."
    )
    if dataset.cells:
        yield f"Similar cells were pooled into {counted(samples, 'metacell')}."
    else:
        yield from _normalisation(dataset, references)
    if dropped := Counter(dataset.dropped.values()):
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common())
        yield f"Of {len(dataset.genes):,} genes, {genes:,} were kept after filtering ({reasons})."
    else:
        yield f"All {counted(genes, 'gene')} were kept."
    if covariates := dataset.recipe.covariates:
        yield f"The effect of {joined(covariates)} was removed from each gene by linear regression."
    design = dataset.design
    if design.factors:
        conditions = counted(len(design.replicates), "condition")
        yield f"The samples formed {conditions}, defined by {joined(design.factors)}."
    if design.subject:
        yield f"Samples that shared a value of {design.subject} were treated as repeated measures."


def _normalisation(dataset: Dataset, references: References) -> Iterator[str]:
    preparations = [part.preparation for part in dataset.parts] or [dataset.preparation]
    for name, preparation in zip(dataset.dataset_names or [""], preparations, strict=True):
        if preparation is None:  # format 1 kept only its notes
            normalised = any(note.step == "size-factors" for note in dataset.notes)
            transform = Transform(scale="linear" if normalised else "log")
        else:
            transform = preparation.transform
            normalised = bool(transform.reference_genes)
        steps = [*_TRANSFORMS.get(transform.scale, ())]
        if normalised and transform.shallow:
            steps.insert(0, "normalised by each sample's weighted total")
        elif normalised:
            cited = references.cite("Anders and Huber 2010")
            steps.insert(0, f"normalised by the median of ratios{cited}")
        values = "Counts" if transform.scale == "counts" else "Values"
        if steps:
            yield f"{values}{f' of {name}' if name else ''} were {joined(steps)}."


def _modules(view: ModuleView, references: References) -> Iterator[str]:
    results, recipe = view.results, view.dataset.recipe
    featured = results.runs[0]
    facts = results.provenance.methods[featured.method]
    if results.provenance.command == "score":
        yield f"The modules were taken from {featured.name}."
        return
    settings = ", ".join(f"{name} = {value}" for name, value in featured.parameters.items())
    does = f", which {facts.summary[0].lower()}{facts.summary[1:-1]}" if facts.summary else ""
    method = f"the method “{featured.method}”{f' ({settings})' if settings else ''}{does}"
    cited = references.cite(facts.citation)
    yield f"The genes were clustered, without annotation, by {method}{cited}."
    if view.evidence == "co-expression":  # other methods may use distances instead
        sign = "signed" if recipe.signed else "absolute"
        yield f"Similarity was the {sign} {_CORRELATIONS[recipe.correlation]}."
    if not view.names:
        yield "No module was found."
        return
    finer = len(view.names) - len(view.main)
    found = counted(len(view.main) if finer else len(featured.clustering), view.noun)
    nested = f", with {counted(finer, 'finer module')} nested in them" if finer else ""
    yield f"This gave {found}{nested}."
    if view.evidence == "response":
        yield "These describe shared responses to the conditions, not co-regulation."


def _tests(view: ModuleView, sources: list[Background], references: References) -> Iterator[str]:
    yield (
        "Each module was summarised by its eigengene, the first principal component of its "
        "standardised genes, and its hubs were the genes most correlated with that"
        f"{references.cite('Langfelder and Horvath 2008')}."
    )
    families = []
    if sources:
        listed = "; ".join(f"{source.name}: {source.genes:,} genes" for source in sources)
        families.append("over the gene sets of each module and source")
        yield (
            f"Gene sets of {TERM_SIZES[0]} to {TERM_SIZES[1]:,} genes were tested for enrichment "
            f"by the hypergeometric test, against a background of analysed genes ({listed})."
        )
    if len(tests := view.tables.traits):
        families.append("over the modules of each trait")
        clauses = []
        for test, traits in tests.groupby("test", sort=False)["trait"].unique().items():
            named = joined(traits) if len(traits) <= _TRAITS_NAMED else f"{len(traits):,} traits"
            clauses.append(f"{named} by {TESTS[test].words}{references.cite(TESTS[test].citation)}")
        yield f"Eigengenes were tested against {joined(clauses, '; against ', '; and against ')}."
        if view.evidence == "response":
            yield (
                "As the conditions had chosen the patterns, the p-values allowed for that by "
                f"{SELECTION.words}{references.cite(SELECTION.citation)}."
            )
    if families:
        yield (
            f"The false discovery rate was controlled at {SIGNIFICANT:.0%}"
            f"{references.cite('Benjamini and Hochberg 1995')}, {joined(families)}."
        )


def _other_data(view: ModuleView, references: References) -> Iterator[str]:
    if (table := view.tables.datasets) is not None:
        yield (
            f"The data sets ({joined(table['dataset'].unique())}) were prepared and standardised "
            "separately and clustered together; each module's coherence was then tested in each, "
            "and for a difference between them."
        )
    if (table := view.tables.preservation) is not None:
        yield (
            f"Preservation in {joined(table['dataset'].unique())} was measured by Zsummary"
            f"{references.cite('Langfelder et al. 2011')}."
        )


def _comparison(view: ModuleView) -> Iterator[str]:
    if (measure := ranked_by(view.results)) and (
        scored := view.tables.ranking[measure].count()
    ) > 1:
        score = (
            "how well their modules matched gene sets that had not chosen their settings"
            if measure == "held_out_recovery"
            else "how well their modules predicted genes in held-out samples"
        )
        yield f"In all, {scored:,} clustering methods were compared by {score}."
