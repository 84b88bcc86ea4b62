"""The tree that the stable method returns, and what goes wrong without each of its steps."""

from dataclasses import fields, replace

import numpy as np
import pytest

from benchmarks.ablation import CHANGES, clustered
from benchmarks.inputs import simulated
from coexa.derive.neighbours import approximately_nearest, nearest
from coexa.methods.stable import TUNING
from coexa.methods.stable.profiles import Profiles
from coexa.prepare.profiles import correlation_vectors
from coexa.simulation.lognormal import simulate
from tests.support import as_sets, derive, partition, planted


def found(values, **changes):
    return clustered(derive(values), replace(TUNING, **changes))


def profiles_of(values):
    rows = correlation_vectors(values).astype(np.float32)
    return Profiles(rows, values.shape[1], True, TUNING)


def with_parts(values, sizes, strength):
    own = np.random.default_rng(1).normal(size=(len(sizes), values.shape[1]))
    values[: sum(sizes)] += strength * np.repeat(own, sizes, axis=0)
    return values


@pytest.fixture(scope="module")
def tangled():
    values = with_parts(simulated(1000, 60), [12] * 20, 0.8)
    values = with_parts(values, [120] * 2, 1.5)
    return values, found(values)


def test_children_lie_inside_disjoint_main_modules_and_none_is_listed_twice(tangled):
    modules = tangled[1]
    sets = [set(genes) for genes in modules]
    assert 1 < len(modules.main) < len(modules)
    assert not modules.select(modules.main).overlapping
    assert all(sets[m] < sets[parent] for m, parent in enumerate(modules.parents) if parent >= 0)
    assert all(len(a & b) <= 0.85 * len(a | b) for m, a in enumerate(sets) for b in sets[:m])


def test_every_gene_of_a_main_module_is_labelled_inside_it(tangled):
    modules = tangled[1]
    assert ((modules.labels >= 0) == (modules.main_labels >= 0)).all()
    assert all(gene in modules[label] for gene, label in enumerate(modules.labels) if label >= 0)


def test_every_member_follows_its_module_and_every_module_passed_its_test(tangled):
    values, modules = tangled
    assert min(profiles_of(values).fits(genes).min() for genes in modules) >= TUNING.min_fit - 1e-4
    assert modules.statistics["fdr"].max() < 0.05


def test_the_best_module_comes_first():
    values, _ = planted(sizes=(40, 40), noise=0.3, scattered=600)
    values[:40] += 1.1 * np.random.default_rng(1).normal(size=(40, 30))
    assert found(values)[0].tolist() == list(range(40, 80))


def test_flattening_finds_modules_under_a_dominant_factor():
    values, truth = planted(sizes=(15,) * 10, samples=40, noise=0.7, scattered=450)
    rng = np.random.default_rng(1)
    values += 2 * rng.normal(size=(600, 3)) @ rng.normal(size=(3, 40))

    def recovered(modules):
        pairs = [[len(a & b) / len(a | b) for a in as_sets(modules)] for b in partition(truth)]
        return np.mean([max(row, default=0) for row in pairs])

    assert recovered(found(values)) > recovered(found(values, flattening=(0,)))


def test_a_union_of_unrelated_modules_has_unrelated_halves():
    profiles = profiles_of(planted(sizes=(30, 30), samples=60, noise=0.7)[0])
    assert profiles.halves_correlation(np.arange(30)) > 0.8
    assert profiles.halves_correlation(np.arange(60)) < 0.3


def test_stragglers_leave_a_tight_module_but_a_group_of_its_own_stays():
    values = with_parts(planted(sizes=(60,), samples=200, noise=0.2)[0], [10], 1.3)
    assert len(profiles_of(values).followers(np.arange(60))) == 60
    values[:10] = values[10:20] + 1.5 * np.random.default_rng(2).normal(size=(10, 200))
    assert profiles_of(values).followers(np.arange(60)).tolist() == list(range(10, 60))


def test_with_fewer_samples_a_gene_needs_a_higher_correlation_to_join():
    def needed(samples):
        profiles = profiles_of(planted(sizes=(30,), samples=samples, scattered=3000)[0])
        return profiles.beyond_chance(profiles.of(np.arange(30))[None])[0]

    assert needed(10) > 0.75 > needed(30) > 0.45 > needed(200)


