"""Data and comparisons that many tests use."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from coexa.derive import Derived
from coexa.methods import as_method, execute
from coexa.model import Expression, Recipe, Similarity
from coexa.prepare import prepare

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

POINTS = np.array([0.0, 1, 3, 10, 11, 13, 30])[:, None]
"""Seven points on a line, small enough to cluster by hand."""


def shared_file(name):
    """A real data file; the test is skipped where those are absent."""
    path = SHARED / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not here")
    return path


def real_matrix(name, **recipe):
    """A real matrix such as "yeast/gasch2001", prepared."""
    table = pd.read_csv(shared_file(f"{name}.tsv.gz"), sep="\t", index_col=0)
    recipe = Recipe(**recipe)
    expression = Expression(table.to_numpy(), table.index, table.columns)
    prepared = prepare(expression, recipe)
    return Derived(prepared.expression, recipe, prepared.design)


def code_blocks(page, language):
    """The fenced blocks of a Markdown page."""
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def recorded(name):
    """What a peer returned, as written by the script of the same name in tests/recorded."""
    return json.loads((ROOT / "tests" / "recorded" / f"{name}.json").read_text())


def planted(sizes=(40, 30, 30, 20), samples=30, noise=0.3, scattered=0, seed=0):
    """Modules around independent profiles, then unrelated genes: (values, true labels)."""
    rng = np.random.default_rng(seed)
    labels = np.repeat([*range(len(sizes)), -1], [*sizes, scattered])
    centres = np.vstack([rng.normal(size=(len(sizes), samples)), np.zeros(samples)])
    spread = np.where(labels < 0, 1, noise)[:, None]
    return centres[labels] + spread * rng.normal(size=(len(labels), samples)), labels


def tied_similarity(n, seed):
    """A symmetric matrix of quarters from 0 to 1, with a unit diagonal and a few missing links."""
    choices, odds = [-np.inf, 0, 0.25, 0.5, 0.75, 1], [0.04, 0.06, 0.1, 0.3, 0.3, 0.2]
    upper = np.triu(np.random.default_rng(seed).choice(choices, (n, n), p=odds), 1)
    return upper + upper.T + np.eye(n)


def derive(data, **recipe):
    """An array or a Similarity, as it stands: no filter and no reordering."""
    return Derived(data if isinstance(data, Similarity) else Expression(data), Recipe(**recipe))


def run(method, data, seed=0, **parameters):
    """Run a method on a Derived, or on whatever `derive` takes."""
    derived = data if isinstance(data, Derived) else derive(data)
    return execute(derived, as_method(method), parameters, seed)


def as_sets(modules):
    """Modules as a set of frozen sets, which ignores their numbering."""
    return {frozenset(map(int, module)) for module in modules}


def partition(labels):
    """`as_sets` for one label per gene; negative labels are in no set."""
    labels = np.asarray(labels)
    return as_sets(np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0]))


def experiment(seed=0):
    """A small analysis's inputs: a named matrix of four modules among noise, and gene sets."""
    values, truth = planted(scattered=80, seed=seed)
    genes = np.array([f"g{gene}" for gene in range(len(values))])
    table = pd.DataFrame(values.round(4), genes, [f"s{s}" for s in range(values.shape[1])])
    rng = np.random.default_rng(seed)
    sets = {f"true{module}": list(genes[truth == module]) for module in range(4)}
    sets |= {f"decoy{number}": list(rng.choice(genes, 15, replace=False)) for number in range(20)}
    return table.rename_axis("gene"), sets


def write_experiment(folder):
    """`experiment` as files: the paths of the matrix and of the GMT."""
    table, sets = experiment()
    table.to_csv(folder / "matrix.tsv", sep="\t")
    lines = ["\t".join([term, f"about {term}", *genes]) for term, genes in sets.items()]
    (folder / "sets.gmt").write_text("\n".join(lines) + "\n")
    return folder / "matrix.tsv", folder / "sets.gmt"


FEW_METHODS = {"ward": {"k": [2, 5, 9]}, "kmeans": {"k": 5, "starts": 2}}


def assert_same_tables(first, second):
    """Two analyses agree exactly, but for how long they took."""
    assert first.tables.keys() == second.tables.keys()
    for name, table in first.tables.items():
        one, other = (
            t.drop(columns="seconds", errors="ignore") for t in (table, second.tables[name])
        )
        pd.testing.assert_frame_equal(one, other, check_exact=True, check_dtype=False, obj=name)


def note(holder, step):
    """The one note of this step on an Expression, GeneSets or Traits; None if there is none."""
    found = [each for each in holder.notes if each.step == step]
    assert len(found) <= 1
    return found[0] if found else None
