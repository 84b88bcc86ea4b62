"""Annotation as tools write it. Each layout is rebuilt from the tool's own description."""

import time

import numpy as np
import pytest

from coexa.io import read_gene_sets
from coexa.io.annotation import read_annotation
from coexa.model import CoexaError, Expression
from coexa.prepare.matching import annotate
from tests.io.test_gene_sets import OBO, contents, gaf
from tests.support import note

NAMES = {"GO:0000001": "one", "GO:0000002": "two, again", "GO:0000003": "three"}
TERMS = {f"DN{n}_g1": [*NAMES][: n % 4] for n in range(24)}
GO = {term: {gene for gene, terms in TERMS.items() if term in terms} for term in NAMES}


def table(header, rows):
    """`rows` gives the lines of one gene, from its number, its id and its terms."""
    lines = [line for n, (gene, terms) in enumerate(TERMS.items()) for line in rows(n, gene, terms)]
    return "\n".join(["\t".join(header.split(","))] * bool(header) + lines) + "\n"


def trinotate(n, gene, terms):
    go = "`".join(f"{term}^biological_process^{NAMES[term]}" for term in terms) or "."
    pfam = f"PF0000{n % 2}.9^Dom^A domain^5-90^E:1e-9"
    for isoform, cells in (("i1", f"{go}\t."), ("i2", f".\t{go}")):
        kegg = f"KEGG:ath:AT1G{n:05}`KO:K{n:05}"
        yield f"{gene}\t{gene}_{isoform}\t{pfam}\t{kegg}\t{cells}\t{'ACGT' * 50}"


def interproscan(n, gene, terms):
    start = f"{gene}_i1.p1\t{n:032x}\t400"
    yield f"{start}\tCoils\tCoil\tCoil\t1\t9\t-\tT\t01-01-2024"
    go = "\t" + "|".join(f"{term}(InterPro)" for term in terms) if terms else ""
    entry = f"IPR00000{n % 2}\tFamily {n % 2}"
    yield f"{start}\tPfam\tPF0000{n % 2}\tDomain\t1\t9\t1E-9\tT\t01-01-2024\t{entry}{go}"


def blast2go(n, gene, terms):
    ids, names = ("; ".join(f"P:{name}" for name in f) for f in (terms, map(NAMES.get, terms)))
    yield f"true\t[BLASTED, MAPPED]\t{gene}\tlike {n}\t{len(terms)}\t{ids}\t{names}\tno IPS match"


def annot(n, gene, terms):
    return (f"{gene}\t{term}" + f"\tprotein {n}" * (not k) for k, term in enumerate(terms))


def eggnog(n, gene, terms):
    pathways = f"ko0001{n % 2},map0001{n % 2}"
    yield f"{gene}_i1.p1\t1e-9\t{','.join(terms) or '-'}\tko:K{n:05}\t{pathways}\tko00000,ko00001"


def uniprot(n, gene, terms):
    go = "; ".join(f"{NAMES[term]} [{term}]" for term in terms)
    yield f"{gene}\tActin, type {n}\tACT{n} OLD{n}\t{go}"


def biomart(n, gene, terms):
    rows = [f"{term}\t{NAMES[term]}\tIDA" for term in terms] + ["GO:0000003\tthree\tIEP"]
    return (f"T{n}\t{gene}\tAct{n}\t{row}" for row in rows)


def gene2go(n, gene, terms):
    rows = [f"{term}\tIEA\tenables\t{NAMES[term]}\tInterPro:IPR000001" for term in terms]
    return (f"9606\t{gene}\t{row}" for row in [*rows, "GO:0000003\tIDA\tNOT enables\tthree\t-"])


LAYOUTS = {
    "Trinotate": (
        "#gene_id,transcript_id,Pfam,Kegg,gene_ontology_BLASTX,gene_ontology_Pfam,transcript",
        trinotate,
        ["GO", "Pfam"],
        True,
    ),
    "InterProScan": ("", interproscan, ["GO", "InterPro"], False),
    "Blast2GO": (",Tags,SeqName,Description,#GO,GO IDs,GO Names,InterPro IDs", blast2go, [], True),
    "headed Blast2GO": (",Tags,gene,Description,#GO,term,GO Names,x", blast2go, [], True),
    "annot": ("", annot, [], False),
    "eggNOG": ("#query,evalue,GOs,KEGG_ko,KEGG_Pathway,BRITE", eggnog, ["GO", "KEGG"], False),
    "UniProt": ("Entry,Protein names,Gene Names,Gene Ontology (GO)", uniprot, [], True),
    "BioMart": (
        "Transcript stable ID,Gene stable ID,Gene name,GO term accession,GO term name,Code",
        biomart,
        [],
        True,
    ),
    "gene2go without its header": ("", gene2go, [], True),
    "Bioconductor": ("TXID,ENSEMBL,SYMBOL,GO,TERM,EVIDENCE", biomart, [], True),
    "WEGO": ("", lambda n, gene, terms: ["\t".join([gene, *terms])], [], False),
    "topGO": ("", lambda n, gene, terms: [f"{gene}\t{', '.join(terms)}"], [], False),
}


def rows_named(genes):
    return Expression(np.zeros((len(genes), 2)), genes, ("s1", "s2"))


