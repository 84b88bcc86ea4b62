"""Filling the gaps of a large matrix, and WGCNA's consensus modules."""

import numpy as np

import coexa
from benchmarks import inputs
from benchmarks.case import Case
from coexa.derive.impute import impute
from coexa.model import Expression
from coexa.scoring.agreement import adjusted_rand

_KNN = """
suppressMessages(library(impute))
invisible(capture.output(filled <- timed(impute.knn(x))$data))
list(filled = filled[is.na(x)])
"""

_CONSENSUS = """
suppressMessages(library(WGCNA))
allowWGCNAThreads(2)
net <- timed(blockwiseConsensusModules(
  list(list(data = t(a)), list(data = t(b))), power = 6, numericLabels = TRUE, verbose = 0,
  useDiskCache = FALSE, saveIndividualTOMs = FALSE, nThreads = 2
))
list(labels = unname(net$colors))
"""


def _gappy():
    """60,000 × 200, three fifths of the genes in 300 modules: with and without 5% gaps."""
    rng = np.random.default_rng(0)
    profiles = rng.normal(size=(300, 200))[rng.integers(300, size=60_000)]
    complete = profiles * (rng.random((60_000, 1)) < 0.6) + rng.normal(size=profiles.shape)
    return np.where(rng.random(complete.shape) < 0.05, np.nan, complete), complete


def _error(filled, truth):
    return {"root mean squared error": float(np.sqrt(np.mean((filled - truth) ** 2)))}


def our_filling(clock):
    values, complete = _gappy()
    with clock:
        filled = impute(values)
    return _error(filled[np.isnan(values)], complete[np.isnan(values)])


def their_filling(clock):
    values, complete = _gappy()
    return _error(np.array(clock.r(_KNN, x=values)["filled"]), complete.T[np.isnan(values).T])


def _livers():
    names = "mouse/liver.tsv.gz", "mouse_liver_male/matrix.tsv.gz"
    return [coexa.read_expression(inputs.DATA / name) for name in names]


def _consensus(livers: list[Expression]):
    return coexa.cluster(livers, "wgcna", power=6, network="unsigned")


def our_consensus(clock):
    livers = _livers()
    with clock:
        modules = _consensus(livers)
    return {"modules": len(modules)}


def their_consensus(clock):
    female, male = livers = _livers()
    labels = np.array(clock.r(_CONSENSUS, a=female.values, b=male.values)["labels"])
    modules = _consensus(livers)
    ours = dict(zip(modules.genes, modules.labels, strict=True))
    agreement = adjusted_rand(np.array([ours[gene] for gene in female.genes]), labels)
    return {"modules": int(labels.max()), "adjusted Rand with coexa": agreement}


CASES = [
    Case(
        name="gaps",
        task="Filling 5% gaps from the nearest genes, 60,000 × 200",
        ours=our_filling,
        peers={"R impute.knn": their_filling},
    ),
    Case(
        name="consensus",
        task="WGCNA's consensus modules, female and male mouse liver",
        ours=our_consensus,
        peers={"R WGCNA": their_consensus},
        target=5,
    ),
]
