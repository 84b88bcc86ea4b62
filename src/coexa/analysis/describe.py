"""The tables that describe one clustering's modules."""

import numpy as np
import pandas as pd

from coexa._arrays import Array, owners_of
from coexa.derive import Derived
from coexa.derive.eigengenes import eigengenes, memberships
from coexa.model import Clustering, Dataset
from coexa.scoring.enrichment import SIGNIFICANT, enrichment
from coexa.scoring.traits import trait_tests

MAX_DESCRIBED = 2000
"""Modules past this many, as a clique search gives, are listed with their genes and no more."""

_HUBS = 5
_GENES_TO_NAME_A_MODULE = 3  # two paralogues can make any small term significant
_SAMPLES_TO_SPOT_A_DRIVER = 16  # among fewer, one often holds half the variance by chance


def describe(dataset: Dataset, derived: Derived, modules: Clustering) -> dict[str, pd.DataFrame]:
    """The tables modules, genes, summary, eigengenes, enrichment and traits."""
    described = modules.select(np.arange(min(len(modules), MAX_DESCRIBED)))
    # Another tool's modules may hold genes that preparation dropped; these have no profile.
    rows = np.vstack(
        [derived.standardised(), np.zeros((len(dataset.dropped), derived.shape.samples))]
    )
    summaries = eigengenes(rows, described)
    kme = np.full(len(modules.members), np.nan)
    kme[: len(described.members)] = memberships(rows, described, summaries)
    kme[modules.members >= derived.n_genes] = np.nan
    members = _members(dataset, modules, kme)
    terms = enrichment(described, dataset.gene_sets, derived.n_genes)
    traits = trait_tests(summaries, described.names, dataset.traits)
    in_order = dataset.sample_order
    profiles = pd.DataFrame(
        summaries[:, in_order], columns=np.array(dataset.expression.samples)[in_order]
    )
    profiles.insert(0, "module", described.names, allow_duplicates=True)
    summary = _summary(described, members, terms, traits)
    return {
        "modules": members[["gene", "module", "membership"]],
        "genes": _genes(dataset, modules, members),
        "summary": summary.assign(driven_by=_drivers(summaries, dataset.expression.samples)),
        "eigengenes": profiles,
        "enrichment": terms,
        "traits": traits,
    }


def _drivers(summaries: Array, samples: tuple[str, ...]) -> Array:
    """The one sample that holds most of each eigengene's variance, or "" for none."""
    shares = summaries**2
    driven = (shares.max(axis=1) > 0.5) & (len(samples) >= _SAMPLES_TO_SPOT_A_DRIVER)
    return np.where(driven, np.array(samples, object)[shares.argmax(axis=1)], "")


def _members(dataset: Dataset, modules: Clustering, kme: Array) -> pd.DataFrame:
    """One row per gene and module, hubs first."""
    owners = owners_of(modules.offsets)
    # Rounded, so that the two genes of a pair tie whatever the last bits say.
    closeness = np.round(kme if dataset.recipe.signed else np.abs(kme), 9)
    order = np.lexsort((-closeness, owners))
    genes = modules.members[order]
    return pd.DataFrame(
        {
            "index": genes,
            "owner": owners,
            "gene": np.array(dataset.genes, object)[genes],
            "symbol": np.array(dataset.symbols, object)[genes],
            "module": np.array(modules.names, object)[owners],
            "membership": (kme if modules.membership is None else modules.membership)[order],
            "kme": kme[order],
            "hub_rank": np.arange(len(order)) - modules.offsets[owners] + 1,
        }
    )


def _genes(dataset: Dataset, modules: Clustering, members: pd.DataFrame) -> pd.DataFrame:
    own = members[modules.labels[members["index"]] == members["owner"]].set_index("index")
    own = own.reindex(range(len(dataset.genes)))
    table = pd.DataFrame(
        {
            "gene": dataset.genes,
            "module": own["module"].fillna(""),
            "hub_rank": own["hub_rank"],
            "membership": own["membership"],
            "kme": own["kme"],
            "symbol": dataset.symbols,
            "dropped": [dataset.dropped.get(gene, "") for gene in dataset.genes],
        }
    )
    return table.iloc[np.argsort(dataset.gene_positions)].reset_index(drop=True)


def _summary(
    modules: Clustering, members: pd.DataFrame, terms: pd.DataFrame, traits: pd.DataFrame
) -> pd.DataFrame:
    parents = np.full(len(modules), -1) if modules.parents is None else modules.parents
    hubs = members[members["hub_rank"] <= _HUBS]
    hub_names = hubs["symbol"].where(hubs["symbol"] != "", hubs["gene"])
    table = pd.DataFrame(
        {
            "size": modules.sizes,
            "parent": np.array([*modules.names, ""], object)[parents],
            "stability": np.nan,
            **modules.statistics,
        },
        index=pd.Index(modules.names, dtype=object, name="module"),
    )
    table["variance_explained"] = (members["kme"] ** 2).groupby(members["module"]).mean()
    table["hubs"] = hub_names.groupby(hubs["module"]).agg(", ".join)
    terms = terms[terms["overlap"] >= _GENES_TO_NAME_A_MODULE]
    for tests, kind, texts in ((terms, "term", ["term", "name"]), (traits, "trait", ["trait"])):
        passed = tests[tests["fdr"] <= SIGNIFICANT].sort_values("p", kind="stable")
        best = passed.drop_duplicates("module").set_index("module").reindex(table.index)
        for column in texts:
            table[f"best_{kind}" + ("_name" if column == "name" else "")] = best[column].fillna("")
        table[f"best_{kind}_fdr"] = best["fdr"].astype(float)
    return table.reset_index()
