"""From a GAF and an OBO file to propagated gene sets."""

import gzip
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

from benchmarks.case import Case
from benchmarks.inputs import DATA
from coexa.io import read_gene_sets

FILES = {"sgd.gaf": "yeast/sgd.gaf.gz", "go.obo": "ontology/go.obo.gz"}


def _unpacked(folder):
    """Both sides read plain text, since goatools reads no gzip."""
    for name, file in FILES.items():
        Path(folder, name).write_bytes(gzip.decompress((DATA / file).read_bytes()))
    return [str(Path(folder, name)) for name in FILES]


def _quality(sets):
    """Equal checksums mean that every term has the same genes."""
    pairs = sorted(f"{term} {gene}" for term, genes in sets.items() for gene in genes)
    checksum = zlib.crc32("\n".join(pairs).encode()) % 10_000
    return {"terms": len(sets), "annotations": len(pairs), "checksum": checksum}


def ours(clock):
    with tempfile.TemporaryDirectory() as folder:
        gaf, obo = _unpacked(folder)
        with clock:
            sets = read_gene_sets(gaf, ontology=obo)
    return _quality(sets.to_dict())


def with_goatools(clock):
    from goatools.anno.gaf_reader import GafReader
    from goatools.godag.go_tasks import get_go2ancestors
    from goatools.obo_parser import GODag

    with tempfile.TemporaryDirectory() as folder:
        gaf, obo = _unpacked(folder)
        with clock:
            dag = GODag(obo, {"relationship", "replaced_by"}, load_obsolete=True, prt=None)
            reader = GafReader(gaf, prt=None)
            direct = defaultdict(set)
            for row in reader.reduce_annotations(reader.associations, _options(reader)):
                term = dag.get(row.GO_ID)
                if term is not None and term.is_obsolete:
                    term = dag.get(term.replaced_by)
                if term is not None:
                    direct[term].add(row.DB_ID)
            ancestors = get_go2ancestors(set(direct), {"part_of"})
            sets = defaultdict(set)
            for term, genes in direct.items():
                for above in (term.id, *ancestors.get(term.id, ())):
                    sets[above] |= genes
    return _quality(sets)


def _options(reader):
    """Its default leaves out NOT and ND, as coexa does."""
    from goatools.anno.opts import AnnoOptions

    return AnnoOptions(reader.evobj, ev_exclude={"IEP", "HEP"})


CASES = [
    Case(
        name="propagate",
        task="GAF and OBO to propagated sets, yeast",
        ours=ours,
        peers={"goatools": with_goatools},
    )
]