def test_votes_complete_a_programme_that_the_forests_cut_short():
    values = planted(sizes=(400,), samples=60, noise=1.6, scattered=400)[0]
    largest = [found(values, vote_rounds=rounds).sizes.max() for rounds in (0, 2)]
    assert largest[0] < largest[1] < 440
    assert largest[1] > 360


def test_parts_that_no_link_connects_are_joined_into_their_programme():
    values = with_parts(planted(sizes=(480,), samples=60, scattered=200)[0], [160] * 3, 0.8)
    modules = found(values)
    assert len(modules.main) == 1
    assert sorted(modules.sizes) == [160, 160, 160, 480]
    assert len(found(values, part_correlation=2).main) == 3


def test_fragments_of_a_good_child_are_not_children():
    values = with_parts(planted(sizes=(200,), samples=60, noise=0.5)[0], [40], 1)
    assert [len(genes) for genes in found(values) if genes.max() < 40] == [40]
    loose = found(values, good_merit=9, same_direction=2)
    assert sum(genes.max() < 40 for genes in loose) > 1


def test_a_few_weak_parts_do_not_give_hundreds_of_children():
    values = with_parts(planted((600,), samples=50, noise=1, scattered=600)[0], [100] * 4, 0.6)
    assert len(found(values)) < 15
    assert len(found(values, same_direction=2)) > 100


def test_clear_parts_are_not_listed_again_as_unions_or_beside_scraps():
    values = with_parts(planted((1000,), samples=100, noise=0.6)[0], [20] * 30, 0.8)
    assert len(found(values)) < 50 < len(found(values, untested_score=0))
    assert len(found(values)) < len(found(values, tight_merit=9))


def test_a_programme_that_is_no_node_takes_the_tests_of_its_parts():
    values = planted((1000,), samples=60, noise=0.7, scattered=1500, seed=2)[0]
    assert found(with_parts(values, [200] * 5, 0.6)).sizes.max() == pytest.approx(1000, abs=20)


def test_modules_that_correlate_by_chance_or_in_a_chain_are_not_joined():
    rng = np.random.default_rng(0)
    steps = rng.normal(size=(11, 200))
    chain = np.repeat(steps[1:] + steps[:-1], 60, axis=0) + 0.5 * rng.normal(size=(600, 200))
    assert len(found(chain).main) == 10
    assert len(found(chain, part_gap=-1).main) < 10
    assert len(found(planted((60,) * 60, samples=24)[0]).main) == 60


@pytest.mark.parametrize("signed", [True, False])
def test_approximate_neighbours_hold_the_strong_links(signed):
    rows = correlation_vectors(planted(sizes=(20,) * 150, noise=0.6, scattered=3000)[0])
    exact, rough = (search(rows, 10, signed=signed) for search in (nearest, approximately_nearest))
    strong = exact.similarities > 0.7
    held = (exact.indices[:, :, None] == rough.indices[:, None, :]).any(axis=2)
    assert held[strong].mean() > 0.98


def test_approximate_neighbours_find_nothing_in_noise():
    assert not len(found(np.random.default_rng(0).normal(size=(5000, 20)), exact_genes=0))


def test_the_ablation_changes_every_setting():
    assert set(CHANGES) == {field.name for field in fields(TUNING)}
    assert all(getattr(TUNING, name) != value for name, value in CHANGES.items())


def test_scattered_genes_that_follow_a_clean_module_a_little_stay_out():
    simulation = simulate(2, 0.8, seed=0)

    def strays(**changes):
        labels = found(simulation.expression.values, **changes).labels
        return np.count_nonzero(labels[simulation.truth.labels < 0] >= 0)

    assert 2 * strays() < strays(relative_fit=0)


def test_a_few_children_label_their_genes_and_many_only_if_they_are_clear():
    plain = with_parts(planted((600,), samples=50, noise=1, scattered=600)[0], [100] * 2, 0.7)
    assert len(set(found(plain, clear_recurrence=2).labels[:200])) > 2
    crossing = with_parts(planted((900,), samples=50, noise=0.8)[0], [12] * 75, 0.7)
    modules = found(crossing, clear_recurrence=2)
    assert len(modules) > 100
    assert (modules.labels == modules.main_labels).all()
