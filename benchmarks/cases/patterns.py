"""Response patterns in a few conditions."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.case import Case
from benchmarks.peers import CLUST
from coexa.derive import Derived
from coexa.methods import execute, get_method
from coexa.model import Design, Expression

_RESPONDING = """
suppressMessages({library(limma); library(DEGreport)})
dimnames(x) <- list(paste0("g", seq_len(nrow(x))), paste0("s", seq_len(ncol(x))))
sheet <- data.frame(time = factor(conditions), row.names = colnames(x))
responding <- timed({
  fit <- eBayes(lmFit(x, model.matrix(~ time, sheet))[, -1], trend = TRUE)
  which(p.adjust(fit$F.p.value, "BH") < 0.05)
})
"""
_DEG_PATTERNS = """
found <- timed(suppressMessages(degPatterns(x[responding, ], sheet, plot = FALSE)))$df
list(genes = match(found$genes, rownames(x)) - 1, labels = found$cluster)
"""


def planted(conditions, patterns, seed=0, responding=900, flat=3100, replicates=3):
    """Random patterns of unequal size among flat genes: (values, conditions, true labels).

    Patterns correlate under 0.85. Genes differ in amplitude and noise, and a little in shape.
    """
    rng = np.random.default_rng(seed)
    centres = []
    while len(centres) < patterns:
        centre = rng.normal(size=conditions)
        if all(np.corrcoef(centre, other)[0, 1] < 0.85 for other in centres):
            centres.append((centre - centre.mean()) / centre.std())
    labels = rng.choice(patterns, responding, p=rng.dirichlet(np.full(patterns, 4)))
    shapes = np.array(centres)[labels] + rng.normal(0, 0.15, (responding, conditions))
    means = np.vstack(
        [rng.lognormal(-0.2, 0.4, (responding, 1)) * shapes, np.zeros((flat, conditions))]
    )
    columns = np.repeat(np.arange(conditions), replicates)
    noise = 0.3 / np.sqrt(rng.chisquare(8, (len(means), 1)) / 8)
    values = means[:, columns] + noise * rng.normal(size=(len(means), len(columns)))
    return values + rng.normal(9, 1.5, (len(means), 1)), columns, np.append(labels, [-1] * flat)


def _quality(labels, truth):
    """Genes in no pattern are one more class. The second index leaves out the flat genes."""
    from sklearn.metrics import adjusted_rand_score

    return {
        "adjusted Rand": adjusted_rand_score(truth, labels),
        "among responders": adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]),
        "patterns": len(np.unique(labels[labels >= 0])),
    }


def _case(conditions, patterns, seed=0):
    def ours(clock):
        values, columns, truth = planted(conditions, patterns, seed)
        design = replace(Design.independent(len(columns)), conditions=columns)
        with clock:
            modules = execute(Derived(Expression(values), design=design), get_method("patterns"))
        return _quality(modules.labels, truth)

    def deg_patterns(clock):
        values, columns, truth = planted(conditions, patterns, seed)
        found = clock.r(_RESPONDING + _DEG_PATTERNS, x=values, conditions=columns)
        labels = np.full(len(truth), -1)
        labels[found["genes"]] = found["labels"]
        return _quality(labels, truth)

    def clust(clock):
        """Given only the genes that respond, which suits it best."""
        values, columns, truth = planted(conditions, patterns, seed)
        code = _RESPONDING + "list(genes = responding - 1)"
        genes = clock.r(code, x=values, conditions=columns)["genes"]
        table = pd.DataFrame(values).iloc[genes].add_prefix("s").add_prefix("g", axis=0)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            table.to_csv(folder / "x.tsv", sep="\t", index_label="gene")
            lines = (
                f"x.tsv c{c} {' '.join(table.columns[columns == c])}" for c in range(conditions)
            )
            (folder / "replicates").write_text("\n".join(lines))
            command = [CLUST, "x.tsv", "-r", "replicates", "-n", "4", "-o", "out"]
            with clock:
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
            found = pd.read_csv(folder / "out/Clusters_Objects.tsv", sep="\t", skiprows=[1])
        labels = np.full(len(truth), -1)
        for label, column in enumerate(found):
            labels[found[column].dropna().str[1:].astype(int)] = label
        return _quality(labels, truth)

    return Case(
        name=f"{conditions}-conditions",
        task=f"{patterns} patterns in {conditions} conditions × 3 replicates, 900 of 4,000 genes",
        ours=ours,
        peers={"limma, degPatterns": deg_patterns, "limma, clust": clust},
        target=10,
    )


CASES = [_case(4, 5), _case(5, 6), _case(6, 8)]
