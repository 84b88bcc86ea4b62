"""Halve the first run's wait for the compiler, which works on one core at a time.

A second process runs the default methods on a tiny matrix, the last method first, and leaves its
machine code in Numba's cache, where the real run finds it.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numba.core import event

from coexa._parallel import available_cores


class _Starter(event.Listener):
    process: subprocess.Popen[bytes] | None = None

    def on_start(self, event: Any) -> None:
        if self.process is None and event.data["dispatcher"].stats.cache_path:
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                self.process = subprocess.Popen([sys.executable, "-P", "-m", __name__], **quiet)  # type: ignore[call-overload]

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def precompiling(threads: str | None) -> Iterator[None]:
    """Start that process once the work inside has to compile, if it may use a second core."""
    if threads == "1" or available_cores() < 2:
        yield
        return
    starter = _Starter()
    try:
        with event.install_listener("numba:compile", starter):
            yield
    finally:
        if starter.process:
            starter.process.kill()
            starter.process.wait()


def _analyse_backwards() -> None:
    import coexa
    from coexa.sweep.presets import get_preset

    data = coexa.simulate()
    settings = get_preset("quick").settings(coexa.Shape(*data.expression.shape))
    for method, parameters in reversed({s.method: s.parameters for s in settings}.items()):
        with suppress(coexa.CoexaError):
            coexa.cluster(data.expression, method, threads=1, **parameters)
    genes = data.truth.to_frame().groupby("module")["gene"].agg(list).to_dict()
    coexa.score(data.truth, data.expression, gene_sets=genes, threads=1)


if __name__ == "__main__":
    _analyse_backwards()
