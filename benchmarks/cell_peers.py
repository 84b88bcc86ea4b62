"""Hotspot or cNMF on one h5ad file, as their tutorials run them.

    python benchmarks/cell_peers.py hotspot|cnmf CELLS.h5ad ANSWER.json

It needs ``pip install hotspotsc cnmf scanpy``, and not coexa. The answer holds the modules and the
seconds that they took, without the imports.
"""

import json
import os
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path

import cnmf
import hotspot
import scanpy as sc


def run_hotspot(path):
    """Modules among its 500 best genes."""
    data, jobs = sc.read_h5ad(path), len(os.sched_getaffinity(0))
    sc.pp.filter_genes(data, min_cells=max(3, data.n_obs // 100))
    data.layers["counts"], data.obs["total"] = data.X.tocsc(), data.X.sum(axis=1).A1
    sc.pp.normalize_total(data)
    sc.pp.log1p(data)
    sc.pp.highly_variable_genes(data, n_top_genes=2000)
    variable = sc.pp.scale(data[:, data.var["highly_variable"]].copy(), max_value=10, copy=True)
    data.obsm["X_pca"] = sc.pp.pca(variable.X, n_comps=20)
    found = hotspot.Hotspot(
        data, layer_key="counts", model="danb", latent_obsm_key="X_pca", umi_counts_obs_key="total"
    )
    found.create_knn_graph(weighted_graph=False, n_neighbors=30)
    genes = found.compute_autocorrelations(jobs=jobs).query("FDR < 0.05").nlargest(500, "Z").index
    found.compute_local_correlations(genes, jobs=jobs)
    labels = found.create_modules(min_gene_threshold=15, core_only=True, fdr_threshold=0.05)
    return [labels.index[labels == label].tolist() for label in sorted(set(labels) - {-1})]


def run_cnmf(path):
    """The 50 top genes of each of 12 programmes, from 20 starts."""
    with tempfile.TemporaryDirectory() as folder:
        found = cnmf.cNMF(output_dir=folder, name="cells")
        found.prepare(counts_fn=path, components=[12], n_iter=20, seed=14, num_highvar_genes=2000)
        found.factorize()
        found.combine()
        found.consensus(k=12, density_threshold=2.0, show_clustering=False)
        top = found.load_results(K=12, density_threshold=2.0, n_top_genes=50)[3]
    return [genes.tolist() for _, genes in top.items()]


if __name__ == "__main__":
    peer, path, answer = sys.argv[1:]
    run, package = {"hotspot": (run_hotspot, "hotspotsc"), "cnmf": (run_cnmf, "cnmf")}[peer]
    start = time.perf_counter()
    result = {"modules": run(path), "seconds": time.perf_counter() - start}
    Path(answer).write_text(json.dumps(result | {"version": metadata.version(package)}))
