"""GO annotation files, versions 1.0 to 2.2."""

from collections import Counter, defaultdict
from dataclasses import replace

from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import GeneSets, Note

_FROM_EXPRESSION = ("IEP", "HEP")


def is_gaf(table: Table) -> bool:
    """Whether it declares a GAF version, or has GO terms where a GAF has them."""
    if table.lines[0].startswith("!gaf-version"):
        return True
    rows = [cells for cells in table.spread(10) if not cells[0].startswith("!")]
    return bool(rows) and all(len(row) > 12 and row[4][:3] == "GO:" != row[0][:3] for row in rows)


def read_gaf(table: Table, expression_evidence: bool) -> GeneSets:
    """Each term's directly annotated genes, with their symbols and synonyms.

    Left out are NOT annotations, ND ("nothing is known") and, unless `expression_evidence`, those
    inferred from expression, which would make co-expression confirm itself.
    """
    excluded = {"ND", *(() if expression_evidence else _FROM_EXPRESSION)}
    genes_of, left_out = defaultdict(list), Counter[str]()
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
        database, accession, symbol, qualifier, term, _, evidence = cells[:7]
        # UniProt lists proteins, several of which can come from one gene.
        gene = symbol if database == "UniProtKB" and symbol else accession
        records[database, accession, symbol, cells[10]] = gene
        if qualifier and "NOT" in qualifier.upper().split("|"):
            left_out["NOT"] += 1
        elif evidence in excluded:
            left_out[evidence] += 1
        else:
            genes_of[term.strip()].append(gene)
    counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(left_out.items()))
    message = (
        f"Left out annotations of {table.name} that are negated (NOT), empty (ND) or inferred from "
        f"expression (IEP, HEP): {counts}."
    )
    notes = (Note("evidence", message),) if left_out else ()
    return replace(collect(genes_of.items()), synonyms=_synonyms(records), notes=notes)


def _synonyms(records: dict[tuple[str, str, str, str], str]) -> dict[str, tuple[str, ...]]:
    names: dict[str, list[str]] = defaultdict(list)
    for (database, accession, symbol, others), gene in records.items():
        names[gene.strip()] += [symbol, *others.split("|"), accession, f"{database}:{accession}"]
    return {
        gene: tuple(dict.fromkeys(filter(None, map(str.strip, found))))
        for gene, found in names.items()
    }
