"""The described modules, in the formats of other programs."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coexa.io.h5ad import import_anndata
from coexa.io.writers import text
from coexa.model import CoexaError, Results, some
from coexa.model.errors import unknown
from coexa.report import figures
from coexa.report.view import ModuleView
from coexa.store.files import as_tsv, refuse_existing, write_bytes

_LINKS_PER_GENE = 5
_MODULE_FIGURES = 50


def _gmt(results: Results) -> dict[str, bytes]:
    members = results.tables.modules.groupby("module", sort=False)["gene"].agg(list)
    terms = results.tables.summary.set_index("module")["best_term_name"]
    return {"modules.gmt": text.gmt(members.to_dict(), terms.to_dict())}


def _xlsx(results: Results) -> dict[str, bytes]:
    from coexa.io.writers.workbook import xlsx

    return {"results.xlsx": xlsx({"summary": results.tables.summary, **results.tables})}


def _cytoscape(results: Results) -> dict[str, bytes]:
    """Within each module, each gene's strongest links; the hub measure is kME."""
    view = ModuleView(results)
    links: list[tuple[str, str, float, str]] = []
    ids = np.array(results.dataset.genes, object)
    for module, name in enumerate(view.names):
        if len(genes := view.measured(module)) > 1:
            first, second, r = view.network(genes, _LINKS_PER_GENE)
            pairs = np.sort([genes[first], genes[second]], axis=0)
            links += zip(*ids[pairs], r.round(4), [name] * len(r), strict=True)
    edges = pd.DataFrame(links, columns=["source", "target", "correlation", "module"])
    edges = edges.drop_duplicates(["source", "target"])
    nodes = results.tables.genes.drop(columns="dropped")
    nodes = nodes[nodes["gene"].isin(results.tables.modules["gene"])]
    degree = pd.concat([edges["source"], edges["target"]]).value_counts()
    nodes = nodes.assign(degree=degree.reindex(nodes["gene"], fill_value=0).to_numpy())
    return {"edges.tsv": as_tsv(edges), "nodes.tsv": as_tsv(nodes)}


def _treeview(results: Results) -> dict[str, bytes]:
    """Each gene once, under its one best module, hubs first: Cluster 3.0's k-means layout."""
    view, labels = ModuleView(results), results.runs[0].clustering.labels
    groups = {m: g[labels[g] == m] for m in range(len(view.names)) if len(g := view.measured(m))}
    groups = {module: genes for module, genes in groups.items() if len(genes)}
    genes = np.concatenate([*groups.values(), np.empty(0, np.intp)])
    ids = [results.dataset.genes[gene] for gene in genes]
    names = [f"{view.names[labels[gene]]} {view.gene_labels[gene]}" for gene in genes]
    numbers = np.repeat(range(len(groups)), [len(members) for members in groups.values()])
    return {
        "modules.cdt": text.cdt(ids, names, view.samples, view.z_scores(genes)),
        "modules.kgg": text.kgg(ids, numbers.tolist()),
    }


def _h5ad(results: Results) -> dict[str, bytes]:
    data, content = annotated(results), BytesIO()
    import h5py
    from anndata.io import write_elem

    with h5py.File(content, "w") as file:
        write_elem(file, "/", data)
    return {"results.h5ad": content.getvalue()}


def _figures(results: Results) -> dict[str, bytes]:
    view, files = ModuleView(results), figures.render(results, figures.FIGURES)
    for module in view.top_level[:_MODULE_FIGURES]:
        if len(view.measured(module)):
            figure = figures.draw(results, "module", name=view.names[module])
            files |= figures.figure_files(f"module_{module + 1}", figure)
    return files


FORMATS: dict[str, Callable[[Results], dict[str, bytes]]] = {
    "gmt": _gmt,
    "xlsx": _xlsx,
    "cytoscape": _cytoscape,
    "h5ad": _h5ad,
    "treeview": _treeview,
    "figures": _figures,
}


def export(results: Results, kind: str, folder: Path, force: bool) -> list[Path]:
    """Write a format's files into a folder, or none of them if one is there already."""
    if kind not in FORMATS:
        raise unknown("format", kind, FORMATS)
    files = {folder / name: content for name, content in FORMATS[kind](results).items()}
    for path in files:
        refuse_existing(path, force)
    for path, content in files.items():
        write_bytes(path, content)
    return list(files)


def annotated(results: Results, adata: Any = None) -> Any:
    """A copy of `adata`, or else the prepared matrix, with the results joined by name."""
    view, tables = ModuleView(results), results.tables
    adata = _prepared(view) if adata is None else adata.copy()
    genes = tables.genes.set_index("gene").reindex(adata.var_names)
    if genes["module"].isna().all() or not adata.obs_names.isin(view.samples).any():
        raise CoexaError(
            f"The AnnData does not have the analysed genes ({some(results.dataset.genes[:3])}) in "
            f"var_names and samples ({some(view.samples[:3])}) in obs_names."
        )
    named = genes["module"].where(genes["module"] != "")
    adata.var["coexa_module"] = pd.Categorical(named, tables.modules["module"].unique())
    adata.var["coexa_hub_rank"] = genes["hub_rank"].to_numpy()
    listed = tables.modules.rename(columns={"gene": "id"})
    entries = pd.DataFrame({"id": adata.var_names}).reset_index().merge(listed)
    columns = pd.Index(listed["module"].unique())
    places = entries["index"], columns.get_indexer(entries["module"])
    shape = adata.n_vars, len(columns)
    adata.varm["coexa_membership"] = sparse.csr_matrix((entries["membership"], places), shape)
    eigengenes = pd.DataFrame(view.eigengenes.T, view.samples, view.names).reindex(adata.obs_names)
    adata.obsm["coexa_eigengenes"] = eigengenes.to_numpy()
    kept = ("summary", "enrichment", "traits")
    adata.uns["coexa"] = {
        name: tables[name].rename(index=str) for name in kept if len(tables[name])
    }
    return adata


def _prepared(view: ModuleView) -> Any:
    dataset = view.dataset
    in_order = np.argsort(dataset.gene_positions[: dataset.expression.shape[0]])
    matrix = dataset.expression.take(in_order, dataset.sample_order)
    # A slash would start a group in HDF5.
    traits = {name.replace("/", "_"): values for name, values in view.traits.items()}
    obs, var = pd.DataFrame(traits, index=view.samples), pd.DataFrame(index=list(matrix.genes))
    return import_anndata().AnnData(matrix.values.T.copy(), obs=obs, var=var)
