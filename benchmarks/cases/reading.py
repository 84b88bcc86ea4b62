"""Reading a plain matrix, against pandas with its defaults."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.case import Case, Clock
from coexa.io import read_expression

_GENES, _SAMPLES = 20_000, 100
_KINDS: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "counts": ("counts", lambda logs: np.rint(2**logs).astype(int)),
    "logs": ("logarithms with four decimals", lambda logs: logs.round(4)),
    "exact": ("logarithms with all 17 digits", lambda logs: logs),
}


def _contender(read: Callable[[Path], np.ndarray], kind: str, clock: Clock) -> dict[str, float]:
    rng = np.random.default_rng(0)
    values = _KINDS[kind][1](rng.normal(7, 2, (_GENES, 1)) + rng.normal(size=(_GENES, _SAMPLES)))
    with tempfile.TemporaryDirectory() as folder:
        header = "\t".join(["gene", *(f"S{n}" for n in range(_SAMPLES))])
        rows = ("\t".join([f"ENSG{n:011}", *map(repr, r)]) for n, r in enumerate(values.tolist()))
        (path := Path(folder, "matrix.tsv")).write_text("\n".join([header, *rows, ""]))
        with clock:
            found = read(path)
    return {"values read exactly": float(np.mean(found == values))}


def _by_coexa(path: Path) -> np.ndarray:
    return read_expression(path).values


def _by_pandas(path: Path) -> np.ndarray:
    return pd.read_csv(path, sep="\t", index_col=0).to_numpy()


CASES = [
    Case(
        name=f"read-{kind}",
        task=f"Read {_GENES:,} × {_SAMPLES} {words} from tab-separated text",
        ours=partial(_contender, _by_coexa, kind),
        peers={"pandas": partial(_contender, _by_pandas, kind)},
        target=1,
    )
    for kind, (words, _) in _KINDS.items()
]
