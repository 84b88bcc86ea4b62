"""A prepared data set, with what the results need of its input."""

from collections.abc import Mapping
from typing import NamedTuple

from coexa.model import Traits
from coexa.prepare.work import Prepared


class Input(NamedTuple):
    """One data set: its genes, labels and samples as read, then prepared, and its sheet.

    Attributes
    ----------
    genes, labels, samples
        In the input's order.
    traits
        Of the prepared samples.
    """

    genes: tuple[str, ...]
    labels: Mapping[str, tuple[str, ...]]
    samples: tuple[str, ...]
    prepared: Prepared
    traits: Traits | None
