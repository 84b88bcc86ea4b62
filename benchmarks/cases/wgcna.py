"""WGCNA's modules, and their preservation."""

from functools import partial

import numpy as np

from benchmarks import inputs, units
from benchmarks.case import Case
from coexa.derive import Derived
from coexa.methods import execute, get_method
from coexa.model import Expression, Recipe
from coexa.scoring.agreement import adjusted_rand
from coexa.scoring.preservation import preservation

_AS_IN_R = {"power": 6, "network": "unsigned"}
_PERMUTATIONS = 10

_MODULES = """
suppressMessages(library(WGCNA))
x <- t(x)
net <- timed(blockwiseModules(
  x, power = 6, maxBlockSize = 30000, nThreads = 2, reassignThreshold = 0, numericLabels = TRUE
))
list(labels = unname(net$colors))
"""

_PRESERVATION = """
suppressMessages(library(WGCNA))
sets <- lapply(list(a = a, b = b), function(x) list(data = `colnames<-`(t(x), seq_len(nrow(x)))))
result <- timed(modulePreservation(
  sets, list(a = labels), networkType = "signed", nPermutations = permutations, verbose = 0,
  savePermutedStatistics = FALSE
))
list(z = result$preservation$Z[[1]][[2]][as.character(1:max(labels)), "Zsummary.pres"])
"""


def _unsigned_modules(data, **parameters):
    """R's call drops the genes that lack half of their values or more."""
    expression = inputs.expression(data)
    kept = np.isnan(expression.values).mean(axis=1) < 0.5
    derived = Derived(expression.take(kept))
    return kept, execute(derived, get_method("wgcna"), _AS_IN_R | parameters)


def our_modules(data, clock, **parameters):
    inputs.expression(data)
    with clock:
        _, modules = _unsigned_modules(data, **parameters)
    return {"modules": len(modules)}


def their_modules(data, clock):
    labels = np.array(clock.r(_MODULES, x=inputs.expression(data).values)["labels"])
    kept, modules = _unsigned_modules(data, reassign=0)
    agreement = adjusted_rand(modules.labels + 1, labels[kept])
    return {"modules": int(labels.max()), "adjusted Rand with coexa": agreement}


def _halves():
    """Two halves of the mouse liver's samples, and the modules of the first."""
    values = inputs.derived("liver").imputed()
    first, second = (Derived(Expression(values[:, start::2]), Recipe()) for start in (0, 1))
    return first, second, execute(first, get_method("wgcna"), {"power": 12})


def _verdicts(z):
    return {"strongly preserved": int(np.sum(np.array(z) > 10)), "median Z": np.median(z)}


def our_preservation(clock):
    first, second, modules = _halves()
    with clock:
        table = preservation(first, second, modules, permutations=_PERMUTATIONS)
    return _verdicts(table["z_summary"])


def their_preservation(clock):
    first, second, modules = _halves()
    data = {"a": first.values, "b": second.values, "labels": modules.labels + 1}
    return _verdicts(clock.r(_PRESERVATION, permutations=_PERMUTATIONS, **data)["z"])


CASES = [
    *(
        Case(
            name=data,
            task=f"WGCNA modules, {label}",
            ours=partial(our_modules, data),
            peers={"R WGCNA": peer},
            target=target,
        )
        for data, label, peer, target in [
            ("gasch2001", "gasch2001", units.wgcna_call(), 5),
            ("filtered-pickrell", "filtered Pickrell", units.wgcna_call("filtered-pickrell"), 2),
        ]
    ),
    *(
        Case(
            name=f"same-{data}",
            task=f"WGCNA modules without reassignment, {label}",
            ours=partial(our_modules, data, reassign=0),
            peers={"R WGCNA": partial(their_modules, data)},
        )
        for data, label in [
            ("gasch2001", "gasch2001"),
            ("liver", "mouse liver"),
            ("ecoli", "E. coli"),
        ]
    ),
    Case(
        name="preservation",
        task=f"Module preservation with {_PERMUTATIONS} permutations, halves of mouse liver",
        ours=our_preservation,
        peers={"modulePreservation": their_preservation},
        target=10,
    ),
]
