import numpy as np
import pytest

from coexa.methods.som import Map, grid_sides, unit_positions
from tests.support import derive, planted, recorded, run

KOHONEN = recorded("kohonen")


@pytest.mark.parametrize(("k", "sides"), [(1, (1, 1)), (7, (1, 7)), (15, (3, 5)), (625, (25, 25))])
def test_the_grid_is_as_square_as_k_allows(k, sides):
    assert grid_sides(k) == sides


@pytest.mark.parametrize(("topology", "count"), [("rectangular", 4), ("hexagonal", 6)])
def test_the_middle_unit_has_its_neighbours(topology, count):
    positions = unit_positions(25, topology).T
    assert np.isclose(np.linalg.norm(positions - positions[12], axis=1), 1).sum() == count


@pytest.mark.parametrize("gaussian", [False, True])
@pytest.mark.parametrize("k", [6, 35])
def test_training_matches_the_definition(k, gaussian):
    values = 1000 + 50 * planted(samples=7, noise=1)[0]
    rng = np.random.default_rng(0)
    seeds, genes = rng.choice(120, k, replace=False), rng.integers(120, size=300)
    rates, radii = np.linspace(0.3, 0.01, 300), np.linspace(2.1, 0.01, 300)
    positions, weights, winners = unit_positions(k, "hexagonal"), values[seeds], []
    for gene, rate, radius in zip(genes, rates, radii, strict=True):
        winners.append(np.linalg.norm(weights - values[gene], axis=1).argmin())
        apart = np.linalg.norm(positions.T - positions.T[winners[-1]], axis=1)
        pull = np.exp(-(apart**2) / (2 * radius**2)) if gaussian else apart <= radius
        weights += rate * pull[:, None] * (values[gene] - weights)
    som = Map(values, seeds, positions, gaussian)
    assert som.present(genes, rates, radii).tolist() == winners
    assert np.allclose(som.weights, weights, rtol=0, atol=1e-3)


@pytest.mark.parametrize("peer", KOHONEN["maps"], ids=lambda m: m["topology"] + m["neighbourhood"])
def test_quantisation_error_is_no_worse_than_kohonen(peer):
    derived = derive(np.array(KOHONEN["values"]), standardise=False)
    options = {"k": 30, "topology": peer["topology"], "neighbourhood": peer["neighbourhood"]}
    maps = [run("som", derived, seed, **options) for seed in range(5)]
    # Both are means over random starts, which differ by a few per cent.
    assert np.mean([m.details["quantisation_error"] for m in maps]) < 1.05 * peer["error"]


def test_modules_know_their_place_on_an_ordered_map():
    line = np.linspace(0, 1, 200)[:, None]
    modules = run("som", derive(line, standardise=False), k=7)
    along = modules.statistics["map_column"][np.argsort([genes[0] for genes in modules])]
    assert along.tolist() in ([1, 2, 3, 4, 5, 6, 7], [7, 6, 5, 4, 3, 2, 1])


@pytest.mark.parametrize("samples", [8, 50, 600])
def test_each_gene_goes_to_its_nearest_unit_however_far_that_is(samples):
    profiles = np.random.default_rng(0).normal(size=(200, samples))
    som = Map(profiles, np.arange(12), unit_positions(12, "rectangular"), gaussian=False)
    distances = ((profiles[:, None] - profiles[:12]) ** 2).sum(axis=2)
    assert som.nearest_units().tolist() == distances.argmin(axis=1).tolist()
