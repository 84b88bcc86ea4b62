"""One R WGCNA call: the unit in which several targets are stated."""

from functools import cache

from benchmarks import inputs
from benchmarks.case import Clock, Contender

_CALL = """
suppressMessages(library(WGCNA))
x <- t(x)
timed(blockwiseModules(x, power = 6, maxBlockSize = 30000, nThreads = 2))
list()
"""


@cache
def wgcna_call(data: str = "gasch2001") -> Contender:
    """The contender that makes the call on a data set. A run measures it once for all cases."""

    def call(clock: Clock) -> None:
        clock.r(_CALL, x=inputs.expression(data).values)

    return call
