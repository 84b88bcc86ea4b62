"""The data that the report's script draws from. Everything is computed here, not there."""

import math
from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa.report.module_plots import Z_LIMIT
from coexa.report.view import ModuleView
from coexa.scoring.traits import is_numeric

_HEATMAP_CELLS = 3_000_000
"""The most expression values in a page, one byte each; past it, heatmaps show fewer genes."""

_HEATMAP_GENES = (300, 100, 30, 10, 3)
_HUBS, _LINKS_PER_HUB, _TERMS, _TRAITS = 12, 2, 12, 12
_GAP = 255


def payload(view: ModuleView) -> dict[str, Any]:
    """Genes, samples, traits, profiles and modules, as JSON."""
    dataset, tables = view.dataset, view.results.tables
    drawn = _drawn_genes(view)
    profiled = np.unique(np.concatenate([*drawn, np.empty(0, np.intp)]))
    reasons = list(dict.fromkeys(dataset.dropped.values()))
    terms, tests = _terms_by_module(tables.enrichment), _tests_by_module(tables.traits)
    modules = [
        {
            **row,
            "genes": view.members(index).tolist(),
            "membership": _rounded(view.membership(index), 2),
            "rows": np.searchsorted(profiled, drawn[index]).tolist(),
            "eigengene": _rounded(view.eigengenes[index], 3),
            "network": _hub_network(view, index),
            "terms": terms.get(row["module"], []),
            "tests": tests.get(row["module"], []),
        }
        for index, row in enumerate(records(view.summary))
    ]
    return {
        "genes": dataset.genes,
        "symbols": dataset.symbols if any(dataset.symbols) else (),
        "measured": dataset.expression.shape[0],
        "reasons": reasons,
        "dropped": [reasons.index(reason) for reason in dataset.dropped.values()],
        "samples": view.samples,
        "traits": [_trait(name, values) for name, values in view.traits.items()],
        "profiles": _as_bytes(view.z_scores(profiled)),
        "modules": modules,
        "topLevel": view.top_level.tolist(),
    }


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with four significant digits, and None for a missing number."""
    rows = table.to_dict("records")
    return [{name: _short(value) for name, value in row.items()} for row in rows]


def _short(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() else float(f"{value:.4g}")


def _rounded(values: Array, digits: int) -> list[float | None]:
    return np.where(np.isfinite(values), values.round(digits), None).tolist()  # type: ignore[call-overload]


def _drawn_genes(view: ModuleView) -> list[Array]:
    for most in _HEATMAP_GENES:
        drawn = [view.measured(module)[:most] for module in range(len(view.names))]
        if (
            len({gene for genes in drawn for gene in genes.tolist()}) * len(view.samples)
            <= _HEATMAP_CELLS
        ):
            break
    return drawn


def _as_bytes(z_scores: Array) -> str:
    """From 0 at the scale's low end to 254 at its high end, in base 64."""
    levels = np.round(127 * (1 + np.clip(z_scores / Z_LIMIT, -1, 1)))
    return b64encode(np.nan_to_num(levels, nan=_GAP).astype(np.uint8).tobytes()).decode()


def _trait(name: str, values: Array) -> dict[str, Any]:
    if is_numeric(values):
        return {"name": name, "values": [_short(value) for value in values.tolist()]}
    levels = sorted(set(values.tolist()) - {""})
    codes = [levels.index(value) if value else None for value in values.tolist()]
    return {"name": name, "values": codes, "levels": levels}


def _hub_network(view: ModuleView, module: int) -> list[tuple[int, int, float]]:
    hubs = view.measured(module)[:_HUBS]
    if len(hubs) < 2:
        return []
    first, second, r = view.network(hubs, _LINKS_PER_HUB)
    return list(zip(first.tolist(), second.tolist(), r.round(2).tolist(), strict=True))


def _terms_by_module(terms: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    folded = terms.groupby(["module", "folded_into"]).size()
    leading = terms[terms["folded_into"] == ""].groupby("module", sort=False).head(_TERMS)
    keys = pd.MultiIndex.from_frame(leading[["module", "term"]])
    leading = leading.assign(similar=folded.reindex(keys, fill_value=0).to_numpy())
    columns = ["source", "term", "name", "overlap", "term_size", "jaccard", "fdr", "similar"]
    return _by_module(leading, columns)


def _tests_by_module(tests: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    closest = tests.sort_values("p", kind="stable").groupby("module", sort=False).head(_TRAITS)
    return _by_module(closest, ["trait", "test", "effect", "highest", "fdr"])


def _by_module(table: pd.DataFrame, columns: list[str]) -> dict[str, list[dict[str, Any]]]:
    rows: dict[str, list[dict[str, Any]]] = {}
    for module, row in zip(table["module"], records(table[columns]), strict=True):
        rows.setdefault(module, []).append(row)
    return rows
