import numpy as np

from coexa.derive.eigengenes import eigengenes, memberships
from coexa.model import Clustering
from tests.recorded.wgcna_inputs import COMPLETE, PLANTED
from tests.support import derive, recorded


def test_eigengenes_and_memberships_are_wgcnas():
    """The modules have both more and fewer genes than there are samples."""
    standardised, modules = derive(COMPLETE).standardised(), Clustering.from_labels(PLANTED)
    summaries, expected = eigengenes(standardised, modules), recorded("wgcna")
    assert np.allclose(summaries, expected["eigengenes"], atol=1e-6)
    assert np.allclose(memberships(standardised, modules, summaries), expected["kme"], atol=1e-6)
