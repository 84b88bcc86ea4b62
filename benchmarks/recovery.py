"""Rewrite the evidence tables of docs/stable.md: ``python -m benchmarks.recovery [TABLE]...``."""

from collections.abc import Iterator
from functools import cache

import click
import numpy as np

import coexa
from benchmarks import inputs, page
from coexa.model import Clustering, Expression, GeneSets
from coexa.prepare.matching import match_gene_sets
from coexa.scoring.agreement import weighted_rand
from coexa.scoring.recovery import Recovery
from coexa.scoring.saelens import Saelens
from coexa.scoring.sets import incidence

PAGE = page.PAGE.with_name("stable.md")

_YEAST = "yeast/go", "yeast/kegg"
DATA = {
    "gasch2001": ("yeast/gasch2001", *_YEAST),
    "gasch2000": ("yeast/gasch2000", *_YEAST),
    "spellman1998": ("yeast/spellman1998", *_YEAST),
    "causton2001": ("yeast/causton2001", *_YEAST),
    "ecoli": ("ecoli/precise", "ecoli/regulons"),
    "liver": ("mouse/liver", "mouse/go"),
    "ecoli_m3d": ("ecoli_m3d/matrix", "ecoli_m3d/regulons"),
    "eisen1998": ("yeast/eisen1998", *_YEAST),
    "fly_lifecycle": ("fly_lifecycle/matrix", "fly_lifecycle/go"),
    "flu_challenge": ("flu_challenge/matrix", "human_sets/go.symbol"),
    "male liver": ("mouse_liver_male/matrix", "mouse/go"),
    "gtex_tissues": ("gtex_tissues/matrix", "human_sets/go.symbol"),
    "bottomly": ("bottomly/matrix", "mouse_sets/reactome.ensembl"),
    "flu_cerebellum": ("mouse_flu_cerebellum/matrix", "mouse_sets/go.symbol"),
}
"""Each matrix and its gene sets. The last four played no part in the tuning."""
REGULONS = {
    "ecoli": "ecoli/regulons",
    "ecoli_m3d": "ecoli_m3d/regulons",
    "gasch2000": "yeast/regulons",
    "gasch2001": "yeast/regulons",
    "spellman1998": "yeast/regulons",
    "eisen1998": "yeast/regulons",
}
CUTS = 25, 50, 100, 200, 300, 400, 600, 1000
FIRST = 30
WGCNA_GENES = 8000
DRAWS = 20
NOISE_GENES = 2000

Row = list[object]


@cache
def matrix(name: str) -> Expression:
    return coexa.read_expression(inputs.DATA / f"{DATA[name][0]}.tsv.gz")


def gene_sets(name: str, source: str) -> GeneSets:
    return match_gene_sets(coexa.read_gene_sets(inputs.DATA / f"{source}.gmt.gz"), matrix(name))


@cache
def _recovery_of(name: str) -> Recovery:
    return Recovery([gene_sets(name, source) for source in DATA[name][1:]])


def recovery(name: str, modules: Clustering) -> float:
    return _recovery_of(name).by_half(modules).sum()


@cache
def saelens(name: str) -> Saelens:
    return Saelens(gene_sets(name, REGULONS[name]))


@cache
def stable(name: str) -> Clustering:
    return coexa.cluster(matrix(name))


def wgcna(expression: Expression) -> Clustering:
    return coexa.cluster(expression, "wgcna", network="signed", power=12)


def first_main(modules: Clustering) -> Clustering:
    return modules.select(modules.main[:FIRST])


@cache
def ward_cuts(name: str) -> list[Clustering]:
    tree = coexa.cluster(matrix(name), "ward").tree
    cuts = [Clustering.from_labels(tree.cut(k)).by_size() for k in CUTS]
    return [cut.placed(tree.leaves, matrix(name).genes) for cut in cuts]


def beside(ours: float, theirs: float, digits: int = 1) -> Row:
    return [f"{ours:.{digits}f}", f"{theirs:.{digits}f}", f"{ours / theirs:.2f}×"]


def recovery_rows() -> Iterator[Row]:
    for name in DATA:
        modules, ward = stable(name), max(recovery(name, cut) for cut in ward_cuts(name))
        yield [name, len(modules), *beside(recovery(name, modules), ward)]


def saelens_rows() -> Iterator[Row]:
    for name in REGULONS:
        score = saelens(name)
        yield [name, *beside(score(stable(name)), max(map(score, ward_cuts(name))), 2)]


def agreement(first: Clustering, second: Clustering) -> float:
    """The mean best Jaccard of each side's first main modules among the other's."""
    first, second = first_main(first), first_main(second)
    if not (len(first) and len(second)):
        return 0
    shared = (incidence(first, first.n_genes) @ incidence(second, first.n_genes).T).toarray()
    jaccards = shared / (first.sizes[:, None] + second.sizes - shared)
    return (jaccards.max(axis=0).mean() + jaccards.max(axis=1).mean()) / 2


def main_rows() -> Iterator[Row]:
    for name in (name for name in DATA if len(matrix(name).genes) <= WGCNA_GENES):
        modules, whole = stable(name), matrix(name)
        samples = np.array_split(np.random.default_rng(0).permutation(whole.shape[1]), 2)
        halves = [whole.take(samples=np.sort(half)) for half in samples]
        recovered = (recovery(name, first_main(each)) for each in (modules, wgcna(whole)))
        agreed = (agreement(*map(method, halves)) for method in (coexa.cluster, wgcna))
        yield [name, len(modules.main), *beside(*recovered), *beside(*agreed, 2)]


def noise_rows() -> Iterator[Row]:
    real, rng = inputs.expression("gasch2000").values[:NOISE_GENES], np.random.default_rng(0)
    kinds = {
        "Gaussian": lambda samples: rng.normal(size=(len(real), samples)),
        "gasch2000, permuted": lambda samples: rng.permuted(real, axis=1)[:, :samples],
    }
    for kind, draw in kinds.items():
        runs = ([coexa.cluster(draw(d), seed=s) for s in range(DRAWS)] for d in (8, 20, 100))
        yield [kind, *(f"{sum(map(bool, found))} of {DRAWS}" for found in runs)]


def simulation_rows() -> Iterator[Row]:
    for scattered in (0, 0.6, 2):
        cells: Row = [f"{scattered:.0%}"]
        for sd in (0, 0.4, 0.8):
            drawn = [coexa.simulate(scattered, sd, seed) for seed in range(3)]
            rands = [
                weighted_rand(coexa.cluster(s.expression).labels, s.truth.labels) for s in drawn
            ]
            cells.append(f"{np.mean(rands):.3f}")
        yield cells


TABLES = {
    "recovery": recovery_rows,
    "saelens": saelens_rows,
    "main": main_rows,
    "noise": noise_rows,
    "simulation": simulation_rows,
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(tables: tuple[str, ...]) -> None:
    for table in tables or TABLES:
        for cells in TABLES[table]():
            print(page.row(cells), flush=True)
            page.record(table, cells, PAGE)


if __name__ == "__main__":
    main()
