import numpy as np
import pytest

from coexa.derive.eigengenes import eigengene, eigengenes, memberships
from coexa.model import Clustering
from tests.recorded.wgcna_inputs import COMPLETE, PLANTED
from tests.support import derive, recorded


def test_eigengenes_and_memberships_are_wgcnas():
    """The modules have both more and fewer genes than there are samples."""
    standardised, modules = derive(COMPLETE).standardised(), Clustering.from_labels(PLANTED)
    summaries, expected = eigengenes(standardised, modules), recorded("wgcna")
    assert np.allclose(summaries, expected["eigengenes"], atol=1e-6)
    assert np.allclose(memberships(standardised, modules, summaries), expected["kme"], atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 9), (5, 40), (300, 12)])
@pytest.mark.parametrize("second", [0, 0.5, 0.99, 0.99999])
def test_the_eigengene_is_the_first_singular_vector_however_close_the_second(shape, second):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    rows = left * second ** np.arange(len(right)) @ right
    assert np.allclose(np.abs(eigengene(rows)), np.abs(right[0]), rtol=0, atol=1e-9)
