"""The modules that two data sets share, beside R's consensus modules and clust's clusters."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import coexa
from benchmarks import inputs
from benchmarks.case import Case
from benchmarks.peers import CLUST
from coexa.model import Clustering
from coexa.model.results import positions_of
from coexa.prepare.matching import annotate
from coexa.scoring.recovery import Recovery

PAIRS = {
    "livers": (("mouse/liver", "mouse_liver_male/matrix"), ("mouse/go",)),
    "gasch": (("yeast/gasch2001", "yeast/gasch2000"), ("yeast/go", "yeast/kegg")),
}
_CONSENSUS = """
suppressMessages(library(WGCNA))
sets <- list(list(data = t(a)), list(data = t(b)))
found <- timed(blockwiseConsensusModules(
  sets, power = 12, networkType = "signed", maxBlockSize = 30000, nThreads = 2,
  numericLabels = TRUE, saveIndividualTOMs = FALSE, useDiskCache = FALSE
))
list(labels = found$colors - 1)
"""


@cache
def tables(pair):
    """The genes that both have, with gaps filled, since clust takes none."""
    derived = []
    for name in PAIRS[pair][0]:
        table = coexa.read_expression(inputs.DATA / f"{name}.tsv.gz").to_frame()
        table = table[table.notna().mean(axis=1) > 0.5]
        filled = coexa.Derived(coexa.Expression(table.to_numpy())).imputed()
        derived.append(pd.DataFrame(filled, table.index).add_prefix(f"d{len(derived)}s"))
    genes = derived[0].index.intersection(derived[1].index)
    return [table.loc[genes] for table in derived]


def recovery(pair, modules):
    first = coexa.read_expression(tables(pair)[0])
    sources = [coexa.read_gene_sets(inputs.DATA / f"{name}.gmt.gz") for name in PAIRS[pair][1]]
    scorer = Recovery(annotate(first, sources).gene_sets)
    return round(scorer.by_half(modules).sum(), 1)


@cache
def alone(pair):
    return max(recovery(pair, coexa.cluster(table)) for table in tables(pair))


def ours(pair):
    def contender(clock):
        data = tables(pair)
        with clock:
            modules = coexa.cluster(data)
            holds = coexa.score(modules, data).datasets.groupby("module", sort=False)["holds"].all()
        shared = modules.select(np.flatnonzero(holds))
        return {
            "modules": len(shared),
            "recovery": recovery(pair, shared),
            "better alone": alone(pair),
        }

    return contender


def consensus(pair):
    def contender(clock):
        a, b = (table.to_numpy() for table in tables(pair))
        modules = Clustering.from_labels(clock.r(_CONSENSUS, a=a, b=b)["labels"])
        return {"modules": len(modules), "recovery": recovery(pair, modules)}

    return contender


def clust(pair):
    def contender(clock):
        with tempfile.TemporaryDirectory() as name:
            (Path(name) / "data").mkdir()
            for number, table in enumerate(tables(pair)):
                table.to_csv(Path(name, "data", f"{number}.tsv"), sep="\t")
            with clock:
                command = [CLUST, "data", "-n", "4", "-np", "2", "-o", "out"]
                subprocess.run(command, cwd=name, check=True, capture_output=True)
            found = pd.read_csv(Path(name, "out/Clusters_Objects.tsv"), sep="\t", skiprows=[1])
        genes = tuple(tables(pair)[0].index)
        sets = [positions_of(tuple(found[column].dropna()), genes) for column in found]
        modules = Clustering.from_sets(sets, len(genes))
        return {"modules": len(modules), "recovery": recovery(pair, modules)}

    return contender


CASES = [
    Case(
        name=f"{pair}-{peer.__name__}",
        task=f"Modules shared by {words}, beside {title}",
        ours=ours(pair),
        peers={title: peer(pair)},
        target=5,
    )
    for pair, words in (("livers", "female and male liver"), ("gasch", "gasch2000 and gasch2001"))
    for title, peer in (("R's consensus modules", consensus), ("clust", clust))
]
