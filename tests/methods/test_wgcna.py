import numpy as np
import pytest

from coexa.methods.wgcna.network import BAND, into_overlap
from tests.recorded.wgcna_inputs import COMPLETE, GAPPY
from tests.support import as_sets, derive, partition, planted, recorded, run

R = recorded("wgcna")
SHARED = derive(COMPLETE)


def split(case):
    """A recorded case as our parameters and R's modules."""
    parameters = dict(case)
    return parameters, partition(np.array(parameters.pop("labels").split(), int) - 1)


def name(case):
    return "-".join(map(str, split(case)[0].values()))


def test_overlap_of_four_genes():
    links = np.zeros((4, 4), np.float32)
    links[np.triu_indices(4, 1)] = 0.8, 0.6, 0.1, 0.5, 0.2, 0.3
    overlap = into_overlap(links + links.T)
    assert np.allclose(overlap[[0, 0, 2], [1, 3, 3]], [0.658824, 0.293333, 0.353846])


def test_overlap_in_place_matches_the_definition_across_bands():
    links = np.corrcoef(planted(scattered=BAND + 100)[0]) ** 3
    np.fill_diagonal(links, 0)
    k = abs(links).sum(axis=1)
    expected = abs(links + links @ links) / (np.minimum.outer(k, k) + 1 - abs(links))
    np.fill_diagonal(expected, 0)
    overlap = into_overlap(links.astype(np.float32))
    assert np.array_equal(overlap, overlap.T)
    assert np.allclose(overlap, expected, atol=1e-6)


@pytest.mark.parametrize("network", R["thresholds"])
def test_soft_threshold_table_is_pick_soft_thresholds(network):
    details = run("wgcna", SHARED, network=network.replace(" ", "-")).details
    names = ["r_squared", "slopes", *(f"{s}_connectivity" for s in ("mean", "median", "max"))]
    expected = np.array(list(R["thresholds"][network].values()))
    assert np.allclose([details[name] for name in names], expected, rtol=1e-4, atol=1e-5)


def test_the_power_is_the_lowest_that_fits_with_a_falling_slope():
    rng = np.random.default_rng(0)
    values = rng.exponential(0.6, (600, 1)) * rng.normal(size=60) + rng.normal(size=(600, 60))
    details = run("wgcna", values, network="unsigned").details
    fits = (np.array(details["r_squared"]) > 0.85) & (np.array(details["slopes"]) < 0)
    assert details["power"] == np.array(details["powers"])[fits].min() > 1
    assert "note" not in details


@pytest.mark.parametrize(
    ("signed", "samples", "power"), [(True, 30, 14), (False, 19, 9), (False, 40, 6)]
)
def test_tight_blocks_get_the_fallback_power_and_a_note(signed, samples, power):
    values, truth = planted(sizes=(50,) * 4, samples=samples, noise=0.2)
    modules = run("wgcna", derive(values, signed=signed))
    assert modules.details["power"] == power
    assert f"power {power}" in modules.details["note"]
    assert as_sets(modules) == partition(truth)


@pytest.mark.parametrize("case", R["cuts"], ids=name)
def test_cuts_are_cutree_dynamics(case):
    parameters, expected = split(case)
    plain = {
        "power": 4,
        "network": "unsigned",
        "tom": "unsigned",
        "prune": False,
        "merge_height": 0,
    }
    assert as_sets(run("wgcna", SHARED, **plain, **parameters)) == expected


@pytest.mark.parametrize("case", R["pipelines"], ids=name)
def test_modules_are_those_of_blockwise_modules(case):
    parameters, expected = split(case)
    values = GAPPY if parameters.pop("gaps") else COMPLETE
    derived = derive(values, correlation=parameters.pop("correlation"))
    parameters["network"] = parameters["network"].replace(" ", "-")
    assert (
        as_sets(run("wgcna", derived, power=5, min_size=6, deep_split=3, **parameters)) == expected
    )


def test_overlaps_too_faint_for_float32_distances_still_order_the_tree():
    values, truth = planted(sizes=(30, 30, 30), samples=200, noise=1.1)
    tree = run("wgcna", values, power=30, network="unsigned").tree
    assert np.median(1 - tree.merges[:, 2]) < 1e-8
    assert partition(tree.cut(3)) == partition(truth)


def test_a_cut_above_the_tree_assigns_genes_that_are_farther_than_its_top():
    values, _ = planted(sizes=(60, 20), samples=15, scattered=60)
    modules = run(
        "wgcna", values, power=2, network="unsigned", prune=False, cut_height=1, assign="any"
    )
    assert modules.n_assigned == len(values)
