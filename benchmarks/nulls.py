"""Rewrite the tables of docs/designs.md: ``python -m benchmarks.nulls [TABLE]...``."""

from collections.abc import Iterator

import click
import numpy as np

import coexa
from benchmarks import inputs, page
from benchmarks.designs import NULLS, PLANTED, Experiment
from coexa.model import Clustering
from coexa.prepare.matching import match_gene_sets
from coexa.scoring.recovery import Recovery

PAGE = page.PAGE.with_name("designs.md")

_YEAST = "yeast/go", "yeast/kegg"
REAL = {
    "fission": ("fission/matrix", ("fission/go",), 18.7),
    "flu_challenge": ("flu_challenge/matrix", ("human_sets/reactome.symbol",), 5.1),
    "fly_lifecycle": ("fly_lifecycle/matrix", ("fly_lifecycle/go",), 13.5),
    "worm_larval": ("worm_larval/matrix", ("worm_larval/wormcat",), 8.4),
    "maize": ("maize/matrix", ("maize/interpro",), 5.3),
    "skin_ageing": ("skin_ageing/matrix", ("human_sets/reactome.symbol",), 3.4),
    "t47d": ("t47d/matrix", ("human_sets/reactome.ensembl",), 4.3),
    "E. coli": ("ecoli/precise", ("ecoli/regulons",), 44.3),
    "gasch2001": ("yeast/gasch2001", _YEAST, 27.8),
    "spellman1998": ("yeast/spellman1998", _YEAST, 23.4),
    "eisen1998": ("yeast/eisen1998", _YEAST, 35.2),
}
"""Each matrix, its gene sets, and the recovery of the first release, which ignored the design."""

Row = list[object]


def modules_of(experiment: Experiment, seed: int, with_sheet: bool) -> Clustering:
    """The co-expression modules, whichever kind of evidence the design would recommend."""
    expression, recipe, traits = experiment.inputs(np.random.default_rng(seed), with_sheet)
    return coexa.cluster(expression, "stable", recipe=recipe, traits=traits, seed=seed)


def runs_with_modules(name: str, with_sheet: bool, draws: int) -> int:
    drawn = (NULLS[name](np.random.default_rng(seed)) for seed in range(draws))
    return sum(len(modules_of(each, seed, with_sheet)) > 0 for seed, each in enumerate(drawn))


def found_again(name: str, with_sheet: bool, seed: int) -> tuple[float, int]:
    """The planted modules' mean best Jaccard, and how many other modules there are."""
    experiment, planted = PLANTED[name](np.random.default_rng(seed))
    found = [set(genes) for genes in modules_of(experiment, seed, with_sheet)]
    jaccards = [[len(own & set(true)) / len(own | set(true)) for own in found] for true in planted]
    jaccards = np.reshape(jaccards, (len(planted), -1))
    best = jaccards.max(axis=1, initial=0)
    return best.mean(), len(found) - len({row.argmax() for row in jaccards[best > 0.5]})


def null_rows(draws: int) -> Iterator[Row]:
    for name in NULLS:
        counts = (runs_with_modules(name, with_sheet, draws) for with_sheet in (True, False))
        yield [name, *(f"{count} of {draws}" for count in counts)]


def planted_rows(draws: int) -> Iterator[Row]:
    for name in PLANTED:
        cells: Row = [name]
        for with_sheet in (True, False):
            runs = [found_again(name, with_sheet, seed) for seed in range(max(1, draws // 4))]
            jaccard, others = np.mean(runs, axis=0)
            cells += [f"{jaccard:.2f}", f"{others:.1f}"]
        yield cells


def real_rows(draws: int) -> Iterator[Row]:
    for name, (stem, sources, released) in REAL.items():
        path = inputs.DATA / f"{stem}.tsv.gz"
        matrix, sheet = coexa.read_expression(path), path.with_name("samples.tsv")
        modules = coexa.cluster(matrix, "stable", traits=sheet if sheet.exists() else None)
        files = [coexa.read_gene_sets(inputs.DATA / f"{source}.gmt.gz") for source in sources]
        score = Recovery([match_gene_sets(sets, matrix) for sets in files]).by_half(modules).sum()
        yield [name, f"{score:.1f}", released, f"{score / released:.2f}"]


TABLES = {"nulls": null_rows, "planted": planted_rows, "real": real_rows}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
@click.option("--draws", default=20, help="Draws of each null; a quarter as many are planted.")
def main(tables: tuple[str, ...], draws: int) -> None:
    for table in tables or TABLES:
        for cells in TABLES[table](draws):
            print(page.row(cells), flush=True)
            page.record(table, cells, PAGE)


if __name__ == "__main__":
    main()
