"""Independent components."""

import numpy as np
from sklearn.decomposition import FastICA

from benchmarks import inputs
from benchmarks.case import Case
from coexa.methods.ica import independent_signals
from coexa.prepare.profiles import centred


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
            rng = np.random.default_rng(0)
            signals, _, converged = independent_signals(derived, components, 1000, rng)
        return _quality(signals, converged)

    def scikit_learn(clock):
        rows = centred(inputs.derived(data).imputed()).astype(np.float32)
        ica = FastICA(components, whiten_solver="eigh", max_iter=1000, random_state=0)
        with clock:
            signals = ica.fit_transform(rows)
        return _quality(signals.T, ica.n_iter_ < ica.max_iter)

    return Case(
        name=data,
        task=f"{components} independent components, {data}",
        ours=ours,
        peers={"scikit-learn": scikit_learn},
        eligible=lambda quality, _: bool(quality["converged"]),
    )


CASES = [
    _case("gasch2001", 33),
    _case("ecoli", 93),
    _case("filtered-pickrell", 50),
    _case("60000x200", 100),
]