@pytest.mark.parametrize("tool", LAYOUTS)
def test_each_tools_table_gives_the_same_go_sets(save, tool):
    header, rows, vocabularies, is_named = LAYOUTS[tool]
    path = save(table(header, rows), "x.txt")
    sources = read_annotation(path)
    assert [sets.name for sets in sources] == ([f"x {name}" for name in vocabularies] or ["x"])
    assert contents(read_gene_sets(path)) == contents(sources[0])
    go, *others = annotate(rows_named([*TERMS]), sources).gene_sets
    assert contents(go) == GO
    assert dict(zip(go.terms, go.descriptions, strict=True)) == {
        term: name if is_named else term for term, name in NAMES.items()
    }
    assert all([*map(len, contents(sets).values())] == [12, 12] for sets in others)


def test_any_column_of_ids_matches(save):
    sources = read_annotation(save(table(*LAYOUTS["BioMart"][:2])))
    found = annotate(rows_named(["T3", "Act2", "DN1_g1"]), sources)
    assert contents(found.gene_sets[0])["GO:0000002"] == {"T3", "Act2"}
    assert found.symbols == ("Act3", "", "Act1")
    sources = read_annotation(save(table(*LAYOUTS["Trinotate"][:2])))
    assert annotate(rows_named(["DN3_g1_i1", "DN3_g1_i2"]), sources).gene_numbers.tolist() == [0, 0]


def test_sources_in_one_column_are_tested_apart_and_read_together(save):
    rows = "A,heat,KEGG\nB,heat,KEGG\nB,ring,CORUM\nC,ring,CORUM\n"
    path = save("gene,term,source\n" + rows, "x.csv")
    assert {sets.name: sets.genes for sets in read_annotation(path)} == {
        "x KEGG": ("A", "B"),
        "x CORUM": ("B", "C"),
    }
    assert read_gene_sets(path).terms == ("heat", "ring")
    columns = save("gene,pathway,complex\nA,heat,ring\nB,heat,cap\nC,cold,ring\n", "x.csv")
    assert [sets.terms for sets in read_annotation(columns)] == [("heat", "cold"), ("ring", "cap")]


def test_an_ontology_leaves_other_vocabularies_alone(save):
    path = save("gene\tterm\nA\tGO:3\nB\tEC:2.7.11.1\nB\tmy own set\n")
    sets = contents(read_gene_sets(path, ontology=save(OBO, "go.obo")))
    assert (sets["GO:1"], sets["EC:2.7.11.1"], sets["my own set"]) == ({"A"}, {"B"}, {"B"})


def test_a_protein_in_a_mixed_gaf_belongs_to_the_gene_of_its_symbol(save):
    own = gaf(("MGI:1", "Abc1", "", "GO:1", "IDA"), database="MGI")
    path = save(own + gaf(("A0A001", "Abc1", "", "GO:3", "IEA"), database="UniProtKB"))
    (sets,) = annotate(rows_named(["Abc1"]), read_annotation(path)).gene_sets
    assert contents(sets) == {"GO:1": {"Abc1"}, "GO:3": {"Abc1"}}


@pytest.mark.parametrize(
    "sets",
    [
        {"a": "ACTB MYC TP53", "b": "GAPDH EGFR", "c": "CD4", "d": "IL6 TNF CD8A"},
        {"a": "Actb Myc Trp53", "b": "Cd4 Egfr"},
        {"a": "60 4609 7157", "b": "2597 1956"},
        {"only": "YAL001C YAL002W YBR003C"},
    ],
)
def test_a_gmt_without_descriptions_keeps_each_first_gene(save, sets):
    text = "".join("\t".join([term, *genes.split()]) + "\n" for term, genes in sets.items())
    read = read_gene_sets(save(text, "x.gmt"))
    assert contents(read) == {term: set(genes.split()) for term, genes in sets.items()}
    assert note(read, "gmt-descriptions")


@pytest.mark.parametrize("about", ["KEGG", "GO:000000{}", "M{}", "glycolysis", "Set {}", "3"])
def test_descriptions_of_one_word_are_not_genes(save, about):
    lists = ["ACTB\tMYC\tCD4", "TP53\tTNF\tIL6", "CD8A\tEGFR\tMAX", "HLA-A\tFOS\tJUN"]
    text = "".join(f"s{n}\t{about.format(n)}\t{genes}\n" for n, genes in enumerate(lists))
    assert len(read_gene_sets(save(text, "x.gmt")).genes) == 12


def test_a_deep_ontology_is_refused_before_it_is_walked(save):
    stanzas = (f"[Term]\nid: GO:{n}\nis_a: GO:{n + 1}\n" for n in range(20_000))
    pairs = save("".join(f"g{n}\tGO:{n}\n" for n in range(20_000)))
    start = time.process_time()
    with pytest.raises(CoexaError, match="over 100 levels"):
        read_gene_sets(pairs, ontology=save("".join(stanzas), "deep.obo"))
    assert time.process_time() - start < 3


def test_terms_on_every_other_row_of_a_long_table_are_found(save):
    rows = (f"g{n}\tPF00001\t-\t-\ng{n}\tPF00002\t-\tGO:000000{n % 2}\n" for n in range(2000))
    assert read_gene_sets(save("".join(rows))).terms == ("GO:0000000", "GO:0000001")


def test_mapmans_quotes_are_no_part_of_ids_or_terms(save):
    rows = [f"'1.{n % 2}'\t'PS.part {n % 2}'\t'g{n}'\t'like {n}'\tT" for n in range(12)]
    lines = ["BINCODE\tNAME\tIDENTIFIER\tDESCRIPTION\tTYPE", "'1'\t'PS'\t''\t''\t", *rows]
    sets = read_gene_sets(save("\n".join(lines) + "\n", "x.txt"))
    assert contents(sets) == {f"PS.part {k}": {f"g{n}" for n in range(k, 12, 2)} for k in (0, 1)}
