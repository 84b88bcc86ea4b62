"""Scoring modules against gene sets."""

from functools import cache

import numpy as np

import coexa
from benchmarks import inputs
from benchmarks.case import Case
from benchmarks.commands import YEAST_SETS
from coexa.methods import execute
from coexa.prepare.matching import annotate
from coexa.scoring.enrichment import SIGNIFICANT, enrichment, testable
from coexa.scoring.jaccard import Matcher
from coexa.scoring.sets import annotated, incidence, sizes


def _sources(data, *files):
    sources = [coexa.read_gene_sets(inputs.DATA / f) for f in files]
    return annotate(inputs.expression(data), sources).gene_sets


@cache
def _cliques():
    graph = inputs.derived("gasch2001", signed=False)
    cliques = execute(graph, coexa.get_method("maximal-clique"), {"threshold": 0.8})
    return cliques, _sources("gasch2001", *YEAST_SETS)


def match(clock):
    cliques, sources = _cliques()
    with clock:
        best = Matcher(sources, cliques.n_genes).match(cliques).best
    return {"mean Jaccard": best.mean()}


def match_with_scipy(clock):
    cliques, sources = _cliques()
    members, best = incidence(cliques, cliques.n_genes), np.zeros(len(cliques))
    for terms in [incidence(source, cliques.n_genes) for source in sources]:
        with clock:
            both, known = members @ terms.T, sizes(members[:, annotated(terms)])
            union = np.repeat(known, sizes(both)) + sizes(terms)[both.indices] - both.data
            jaccard, filled = (both.data >= 2) * both.data / union, sizes(both) > 0
            best[filled] = np.maximum(
                best[filled], np.maximum.reduceat(jaccard, both.indptr[:-1][filled])
            )
    return {"mean Jaccard": best.mean()}


@cache
def _human():
    """300 modules, the GO source, and the same as plain sets over the background."""
    modules = execute(inputs.derived("filtered-pickrell"), coexa.get_method("ward"), {"k": 300})
    (source,) = _sources("filtered-pickrell", "human/go.gmt.gz")
    indices, terms = testable(source, np.arange(modules.n_genes))
    genes, sets = np.array(source.genes), source.to_dict()
    background = set(genes[terms.background].tolist())
    lists = [sorted(background.intersection(genes[module].tolist())) for module in modules]
    return (
        modules,
        source,
        lists,
        {source.terms[t]: sets[source.terms[t]] for t in indices},
        background,
    )


def enrich(clock):
    modules, source, *_ = _human()
    with clock:
        enrichment(modules, [source], np.arange(modules.n_genes))


def _time_sample(clock, lists, test):
    """Time every thirtieth module and scale to them all, which would take the peers minutes."""
    sample = lists[15::30]
    with clock:
        for genes in sample:
            test(genes)
    clock.seconds *= len(lists) / len(sample)


def enrich_with_gseapy(clock):
    import gseapy

    _, _, lists, sets, background = _human()
    _time_sample(clock, lists, lambda genes: gseapy.enrich(genes, sets, background=[*background]))


def enrich_with_goatools(clock):
    import gzip
    import tempfile

    from goatools.go_enrichment import GOEnrichmentStudy
    from goatools.obo_parser import GODag

    _, _, lists, sets, background = _human()
    with tempfile.NamedTemporaryFile(suffix=".obo") as obo:
        obo.write(gzip.decompress((inputs.DATA / "ontology/go.obo.gz").read_bytes()))
        obo.flush()
        ontology = GODag(obo.name, prt=None)
    by_gene = {gene: set() for gene in background}
    for term, genes in sets.items():
        for gene in genes:
            by_gene[gene].add(term)
    options = {"propagate_counts": False, "alpha": SIGNIFICANT, "methods": ["fdr_bh"], "log": None}
    study = GOEnrichmentStudy(background, by_gene, ontology, **options)
    _time_sample(clock, lists, lambda genes: study.run_study(genes, prt=None))


CASES = [
    Case(
        name="cliques",
        task="Best Jaccard of 66,352 cliques, GO and KEGG",
        ours=match,
        peers={"SciPy sparse": match_with_scipy},
        target=3,
    ),
    Case(
        name="enrichment",
        task="Enrichment of 300 modules, human GO; peers scaled from ten",
        ours=enrich,
        peers={"gseapy": enrich_with_gseapy, "goatools": enrich_with_goatools},
        target=10,
    ),
]
