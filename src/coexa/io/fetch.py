"""GO annotation from the GO Consortium, downloaded once and cached.

COEXA_GO_URL replaces the Consortium's address, for a mirror; COEXA_CACHE replaces the cache folder.
"""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from coexa.io.files import read_bytes
from coexa.io.obo import release_of
from coexa.model import CoexaError
from coexa.model.errors import unknown

GO_URL = "https://current.geneontology.org"

ORGANISMS = {
    "arabidopsis": "ARATH-mod",
    "chicken": "CHICK-uniprot",
    "cow": "BOVIN-uniprot",
    "dictyostelium": "DICDI-mod",
    "dog": "CANLF-uniprot",
    "ecoli": "ECOLI-uniprot",
    "fission-yeast": "SCHPO-mod",
    "fly": "DROME-mod",
    "human": "HUMAN-uniprot",
    "mouse": "MOUSE-mod",
    "pig": "PIG-uniprot",
    "rat": "RAT-mod",
    "worm": "CAEEL-mod",
    "yeast": "YEAST-mod",
    "zebrafish": "DANRE-mod",
}
"""Each organism's name here, and that of its GAF at the Consortium."""

_TIMEOUT_SECONDS = 30


class Annotation(NamedTuple):
    """An organism's cached files, and the GO release that they belong to."""

    gaf: Path
    obo: Path
    release: str


def fetch(organism: str, *, refresh: bool = False) -> Annotation:
    """An organism's GAF and the ontology, from the cache if they are there.

    The two are downloaded together, so they come from one release. `refresh` downloads them again;
    if that fails, the cached ones stay.
    """
    import pooch

    name = organism.strip().lower()
    if name not in ORGANISMS:
        raise unknown("organism", organism, ORGANISMS)
    folder = Path(os.environ.get("COEXA_CACHE") or pooch.os_cache("coexa")) / "go" / name
    gaf, obo = folder / f"go-{name}.gaf.gz", folder / "go-basic.obo"
    if refresh or not (gaf.exists() and obo.exists()):
        base = (os.environ.get("COEXA_GO_URL") or GO_URL).rstrip("/")
        addresses = {
            gaf: f"{base}/annotations/gaf/{ORGANISMS[name]}.gaf.gz",
            obo: f"{base}/ontology/go-basic.obo",
        }
        try:
            _download(addresses, folder)
        except (OSError, ValueError) as error:
            raise CoexaError(
                f"Could not fetch GO for {name} into {folder}: {_reason(error)}. Download "
                f"{' and '.join(addresses.values())} where you can, and pass them as --gene-sets "
                "and --ontology."
            ) from None
    with obo.open(encoding="utf-8", errors="replace") as header:
        return Annotation(gaf, obo, release_of(header.read(10_000)))


def _download(addresses: dict[Path, str], folder: Path) -> None:
    """Put the files in place only when all have arrived and are what they should be."""
    import pooch

    download = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        for file, address in addresses.items():
            staged = Path(staging, file.name)
            download(address, str(staged), None)
            if not read_bytes(staged)[0].startswith((b"!", b"format-version:")):
                raise ValueError(f"{address} sent something else, perhaps a sign-in page")
        for file in addresses:
            Path(staging, file.name).replace(file)


def _reason(error: Exception) -> str:
    from requests import ConnectionError, Timeout

    offline = isinstance(error, ConnectionError | Timeout)
    return "the server cannot be reached" if offline else str(error).rstrip(".")
