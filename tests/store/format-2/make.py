"""Made the folders beside it, with coexa 0.2.0. Once that is released, never run it again.

Between them they hold every kind of record of the schema. Pages and figures are left out, since
they are drawn from the store.
"""

import contextlib
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import coexa
from coexa.simulation.cells import CellSimulation

RNG = np.random.default_rng(0)
GENES = [f"g{gene}" for gene in range(60)]
SETS = {"first": GENES[:12], "second": GENES[15:27], "decoy": GENES[25::4]}


def logs(samples, prefix):
    """Two modules of 15 genes among 30 unrelated ones."""
    values = RNG.normal(0, 0.3, (len(GENES), samples))
    values[:30] += np.repeat(RNG.normal(0, 0.8, (2, samples)), 15, axis=0)
    return pd.DataFrame(values, pd.Index(GENES, name="gene")).add_prefix(prefix)


def experiment():
    """Counts of 12 donors on three days, with a batch removed."""
    sheet = pd.DataFrame({"donor": np.repeat(list("abcdefghijkl"), 3), "day": [0, 1, 7] * 12})
    sheet = sheet.assign(batch=RNG.choice(["x", "y"], 36), weight=RNG.normal(30, 3, 36).round(1))
    sheet.add_prefix("s", axis=0).to_csv("samples.tsv", sep="\t", index_label="sample")
    values = logs(36, "s") + RNG.normal(8, 1, (len(GENES), 1))
    values.iloc[:15] += sheet["day"].to_numpy() / 7
    counts = (2**values).map(RNG.poisson)
    counts.loc["silent"] = 0
    counts.to_csv("counts.tsv", sep="\t")
    coexa.run(
        "counts.tsv",
        traits="samples.tsv",
        gene_sets=SETS,
        covariates=["batch"],
        normalisation="median-ratio",
        methods={"average": {"k": 3}, "affinity": {}},
        output="experiment",
    )


def datasets():
    """Two cohorts of log intensities, in which the knock-outs lack six proteins."""
    matrices = {"one": logs(20, "a") + 25, "other": logs(20, "b") + 25}
    sheets = []
    for matrix in matrices.values():
        matrix.iloc[-6:, 10:] = np.nan
        genotype = np.repeat(["WT", "KO"], 10)
        sheets.append(pd.DataFrame({"weight": matrix.iloc[0].round(2), "genotype": genotype}))
    coexa.run(matrices, traits=sheets, methods={"ward": {"k": 3}}, output="datasets")


def cells():
    """One programme in the cells of two donors."""
    simulation = CellSimulation(
        cells=300, genes=60, depth=60, active=(0.3,), programme_genes=12, donors=2
    )
    adata = simulation.to_anndata()
    coexa.run(adata, input_scale="cells", methods={"ward": {"k": 3}}, output="cells")


if __name__ == "__main__":
    with contextlib.chdir(Path(__file__).parent):
        for make in (experiment, datasets, cells):
            folder = Path(make.__name__)
            shutil.rmtree(folder, ignore_errors=True)
            make()
            shutil.rmtree(folder / "figures")
            (folder / "report.html").unlink()
            (folder / "store" / "lock").unlink(missing_ok=True)
