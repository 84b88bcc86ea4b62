import numpy as np
import pandas as pd
import pytest

import coexa
from coexa.scoring.agreement import adjusted_rand
from tests.recorded.wgcna_inputs import COMPLETE, OTHER, PLANTED
from tests.support import partition, recorded, shared_file

GENES = [f"g{gene}" for gene in range(300)]


def consensus(first, second, **parameters):
    modules = coexa.cluster({"first": first, "second": second}, "wgcna", **parameters)
    return pd.Series(modules.labels, modules.genes)


@pytest.mark.parametrize("case", recorded("wgcna_consensus")["cases"], ids=lambda c: c["network"])
def test_modules_are_those_of_blockwise_consensus_modules(case):
    labels = consensus(
        pd.DataFrame(COMPLETE, GENES),
        pd.DataFrame(OTHER, GENES).iloc[case["absent"] :],
        power=5,
        network=case["network"].replace(" ", "-"),
        min_size=6,
        deep_split=3,
        merge_height=case["merge_height"],
    )
    assert partition(labels[GENES]) == partition(np.array(case["labels"].split(), int) - 1)


def test_a_module_of_one_data_set_is_no_consensus_module():
    labels = consensus(pd.DataFrame(COMPLETE, GENES), pd.DataFrame(OTHER, GENES))[GENES]
    assigned = (labels >= 0).groupby(PLANTED).mean()
    assert assigned[2] < 0.3 < 0.6 < assigned[0]


def test_the_livers_give_the_modules_of_the_consensus_tutorial():
    livers = map(shared_file, ["mouse/liver.tsv.gz", "mouse_liver_male/matrix.tsv.gz"])
    published = shared_file("mouse_liver_male/wgcna_consensus_modules.tsv.gz")
    expected = pd.read_csv(published, sep="\t", index_col=0)["label"]
    settings = {"min_size": 30, "assign": "any", "merge_height": 0.25, "min_kme": 0}
    labels = consensus(*livers, power=6, network="unsigned", **settings)
    assert adjusted_rand(labels[expected.index].to_numpy(), expected.to_numpy()) > 0.95
