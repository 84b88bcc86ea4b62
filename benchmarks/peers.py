"""Install the peers, and find those that need an environment of their own."""

import os
import subprocess
import sys
import venv

from benchmarks.commands import CACHE

SYSTEM = (
    *("r-cran-wgcna", "r-cran-apcluster", "r-cran-mclust", "r-cran-kohonen", "r-cran-cluster"),
    *("r-cran-e1071", "r-cran-fastcluster", "r-bioc-consensusclusterplus", "r-cran-jsonlite"),
    *("r-cran-lmertest", "r-cran-survival", "r-bioc-limma", "r-bioc-edger", "r-bioc-deseq2"),
    *("r-bioc-degreport", "r-bioc-tximport"),
    "libopenblas0-pthread",  # without it WGCNA is many times slower, and the comparison is void
)
PYTHON = (
    *("faiss-cpu", "fastcluster", "goatools", "gseapy", "igraph", "kmedoids", "leidenalg"),
    "networkit",
)
ENVIRONMENTS = {
    "cell-peers": ("hotspotsc", "cnmf", "scanpy"),
    "clust": ("clust", "numpy<2", "pandas<2.1", "scipy<1.12", "scikit-learn<1.2"),
}

CELL_PYTHON = os.environ.get("COEXA_CELL_PEERS", CACHE / "cell-peers" / "bin" / "python")
CLUST = os.environ.get("CLUST", CACHE / "clust" / "bin" / "clust")


def install() -> None:
    """Install them all, on Debian or Ubuntu, as root."""
    subprocess.run(["apt-get", "update"], check=True)
    subprocess.run(["apt-get", "install", "-y", *SYSTEM], check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", *PYTHON], check=True)
    for name, packages in ENVIRONMENTS.items():
        venv.create(CACHE / name, with_pip=True)
        subprocess.run([CACHE / name / "bin" / "pip", "install", *packages], check=True)
