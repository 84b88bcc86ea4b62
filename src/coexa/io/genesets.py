"""Gene sets, from a file in any format or from memory."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from coexa.io.evidence import Evidence
from coexa.io.files import suffix_of, unpacked_name
from coexa.io.gaf import is_gaf, read_gaf
from coexa.io.gmt import read_gmt
from coexa.io.lists import read_lists
from coexa.io.obo import read_obo
from coexa.io.pairs import has_pair_header, read_pairs
from coexa.io.sets import collect
from coexa.io.table import Table, frame_table, read_table
from coexa.model import CoexaError, FilePath, GeneSets, Note


def read_gene_sets(
    source: Any, *, ontology: FilePath | None = None, expression_evidence: bool = False
) -> GeneSets:
    """Read one source of annotation.

    Parameters
    ----------
    source
        A path (GMT, GMX, GAF, a table of genes and terms, or lists of genes), such a table as a
        DataFrame, ``{term: genes}`` or `GeneSets`.
    ontology
        An OBO file. It names and propagates the terms of a GAF, or of a table of GO ids. Other
        sources are taken as they are.
    expression_evidence
        Keep GO annotations that were inferred from expression (IEP, HEP).
    """
    if isinstance(source, GeneSets):
        return source
    if isinstance(source, Mapping):
        return from_mapping(source)
    in_memory = hasattr(source, "iloc")
    table = frame_table(source) if in_memory else read_table(source)
    name = "gene sets" if in_memory else unpacked_name(source).stem
    evidence = Evidence(expression_evidence)
    sets, direct = _read(table, name, "" if in_memory else suffix_of(source), evidence)
    notes = table.notes + sets.notes + evidence.notes(table.name)
    sources = (table.source,) if table.source else ()
    sets = replace(sets, name=name, notes=notes, sources=sources)
    if not len(sets.members):
        warning = Note("empty-gene-sets", f"{table.name} holds no gene sets.", warning=True)
    elif not direct:
        return sets
    elif ontology is not None:
        return read_obo(ontology).propagate(sets)
    else:
        message = (
            f"Without an ontology, the terms of {table.name} lack the genes of the terms beneath "
            "them. Pass --ontology go-basic.obo."
        )
        warning = Note("no-ontology", message, warning=True)
    return replace(sets, notes=(*sets.notes, warning))


def from_mapping(sets: Mapping[Any, Any]) -> GeneSets:
    """Sets from ``{name: genes}``."""
    for name, genes in sets.items():
        if isinstance(genes, str) or not isinstance(genes, Iterable):
            raise CoexaError(f"The set {name!r} must be a list of genes, not {genes!r}.")
    return collect((str(name), map(str, genes)) for name, genes in sets.items())


def _read(table: Table, name: str, suffix: str, evidence: Evidence) -> tuple[GeneSets, bool]:
    """The sets, and whether they are direct annotations that an ontology should complete."""
    if all(line.startswith(("#", "!")) for line in table.lines):
        return collect([]), False
    if table.lines[0].startswith("format-version:"):
        raise CoexaError(f"{table.name} is an ontology. Pass it as --ontology, beside a GAF.")
    if suffix == ".gaf" or is_gaf(table):
        return read_gaf(table, evidence), True
    if suffix in (".gmt", ".gmx"):
        return read_gmt(table.transposed() if suffix == ".gmx" else table), False
    header, rows = table.headed(has_pair_header)
    if len(header) == 1:
        return collect([(name, rows.columns([0])[0])]), False
    if not has_pair_header(header):
        if len(rows) > len(header) and (lists := read_lists(header, rows)):
            return lists, False
        if len(header) > 3 and len(set(*rows.columns([0]))) == len(rows):
            return read_gmt(table), False
    sets = read_pairs(header, rows, evidence)
    return sets, 2 * sum(term.startswith("GO:") for term in sets.terms) > len(sets)
