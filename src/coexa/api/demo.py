"""The main job with nothing to download."""

from typing import Any

import pandas as pd

from coexa.api.analysis import Analysis
from coexa.api.run import run
from coexa.simulation.demo import demo_experiment


def demo(**options: Any) -> Analysis:
    """`run` on a simulated matrix with simulated gene sets and traits; the options are `run`'s."""
    expression, gene_sets, traits = demo_experiment()
    return run(expression, gene_sets=gene_sets, traits=pd.DataFrame(traits), **options)
