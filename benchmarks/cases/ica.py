"""Independent components.

A run would import scikit-learn for this alone, so the peer's time includes that import. coexa's
includes cutting the modules.
"""

import subprocess
import sys

import numpy as np
from sklearn.decomposition import FastICA

from benchmarks import inputs
from benchmarks.case import Case
from coexa.derive.profiles import centred
from coexa.methods import execute, get_method
from coexa.methods.ica import independent_signals

_IMPORT = """
import time, scipy.linalg, scipy.sparse, scipy.special
start = time.perf_counter()
import sklearn.decomposition
print(time.perf_counter() - start)
"""


def _quality(signals, converged):
    """FastICA's own contrast, which is lower for heavier tails."""
    scaled = centred(signals) / signals.std(axis=1, keepdims=True)
    contrast = (np.logaddexp(scaled, -scaled) - np.log(2)).mean(dtype=float)
    return {"mean log cosh": contrast, "converged": converged}


def _case(data, components):
    def ours(clock):
        derived = inputs.derived(data, standardise=False)
        derived.imputed()
        with clock:
            execute(derived, get_method("ica"), {"components": components})
        signals, _, converged = independent_signals(
            derived, components, 1000, np.random.default_rng(0)
        )
        return _quality(signals, converged)

    def scikit_learn(clock):
        rows = centred(inputs.derived(data).imputed()).astype(np.float32)
        ica = FastICA(components, whiten_solver="eigh", random_state=0)
        with clock:
            signals = ica.fit_transform(rows)
        clock.seconds += float(subprocess.check_output([sys.executable, "-c", _IMPORT]))
        return _quality(signals.T, ica.n_iter_ < ica.max_iter)

    return Case(
        name=data,
        task=f"{components} independent components, {data}",
        ours=ours,
        peers={"scikit-learn, with its import": scikit_learn},
    )


CASES = [
    _case("gasch2001", 33),
    _case("ecoli", 93),
    _case("filtered-pickrell", 50),
    _case("60000x200", 100),
]
