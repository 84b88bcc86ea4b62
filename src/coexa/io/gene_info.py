"""NCBI's gene_info, which relates Entrez ids to symbols and to other databases' ids.

Its README defines the columns: tax_id, GeneID, Symbol, LocusTag, Synonyms, dbXrefs, chromosome,
map_location, description, type_of_gene, Symbol_from_nomenclature_authority and five more. A blank
is "-", and dbXrefs is a list such as "MGI:MGI:87904|Ensembl:ENSMUSG00000029580".
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from coexa.io.files import decode, read_bytes
from coexa.model import FilePath, GeneSets, Source

_COLUMNS_USED = 11
_OTHER_RECORDS = ("MIM", "AllianceGenome", "IMGT/GENE-DB")


def gene_ids(gene_info: str) -> Iterator[str]:
    """Each gene as a line of its symbol and its ids, which is all that matching needs."""
    for line in gene_info.splitlines():
        cells = line.split("\t")
        if line.startswith("#") or len(cells) < _COLUMNS_USED:
            continue
        _, entrez, symbol, locus, _, references, _, _, _, kind, official = cells[:_COLUMNS_USED]
        if kind == "biological-region" or symbol == "NEWENTRY":
            continue
        ids = [official, symbol, entrez, locus]
        for reference in references.split("|"):
            database, _, accession = reference.partition(":")
            if database not in _OTHER_RECORDS:  # a bare number would pass for an Entrez id
                ids.append(reference if accession.isdigit() else accession)
        yield "\t".join(dict.fromkeys(name for name in ids if name not in ("", "-"))) + "\n"


@dataclass(frozen=True)
class GeneIds:
    """The ids of an organism's genes.

    Attributes
    ----------
    genes
        Each name that fits one gene, to all of that gene's names with its symbol first.
    source
        The file that they were read from.
    """

    genes: dict[str, tuple[str, ...]]
    source: Source

    def added_to(self, sets: GeneSets) -> GeneSets:
        """`sets`, with a symbol and the other ids for each gene that this table knows."""
        symbols, other_ids = dict(sets.synonyms), dict(sets.other_ids)
        for gene in sets.genes:
            names = sets.synonyms.get(gene, ())
            # A GAF's own numbers, such as RGD's, are not Entrez ids.
            own = [name for name in names if ":" in name] if names and gene.isdigit() else [gene]
            tried = (*own, *names[:1], gene.capitalize() if not gene.isdigit() else "")
            if found := next(filter(None, map(self.genes.get, tried)), None):
                symbols.setdefault(gene, found[:1])
                other_ids[gene] = (*other_ids.get(gene, ()), *found)
        sources = (*sets.sources, self.source)
        return replace(sets, synonyms=symbols, other_ids=other_ids, sources=sources)


def read_gene_ids(path: FilePath) -> GeneIds:
    """Read the lines of `gene_ids`. A gene's own symbol beats another gene's further name."""
    data, source = read_bytes(path)
    rows = [tuple(line.split("\t")) for line in decode(data, source).splitlines()]
    genes: dict[str, tuple[str, ...]] = {}
    for part in (slice(1, None), slice(1)):
        found: dict[str, tuple[str, ...]] = {}
        for row in rows:
            for name in row[part]:
                found[name] = () if name in found else row
        genes |= found
    return GeneIds(genes, source)
