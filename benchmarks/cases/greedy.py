"""QT, CAST and CLICK-style on gasch2001, at the winning settings of Jay et al. and the slowest."""

from benchmarks import inputs, units
from benchmarks.case import Case
from coexa.methods import execute, get_method


def _case(method, parameter, value, role="a winning", **fixed):
    def ours(clock):
        derived = inputs.derived("gasch2001", signed=False, standardise=False, max_missing=1)
        derived.similarity()
        with clock:
            modules = execute(derived, get_method(method), {parameter: value, **fixed})
        return {"modules": len(modules)}

    return Case(
        name=f"{method}-{value:g}",
        task=f"{method} at {parameter} {value:g} ({role} setting), gasch2001",
        ours=ours,
        peers={"one WGCNA call": units.wgcna_call()},
        target=10,
    )


CASES = [
    *(_case("qt", "diameter", value, min_size=3) for value in (0.3, 0.35, 0.5)),
    _case("qt", "diameter", 0.95, "the slowest", min_size=3),
    *(_case("cast", "threshold", value) for value in (0.85, 0.875, 0.9)),
    _case("cast", "threshold", 0.5, "the slowest"),
    *(_case("click", "homogeneity", value) for value in (0.15, 0.65)),
    _case("click", "homogeneity", 0.6, "a winning and the slowest"),
]
