"""GO annotation files, versions 1.0 to 2.2."""

from collections import defaultdict
from dataclasses import replace

from coexa.io.evidence import Evidence
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import GeneSets


def is_gaf(table: Table) -> bool:
    """Whether it declares a GAF version, or has GO terms where a GAF has them."""
    if table.lines[0].startswith("!gaf-version"):
        return True
    rows = [cells for cells in table.spread(10) if not cells[0].startswith("!")]
    return bool(rows) and all(len(row) > 12 and row[4][:3] == "GO:" != row[0][:3] for row in rows)


def read_gaf(table: Table, evidence: Evidence) -> GeneSets:
    """Each term's directly annotated genes, with their symbols and synonyms."""
    genes_of = defaultdict(list)
    records: dict[tuple[str, str, str, str], str] = {}
    for row, line in enumerate(table.lines):
        if line[0] == "!":
            continue
        cells = line.split("\t", 11)
        if len(cells) < 12 or not cells[1] or not cells[4]:
            raise table.error(
                row,
                "a GAF row has 15 to 17 columns, with the gene in the second and the term in the "
                "fifth. Download the file again.",
            )
        database, accession, symbol, qualifier, term, _, code = cells[:7]
        # UniProt lists proteins, several of which can come from one gene.
        gene = symbol if database == "UniProtKB" and symbol else accession
        records[database, accession, symbol, cells[10]] = gene
        if evidence.admits(qualifier, code):
            genes_of[term.strip()].append(gene)
    return replace(collect(genes_of.items()), synonyms=_synonyms(records))


def _synonyms(records: dict[tuple[str, str, str, str], str]) -> dict[str, tuple[str, ...]]:
    names: dict[str, list[str]] = defaultdict(list)
    for (database, accession, symbol, others), gene in records.items():
        names[gene.strip()] += [symbol, *others.split("|"), accession, f"{database}:{accession}"]
    return {
        gene: tuple(dict.fromkeys(filter(None, map(str.strip, found))))
        for gene, found in names.items()
    }
