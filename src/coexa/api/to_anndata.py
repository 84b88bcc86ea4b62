"""The results inside an AnnData."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coexa.io.h5ad import import_anndata
from coexa.model import CoexaError, Results, some
from coexa.report.view import ModuleView


def annotated(results: Results, adata: Any = None, copy: bool = True) -> Any:
    """`adata`, or else the prepared matrix, with the results joined by name.

    It is changed in place unless `copy`. One that is backed by a file is never copied.
    """
    view, of_cells = ModuleView(results), adata is not None and results.dataset.cells is not None
    if adata is None:
        adata = _prepared(view)
    elif copy and not adata.isbacked:
        adata = adata.copy()
    samples, genes = view.samples.names, results.dataset.genes
    if not (
        adata.var_names.isin(genes).any() and (of_cells or adata.obs_names.isin(samples).any())
    ):
        raise CoexaError(
            f"The AnnData does not have the analysed genes ({some(genes[:3])}) in var_names"
            + ("." if of_cells else f" and samples ({some(samples[:3])}) in obs_names.")
        )
    if of_cells:
        from coexa.api.cells import add_scores

        add_scores(results, adata)
    else:
        scores = pd.DataFrame(view.eigengenes.T, samples).reindex(adata.obs_names).to_numpy()
        adata.obsm["coexa_eigengenes"] = scores
        main = {f"coexa_{_key(view.names[module])}": scores[:, module] for module in view.main}
        kept = adata.obs.drop(columns=list(main), errors="ignore")
        adata.obs = pd.concat([kept, pd.DataFrame(main, adata.obs_names)], axis=1)
    _add_genes(view, adata)
    tables = {name: view.tables[name] for name in ("summary", "enrichment", "traits")}
    adata.uns["coexa"] = {name: own.rename(index=str) for name, own in tables.items() if len(own)}
    return adata


def _key(name: str) -> str:
    return name.replace("/", "_")  # a slash would start a group in HDF5


def _add_genes(view: ModuleView, adata: Any) -> None:
    genes = view.tables.genes.set_index("gene").reindex(adata.var_names)
    listed = view.tables.modules[["gene", "module", "membership"]]
    columns = pd.Index(listed["module"].unique())
    main = columns[columns.isin(genes["main_module"])]
    for name, categories in (("module", columns), ("main_module", main)):
        codes = categories.get_indexer(genes[name])
        adata.var[f"coexa_{name}"] = pd.Categorical.from_codes(codes, categories)
    adata.var["coexa_hub_rank"] = genes["hub_rank"].to_numpy()
    entries = pd.DataFrame({"gene": adata.var_names}).reset_index().merge(listed)
    places = entries["index"], columns.get_indexer(entries["module"])
    shape = adata.n_vars, len(columns)
    adata.varm["coexa_membership"] = sparse.csr_matrix((entries["membership"], places), shape)


def _prepared(view: ModuleView) -> Any:
    dataset = view.dataset
    in_order = np.argsort(dataset.gene_positions[: dataset.expression.shape[0]])
    matrix = dataset.expression.take(in_order, dataset.sample_order)
    columns = dataset.traits.columns if dataset.traits else {}
    traits = {_key(name): values[dataset.sample_order] for name, values in columns.items()}
    obs, var = pd.DataFrame(traits, view.samples.names), pd.DataFrame(index=list(matrix.genes))
    return import_anndata().AnnData(matrix.values.T.copy(), obs=obs, var=var)
