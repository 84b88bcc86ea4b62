"""The score of Saelens et al., against its definition and an independent implementation."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import coexa
from coexa.model import Clustering, GeneSets
from coexa.prepare.matching import match_gene_sets
from coexa.scoring.saelens import PERMUTATIONS, Saelens
from tests.support import SHARED, shared_file

GENES = tuple(f"g{gene:02}" for gene in range(60))
DISJOINT = [set(range(12)), set(range(12, 22)), set(range(22, 30))]


def source(sets, genes=GENES):
    modules = Clustering.from_sets(map(list, sets), len(genes))
    terms = tuple(modules.names)
    return GeneSets("regulons", terms, terms, genes, modules.offsets, modules.members)


def naive_four_scores(known, found, genes):
    def best(module, others):
        return max(len(module & other) / len(module | other) for other in others)

    def by_gene(side, others, gene):
        terms = []
        for partner in genes:
            own, theirs = ([m for m in s if {gene, partner} <= m] for s in (side, others))
            if own:
                share = min(len(own), len(theirs)) / len(own)
                terms.append(share * np.mean([best(module, others) for module in own]))
        return np.mean(terms) if terms else 0

    sides = (known, found), (found, known)
    return np.array(
        [np.mean([best(module, others) for module in side]) for side, others in sides]
        + [np.mean([by_gene(side, others, gene) for gene in genes]) for side, others in sides]
    )


def naive_score(known, found):
    genes, rng = sorted(set().union(*known)), np.random.default_rng(0)
    found = [module & set(genes) for module in found if len(module & set(genes)) >= 5]
    chance = []
    for _ in range(PERMUTATIONS):
        moved = dict(zip(rng.permutation(genes), genes, strict=True))
        chance.append(naive_four_scores(known, [{moved[g] for g in m} for m in known], genes))
    return 4 / np.sum(np.mean(chance, axis=0) / naive_four_scores(known, found, genes))


def test_overlapping_modules_score_as_the_definition_says():
    minimal = [set(range(16)), set(range(10, 24))]
    strict = [set(range(10)), set(range(10, 16)), set(range(16, 24))]
    found = [set(range(12)), set(range(6, 18)), {*range(18, 23), 40}, {0, 1, 50, 51, 52}]
    expected = np.mean([naive_score(known, found) for known in (minimal, strict)])
    score = Saelens(source(minimal))(Clustering.from_sets(map(list, found), 60))
    assert score == pytest.approx(expected)


def test_near_copies_of_a_regulon_and_the_order_of_genes_change_nothing():
    found = Clustering.from_labels(np.arange(60) // 9)
    score = Saelens(source(DISJOINT))(found)
    assert Saelens(source([*DISJOINT, DISJOINT[0]]))(found) == pytest.approx(score)
    backwards = source([{59 - gene for gene in genes} for genes in DISJOINT], GENES[::-1])
    assert Saelens(backwards)(Clustering.from_labels(found.labels[::-1])) == pytest.approx(score)


def test_a_tree_is_scored_by_its_labels():
    flat, score = Clustering.from_sets(map(list, DISJOINT), 60), Saelens(source(DISJOINT))
    nested = Clustering.from_sets([*flat, range(22)], 60)
    tree = replace(nested, parents=np.array([3, 3, -1, -1]), assignment=flat.labels)
    assert score(tree) == score(flat) > score(nested)


def test_genes_that_preparation_dropped_count_as_left_out():
    score, modules = Saelens(source(DISJOINT)), [range(12), range(12, 20)]
    assert score(Clustering.from_sets(modules, 20)) == score(Clustering.from_sets(modules, 60))


def test_no_module_scores_zero_and_no_regulon_gives_no_score():
    assert Saelens(source(DISJOINT))(Clustering.from_sets([], 60)) == 0
    assert np.isnan(Saelens(source([{1, 2}]))(Clustering.from_labels(np.zeros(60, int))))


def test_real_regulons_score_as_in_the_independent_tool(tmp_path):
    matrix, regulons = map(shared_file, ("ecoli_m3d/matrix.tsv.gz", "ecoli_m3d/regulons.gmt.gz"))
    expression = coexa.read_expression(matrix)
    modules = coexa.cluster(expression, "ward", k=50, threads=1)
    modules.to_frame().to_csv(tmp_path / "modules.tsv", sep="\t")
    command = [sys.executable, SHARED / "tools/saelens.py", matrix, tmp_path / "modules.tsv"]
    printed = subprocess.run([*command, regulons], capture_output=True, check=True).stdout
    score = Saelens(match_gene_sets(coexa.read_gene_sets(regulons), expression))(modules)
    assert score == pytest.approx(float(printed.split()[-1]), abs=0.005)
