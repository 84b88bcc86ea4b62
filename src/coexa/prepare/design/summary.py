"""What kind of evidence a design can give, and the sentence that describes it."""

from dataclasses import replace

import numpy as np

from coexa._arrays import Array
from coexa.model import Design, counted
from coexa.model.design import MAX_RESPONSE_CONDITIONS
from coexa.model.groupings import count

MIN_COHORT = 10
"""With this many samples in a condition, genes can be seen to vary together within it."""


def summarised(design: Design) -> Design:
    """The design with its `evidence` and `description`."""
    conditions, samples = count(design.conditions), len(design.conditions)
    few = 1 < conditions <= MAX_RESPONSE_CONDITIONS and design.replicates.max() < MIN_COHORT
    return replace(
        design,
        evidence="response" if few else "co-expression",
        description=f"{counted(samples, 'sample')}: {', '.join(_phrases(design))}.",
    )


def _phrases(design: Design) -> list[str]:
    conditions, subjects = design.conditions, design.subjects
    phrases = []
    if count(subjects) < len(subjects):
        phrases.append(f"{counted(count(subjects), 'subject')} × {_sizes(subjects)} samples")
        if count(conditions) < len(conditions):
            phrases.append(f"in {counted(count(conditions), 'condition')}")
    elif count(conditions) < len(conditions):
        phrases.append(
            f"{counted(count(conditions), 'condition')} × {_sizes(conditions)} replicates"
        )
    if design.time and count(design.times) > 2:
        phrases.append(f"in a series by {design.time}")
    return phrases or ["taken as independent"]


def _sizes(labels: Array) -> str:
    sizes = np.bincount(labels)
    return str(sizes[0]) if sizes.min() == sizes.max() else f"{sizes.min()} to {sizes.max()}"
