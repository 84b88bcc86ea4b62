"""A methods paragraph that says what this analysis did, ready to paste."""

import re

from coexa.model import Results, counted
from coexa.report.findings import is_recommended
from coexa.scoring.enrichment import TERM_SIZES, testable

_CORRELATIONS = {
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "bicor": "biweight midcorrelation",
}
_REFERENCES = {
    "Langfelder and Horvath 2008": "BMC Bioinformatics 9:559",
    "Benjamini and Hochberg 1995": "J R Stat Soc B 57:289",
    "Jay et al. 2012": "BMC Bioinformatics 13(Suppl 10):S7",
    "Friedman 1937": "J Am Stat Assoc 32:675",
}


def backgrounds(results: Results) -> list[dict[str, object]]:
    """For each source of gene sets: its name, and how many terms were tested on how many genes."""
    measured, rows = results.dataset.expression.shape[0], []
    for source in results.dataset.gene_sets:
        terms = testable(source, measured)[1]
        genes = len(terms.background) if len(source) else 0
        rows.append(
            {"name": source.name, "terms": len(terms), "genes": genes, "all": genes == measured}
        )
    return rows


def _preparation(results: Results) -> list[str]:
    """The steps' own sentences, less those that advise on an option."""
    steps = " ".join(note.message for note in results.dataset.expression.notes if not note.warning)
    return [
        sentence for sentence in re.split(r"(?<=\.) ", steps) if sentence and "--" not in sentence
    ]


def methods_paragraph(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    dataset, provenance, featured = results.dataset, results.provenance, results.runs[0]
    genes, samples = dataset.expression.shape
    sign = "signed" if dataset.recipe.signed else "absolute"
    sentences = [
        f"Co-expression was analysed with coexa {provenance.versions['coexa']} (seed "
        f"{provenance.seed}), using {sign} {_CORRELATIONS[dataset.recipe.correlation]} among "
        f"{counted(genes, 'gene')} in {counted(samples, 'sample')}.",
        *_preparation(results),
    ]
    if is_recommended(results):
        sentences.append(
            "Modules were found without annotation by coexa's stable method, as gene sets that "
            "recur across trees of subsampled data and that pass a rank test (Friedman 1937) in "
            "the samples left out."
        )
    else:
        sentences.append(f"Modules were those of {featured.name}.")
    sentences.append(
        "Each module was summarised by its eigengene, and its hubs were the genes most correlated "
        "with that (Langfelder and Horvath 2008)."
    )
    if tested := [row for row in backgrounds(results) if row["terms"]]:
        sources = "; ".join(f"{row['name']}: {row['genes']:,} genes" for row in tested)
        sentences.append(
            f"Gene sets of {TERM_SIZES[0]} to {TERM_SIZES[1]:,} genes were tested for enrichment "
            f"by the hypergeometric test, against a background of analysed genes ({sources})."
        )
    if len(results.tables.traits):
        sentences.append(
            "Eigengenes were tested against numeric traits by Pearson correlation, and against "
            "categorical traits by one-way analysis of variance."
        )
    if tested or len(results.tables.traits):
        sentences.append(
            "False discovery rates (Benjamini and Hochberg 1995) were taken over the terms of each "
            "module and source, and over the modules of each trait."
        )
    if tested and len(provenance.methods) > 1:
        sentences.append("Methods were compared by their match to the gene sets (Jay et al. 2012).")
    text = " ".join(sentences)
    return text, [f"{name}. {place}." for name, place in _REFERENCES.items() if name in text]
