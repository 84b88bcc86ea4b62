"""GO annotation files, versions 1.0 to 2.2."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from coexa.io.evidence import Evidence
from coexa.io.sets import collect
from coexa.io.table import Table
from coexa.model import GeneSets

_Product = tuple[str, str, str, str]
"""A gene or a protein as a GAF names it: database, accession, symbol and synonyms."""


def is_gaf(table: Table) -> bool:
    """Whether it declares a GAF version, or has GO terms where a GAF has them."""
    if table.lines[0].startswith("!gaf-version"):
        return True
    rows = [cells for cells in table.spread(10) if not cells[0].startswith("!")]
    return bool(rows) and all(len(row) > 12 and row[4][:3] == "GO:" != row[0][:3] for row in rows)


def read_gaf(table: Table, evidence: Evidence) -> GeneSets:
    """Each term's directly annotated genes, with their symbols and synonyms."""
    products_of = defaultdict(list)
    products: dict[_Product, int] = {}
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
        product = products.setdefault((database, accession, symbol, cells[10]), len(products))
        if evidence.admits(qualifier, code):
            products_of[term].append(product)
    genes = _genes(products)
    rows = ((term.strip(), map(genes.__getitem__, found)) for term, found in products_of.items())
    return replace(collect(rows), synonyms=_synonyms(products, genes))


def _genes(products: Collection[_Product]) -> list[str]:
    """The gene of each product.

    UniProt lists proteins, several of which can come from one gene. Their gene is the one that
    another database has under the same symbol, or else the symbol itself.
    """
    by_symbol = defaultdict(set)
    for database, accession, symbol, _ in products:
        if database != "UniProtKB":
            by_symbol[symbol].add(accession)
    known = {symbol: min(found) for symbol, found in by_symbol.items() if len(found) == 1}
    return [
        (known.get(symbol, symbol) if database == "UniProtKB" and symbol else accession).strip()
        for database, accession, symbol, _ in products
    ]


def _synonyms(products: Collection[_Product], genes: list[str]) -> dict[str, tuple[str, ...]]:
    names: dict[str, list[str]] = defaultdict(list)
    for (database, accession, symbol, others), gene in zip(products, genes, strict=True):
        names[gene] += [symbol, *others.split("|"), accession, f"{database}:{accession}"]
    return {
        gene: tuple(dict.fromkeys(filter(None, map(str.strip, found))))
        for gene, found in names.items()
    }
