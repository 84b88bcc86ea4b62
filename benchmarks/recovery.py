"""Rewrite the evidence tables of docs/stable.md: ``python -m benchmarks.recovery [TABLE]...``."""

from collections.abc import Iterator
from functools import cache

import click
import numpy as np

import coexa
from benchmarks import inputs, page
from coexa.model import Clustering, Expression
from coexa.prepare.matching import match_gene_sets
from coexa.scoring.agreement import adjusted_rand, weighted_rand, with_singletons
from coexa.scoring.recovery import Recovery
from coexa.scoring.sets import incidence

PAGE = page.PAGE.with_name("stable.md")

_YEAST = "yeast/go", "yeast/kegg"
SOURCES = {
    "gasch2001": _YEAST,
    "gasch2000": _YEAST,
    "spellman1998": _YEAST,
    "causton2001": _YEAST,
    "ecoli": ("ecoli/regulons",),
    "liver": ("mouse/go",),
    "pickrell": ("human/go",),
    "eisen1998": _YEAST,
}
UNSEEN = {
    "gasch2001": ("yeast/complexes", "yeast/interpro", "yeast/regulons"),
    "gasch2000": ("yeast/complexes", "yeast/interpro", "yeast/regulons"),
    "eisen1998": ("yeast/complexes", "yeast/interpro", "yeast/regulons"),
    "ecoli": ("ecoli/go",),
    "pickrell": ("human/hallmark",),
}
CUTS = 25, 50, 100, 200, 300, 400, 600, 1000
DRAWS = 20

Row = list[object]


@cache
def matrix(name: str) -> Expression:
    return coexa.read_expression(inputs.DATA / inputs.FILES[name])


@cache
def stable(name: str, seed: int = 0) -> Clustering:
    return coexa.cluster(matrix(name), "stable", seed=seed)


@cache
def wgcnas(name: str) -> list[Clustering]:
    """R's unsigned and signed defaults."""
    return [
        coexa.cluster(matrix(name), "wgcna", network=network, power=power)
        for network, power in (("unsigned", 6), ("signed", 12))
    ]


@cache
def ward_cuts(name: str) -> list[Clustering]:
    tree = coexa.cluster(matrix(name), "ward").tree
    cuts = [Clustering.from_labels(tree.cut(k)).by_size() for k in CUTS]
    return [cut.placed(tree.leaves, matrix(name).genes) for cut in cuts]


def compared(name: str, sources: tuple[str, ...]) -> Row:
    """Recovery beside the rivals, whose settings are chosen with the answers in hand."""
    files = [coexa.read_gene_sets(inputs.DATA / f"{source}.gmt.gz") for source in sources]
    scorer = Recovery([match_gene_sets(sets, matrix(name)) for sets in files])

    def recovery(modules: Clustering) -> float:
        return scorer.by_half(modules).sum()

    ours, ward = recovery(stable(name)), max(map(recovery, ward_cuts(name)))
    wgcna = max(wgcnas(name), key=recovery)
    first = recovery(stable(name).select(range(min(len(wgcna), len(stable(name))))))
    scores = [f"{score:.1f}" for score in (ours, ward, recovery(wgcna), first)]
    return [*scores[:2], f"{ours / ward:.2f}×", scores[2], len(wgcna), scores[3]]


def recovery_rows() -> Iterator[Row]:
    for name, sources in SOURCES.items():
        yield [name, *compared(name, sources)]


def unseen_rows() -> Iterator[Row]:
    for name, sources in UNSEEN.items():
        for source in sources:
            yield [f"{name}, {source.split('/')[1]}", *compared(name, (source,))]


def best_jaccards(first: Clustering, second: Clustering) -> np.ndarray:
    shared = (incidence(first, first.n_genes) @ incidence(second, first.n_genes).T).toarray()
    return (shared / (first.sizes[:, None] + second.sizes - shared)).max(axis=1)


def top_level_labels(modules: Clustering) -> np.ndarray:
    top = (
        modules if modules.parents is None else modules.select(np.flatnonzero(modules.parents < 0))
    )
    return with_singletons(Clustering.from_sets(top, top.n_genes).labels)


def repeat_rows() -> Iterator[Row]:
    for name in SOURCES:
        modules, whole = stable(name), matrix(name)
        again = np.mean(best_jaccards(modules.select(range(50)), stable(name, seed=1)) >= 0.7)
        samples = np.array_split(np.random.default_rng(0).permutation(whole.shape[1]), 2)
        halves = [whole.take(samples=np.sort(half)) for half in samples]
        cells = [name, len(modules), np.count_nonzero(modules.parents < 0), f"{again:.0%}"]
        for method, options in (("stable", {}), ("wgcna", {"network": "signed", "power": 12})):
            one, other = (coexa.cluster(half, method, **options) for half in halves)
            matched = best_jaccards(one.select(range(min(10, len(one)))), other).mean()
            rand = adjusted_rand(top_level_labels(one), top_level_labels(other))
            cells += [f"{matched:.2f}", f"{rand:.2f}"]
        yield cells


def noise_rows() -> Iterator[Row]:
    real, rng = inputs.expression("gasch2000").values, np.random.default_rng(0)
    kinds = {
        "Gaussian": lambda samples: rng.normal(size=(len(real), samples)),
        "gasch2000, permuted": lambda samples: rng.permuted(real, axis=1)[:, :samples],
    }
    for kind, draw in kinds.items():
        runs = ([coexa.cluster(draw(d), seed=s) for s in range(DRAWS)] for d in (8, 20, 100))
        yield [kind, *(f"{sum(map(bool, found))} of {DRAWS}" for found in runs)]


def simulation_rows() -> Iterator[Row]:
    for scattered in (0, 0.05, 0.2, 0.6, 1, 2):
        cells: Row = [f"{scattered:.0%}"]
        for sd in (0, 0.2, 0.4, 0.8):
            drawn = [coexa.simulate(scattered, sd, seed) for seed in range(5)]
            rands = [
                weighted_rand(coexa.cluster(s.expression).labels, s.truth.labels) for s in drawn
            ]
            cells.append(f"{np.mean(rands):.3f}")
        yield cells


TABLES = {
    "recovery": recovery_rows,
    "unseen": unseen_rows,
    "repeat": repeat_rows,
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
