"""How often two halves of one cohort are called different: ``python -m benchmarks.halves``."""

import numpy as np

import coexa
from benchmarks import inputs

DRAWS = 20
KINDS = {
    "equal halves": (0.5, 0),
    "a quarter and the rest": (0.25, 0),
    "one half noisier": (0.5, 1),
}
"""The first part's share of the samples, and its added noise in median standard deviations."""


def main() -> None:
    table = inputs.expression("liver").to_frame()
    for kind, (share, noise) in KINDS.items():
        alarms = 0
        for draw in range(DRAWS):
            rng = np.random.default_rng(draw)
            first = table.sample(frac=share, axis=1, random_state=rng)
            second = table.drop(columns=first.columns)
            first = first + rng.normal(0, noise * table.std(axis=1).median(), first.shape)
            modules = coexa.cluster([first, second])
            alarms += (
                coexa.score(modules, [first, second]).datasets["fdr_difference"] <= 0.05
            ).any()
        print(f"{kind}: a module differs in {alarms} of {DRAWS} runs", flush=True)


if __name__ == "__main__":
    main()
