"""Evidence is new, given the training samples: no modules in nulls, and planted ones are found."""

import numpy as np
import pytest

from benchmarks.designs import NULLS, PLANTED, Experiment, effect, grid, named, noise
from benchmarks.nulls import found_again, runs_with_modules
from coexa.model import Design
from coexa.model.split import differences
from coexa.prepare import prepare

QUICK = [
    "20 conditions × 1 to 5",
    "Factorial, 4 × 5 × 3",
    "Smooth series of 48",
    "4 centred series",
    "2 strains × 6 times × 3",
    "20 libraries × 2 lanes",
    "Duplicates",
    "18 pairs, removed",
    "18 treated pairs, removed",
    "3 drugs × 5 doses × 2",
    "14 conditions in 3 batches",
    "Depth, 100-fold",
]


def dependence(split, values):
    """The largest correlation, over the genes, of a column of evidence with a training column."""
    centred = values - np.nanmean(values, axis=1, keepdims=True)
    centred /= np.nanstd(centred, axis=1, keepdims=True)
    training = np.nan_to_num(split.training(centred))
    training -= training.mean(axis=1, keepdims=True)
    correlations = np.corrcoef(split.evidence(values).T, training.T)
    return np.abs(correlations[: split.columns, split.columns :]).max()


@pytest.mark.parametrize("with_sheet", [True, False])
@pytest.mark.parametrize("name", [*QUICK, "Rhythms of any phase, 24 times"])
def test_independent_genes_give_no_module(name, with_sheet):
    assert runs_with_modules(name, with_sheet, draws=1) == 0


@pytest.mark.parametrize("name", QUICK)
def test_evidence_is_uncorrelated_with_the_training_samples(name):
    rng = np.random.default_rng(1)
    prepared = prepare(*NULLS[name](rng).inputs(rng, True))
    split = prepared.design.split(rng, 0.3)
    assert split.columns >= 2
    assert dependence(split, prepared.values) < 0.2


def test_that_measure_sees_a_split_that_ignores_the_replicates():
    rng = np.random.default_rng(1)
    values = NULLS["12 conditions × 4"](rng).values
    assert dependence(Design.independent(48).split(rng, 0.3), values) > 0.5


@pytest.mark.parametrize("with_sheet", [True, False])
@pytest.mark.parametrize("name", list(PLANTED)[:2])
def test_modules_planted_among_replicates_come_back(name, with_sheet):
    jaccard, others = found_again(name, with_sheet, seed=0)
    assert jaccard > 0.9
    assert others <= 2


def test_batches_that_cross_the_replicates_are_found_beside_modules():
    jaccard, others = found_again("14 conditions in 3 batches", with_sheet=False, seed=0)
    assert jaccard > 0.85
    assert others <= 3


def test_two_modules_of_rising_and_falling_genes_are_no_trends_of_the_design():
    rng = np.random.default_rng(0)
    values = noise(rng, 30)
    values[:400] += rng.choice([-1, 1], (400, 1)) * np.repeat(noise(rng, 30)[:2], 200, axis=0)
    assert prepare(*Experiment(values).inputs(rng, False)).design.dependence.trends is None


@pytest.mark.parametrize("donors", [2, 3, 12])
def test_donors_are_held_out_whole_and_gaps_carry_nothing_over(donors):
    rng, donor = np.random.default_rng(0), grid(donors, 60 // donors)[0]
    values = noise(rng, 60) + 3 * effect(rng, donor)
    values[rng.random(values.shape) < 0.1] = np.nan
    split = Design.of_subjects(donor).split(rng, 0.3)
    assert not set(donor[split.held]) & set(donor[split.used])
    assert dependence(split, values) < 0.15


def test_the_samples_of_one_donor_can_be_split_again():
    design = Design.of_subjects(grid(2, 30)[0]).take(np.arange(30))
    split = design.split(np.random.default_rng(0), 0.3)
    assert len(split.used) == 21
    assert split.columns == 8


def test_joined_data_sets_are_each_split_and_centred_apart():
    rng, donor = np.random.default_rng(0), grid(10, 3)[0]
    parts = Design.independent(20), Design.of_subjects(donor)
    design = Design.joined(parts)
    values = np.hstack([noise(rng, 20), noise(rng, 30) + effect(rng, donor)])
    split = design.split(rng, 0.3)
    assert np.bincount(design.datasets[split.held]).tolist() == [6, 9]
    assert dependence(split, values + 5 * effect(rng, design.datasets)) < 0.15
    assert design.of_dataset(1) is parts[1]
    assert len(design.take(split.used).of_dataset(1).subjects) == 21


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_differences_are_orthonormal_and_sum_to_zero(count):
    basis = np.column_stack([differences(count), np.full(count, count**-0.5)])
    np.testing.assert_allclose(basis.T @ basis, np.eye(count), atol=1e-12)


def test_any_sheet_can_be_split():
    """Random crossed groups, times and gaps in few samples give finite evidence, or none."""
    for seed in range(60):
        rng = np.random.default_rng(seed)
        samples = int(rng.integers(4, 30))
        names = rng.choice(["donor", "day", "batch", "group"], rng.integers(1, 4), replace=False)
        labels = {name: rng.integers(0, rng.integers(1, samples), samples) for name in names}
        values = sum(effect(rng, own) for own in labels.values()) + rng.random() * noise(
            rng, samples
        )
        values = values[: rng.choice([10, 60, 300])]
        values[rng.random(values.shape) < 0.02] = np.nan
        sheet = {name: named("L", own) for name, own in labels.items()}
        prepared = prepare(*Experiment(values, sheet).inputs(rng, True))
        for design in (prepared.design, prepared.design.take(np.arange(samples - 1))):
            split = design.split(rng, 0.3)
            assert len(split.used)
            assert not set(split.used) & set(split.held)
            evidence = split.evidence(prepared.values[:, : len(design.conditions)])
            assert split.contrasts is None or np.isfinite(evidence).all()
