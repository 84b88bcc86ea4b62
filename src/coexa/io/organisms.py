"""The organisms whose annotation coexa can download."""

from typing import NamedTuple


class Organism(NamedTuple):
    """The name of its GAF at the GO Consortium, and of its gene_info at NCBI if it has its own."""

    gaf: str
    gene_info: str = ""


ORGANISMS = {
    "arabidopsis": Organism("ARATH-mod", "Plants/Arabidopsis_thaliana"),
    "chicken": Organism("CHICK-uniprot", "Non-mammalian_vertebrates/Gallus_gallus"),
    "cow": Organism("BOVIN-uniprot", "Mammalia/Bos_taurus"),
    "dictyostelium": Organism("DICDI-mod"),
    "dog": Organism("CANLF-uniprot", "Mammalia/Canis_familiaris"),
    "ecoli": Organism(
        "ECOLI-uniprot", "Archaea_Bacteria/Escherichia_coli_str._K-12_substr._MG1655"
    ),
    "fission-yeast": Organism("SCHPO-mod"),
    "fly": Organism("DROME-mod", "Invertebrates/Drosophila_melanogaster"),
    "human": Organism("HUMAN-uniprot", "Mammalia/Homo_sapiens"),
    "mouse": Organism("MOUSE-mod", "Mammalia/Mus_musculus"),
    "pig": Organism("PIG-uniprot", "Mammalia/Sus_scrofa"),
    "rat": Organism("RAT-mod", "Mammalia/Rattus_norvegicus"),
    "worm": Organism("CAEEL-mod", "Invertebrates/Caenorhabditis_elegans"),
    "yeast": Organism("YEAST-mod", "Fungi/Saccharomyces_cerevisiae"),
    "zebrafish": Organism("DANRE-mod", "Non-mammalian_vertebrates/Danio_rerio"),
}
