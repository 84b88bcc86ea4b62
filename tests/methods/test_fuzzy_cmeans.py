import numpy as np
import pytest

from coexa.methods.fuzzy_cmeans import CMeans
from coexa.model import CoexaError
from tests.support import as_sets, partition, planted, recorded, run

R = recorded("mixtures")


@pytest.mark.parametrize("peer", R["cmeans"], ids=lambda peer: str(peer["m"]))
def test_agrees_with_e1071_from_the_same_centres(peer):
    points = np.array(R["points"])
    cmeans = CMeans(points, peer["m"])
    fit = cmeans.fit(points[[0, 50, 90]], 1e-14, 1000)
    assert fit.centres == pytest.approx(np.array(peer["centres"]), abs=1e-4)
    assert cmeans.strongest(fit.centres)[1] == pytest.approx(peer["largest"], abs=1e-4)


def test_the_objective_is_that_of_the_definition():
    points = np.random.default_rng(0).normal(size=(1500, 3))
    cmeans = CMeans(points, 1.5)
    fit = cmeans.fit(points[:4], 1e-12, 1000)
    squares = ((points - fit.centres[:, None]) ** 2).sum(axis=2)
    shares = squares**-2 / (squares**-2).sum(axis=0)
    labels, memberships = cmeans.strongest(fit.centres)
    assert labels.tolist() == shares.argmax(axis=0).tolist()
    assert memberships == pytest.approx(shares.max(axis=0))
    assert fit.objective == pytest.approx((shares**1.5 * squares).sum())


def test_a_fit_gives_up_once_two_centres_meet():
    points = np.random.default_rng(0).normal(size=(300, 20))
    whole, brief = (CMeans(points, 2).fit(points[:2] / 2, 1e-12, 99, gap) for gap in (0, 0.1))
    assert brief.iterations < whole.iterations
    assert np.linalg.norm(brief.centres[0] - brief.centres[1]) < 0.1


def test_a_gene_on_a_centre_belongs_wholly_to_it():
    values = np.repeat(planted()[0][::40], 5, axis=0)
    assert run("fuzzy-cmeans", values, k=3, fuzziness=2).membership == pytest.approx(1)
    with pytest.raises(CoexaError, match="only 3 "):
        run("fuzzy-cmeans", values, k=4)


def test_the_floor_leaves_out_genes_between_two_modules():
    values, truth = planted()
    mixed = values[0] / values[0].std() + values[40] / values[40].std()
    modules = run("fuzzy-cmeans", np.vstack([values, mixed]), k=4, min_membership=0.95)
    assert as_sets(modules) == partition(truth)


def test_fuzziness_falls_until_the_centres_stay_apart():
    values, truth = planted(samples=200, noise=2.5)
    assert "coincide" in run("fuzzy-cmeans", values, k=4, fuzziness=1.25).details["note"]
    modules = run("fuzzy-cmeans", values, k=4)
    assert modules.details["fuzziness"] < 1.25
    assert "note" not in modules.details
    assert as_sets(modules) == partition(truth)
