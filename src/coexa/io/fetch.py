"""GO annotation from the GO Consortium, cached."""

import os
from pathlib import Path
from typing import NamedTuple

from coexa.model.errors import unknown

ORGANISMS = {"human": "goa_human", "mouse": "mgi", "yeast": "sgd"}


class Annotation(NamedTuple):
    """The cached files of one organism, and the GO release that they belong to."""

    gaf: Path
    obo: Path
    release: str


def fetch(organism: str, *, refresh: bool = False) -> Annotation:
    """Download an organism's annotation, unless it is cached."""
    import pooch

    if organism not in ORGANISMS:
        raise unknown("organism", organism, ORGANISMS)
    base = os.environ["COEXA_GO_URL"]
    names = f"annotations/{ORGANISMS[organism]}.gaf.gz", "ontology/go-basic.obo"
    gaf, obo = (Path(pooch.retrieve(f"{base}/{name}", None)) for name in names)
    return Annotation(gaf, obo, obo.read_text().partition("data-version: ")[2].split()[0])
