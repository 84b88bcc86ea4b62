"""What the report's script draws from, besides the tables."""

from base64 import b64encode
from dataclasses import asdict
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa.report import style
from coexa.report.cell_plots import score_range, shown_cells
from coexa.report.module_plots import EDGES_PER_HUB, HUBS
from coexa.report.samples import DATA_SET
from coexa.report.view import ModuleView

_MAX_VALUES = 4_500_000
"""The most expression values in a page, one byte each. Past it, only the first hubs have theirs."""

_MAX_SCORED = 150
_GAP = 255


def payload(view: ModuleView) -> dict[str, Any]:
    """The samples and their traits, the genes' profiles, the cells and the colours, as JSON."""
    samples, profiled = view.samples, _profiled_genes(view)
    components, shares, order, brackets = samples.likeness
    values = view.dataset.expression.values[profiled][:, view.dataset.sample_order]
    return {
        "samples": samples.names,
        "sampleNoun": samples.noun,
        "subjects": samples.subjects.tolist(),
        "traits": [
            asdict(trait) | {"values": _numbers(trait.values), "canColour": trait.can_colour}
            for trait in samples.traits.values()
        ],
        "colouring": [(name, samples.colouring(name)) for name in ("", *samples.traits)],
        "dataSet": DATA_SET if view.tables.datasets is not None else None,
        "naturalTrait": view.natural_trait(),
        "naturalTraits": [view.natural_trait(module) for module in range(len(view.names))],
        "components": [_numbers(component) for component in components.T],
        "outliers": [s for n in view.dataset.notes if n.step == "outlier-samples" for s in n.items],
        "shares": _numbers(shares),
        "tree": {"order": order.tolist(), "corners": _numbers(brackets.ravel())},
        "profiled": view.dataset.gene_positions[profiled].tolist(),
        "profiles": _as_bytes(values, *_ranges(values)),
        "cells": _cells(view),
        "signed": view.dataset.recipe.signed,
        "hubs": HUBS,
        "edgesPerHub": EDGES_PER_HUB,
        "zLimit": style.Z_LIMIT,
        "palette": style.PALETTE,
        "blueToRed": style.BLUE_TO_RED,
        "paleToGreen": style.PALE_TO_GREEN,
    }


def _numbers(values: Array) -> list[float | None]:
    return [value if value == value else None for value in values.tolist()]


def _profiled_genes(view: ModuleView) -> Array:
    """Every analysed gene, or as many as fit: each module's first hub, each one's second, …."""
    genes, samples = view.dataset.expression.shape
    best_rank = np.full(genes, genes)
    if genes * samples > _MAX_VALUES:
        for members in map(view.measured, range(len(view.names))):
            best_rank[members] = np.minimum(best_rank[members], np.arange(len(members)))
    return np.argsort(best_rank, kind="stable")[: _MAX_VALUES // samples]


def _ranges(rows: Array) -> tuple[Array, Array]:
    return np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)


def _as_bytes(rows: Array, lows: Array, highs: Array) -> str:
    """Each row from 0 at its low end to 254 at its high end, in base 64."""
    steps = (_GAP - 1) / np.where(highs > lows, highs - lows, 1)
    levels = np.clip((rows - lows[:, None]) * steps[:, None] + 0.5, 0, _GAP - 1)
    return b64encode(
        np.nan_to_num(levels, copy=False, nan=_GAP).astype(np.uint8).tobytes()
    ).decode()


def _cells(view: ModuleView) -> dict[str, Any] | None:
    """A sample of the cells on their embedding, with their groups and their modules' scores."""
    cells = view.dataset.cells
    if cells is None or cells.embedding is None:
        return None
    shown, modules = shown_cells(cells), cells.modules[:_MAX_SCORED]
    scores = cells.scores[shown, : len(modules)].T if modules and cells.scores is not None else None
    places = cells.embedding[shown].T
    places = (
        999 * (places - places.min(axis=1, keepdims=True)) / (np.ptp(places, axis=1).max() or 1)
    )
    return {
        "count": len(cells.names),
        "embedding": cells.embedding_name,
        "places": places.round().astype(int).tolist(),
        "groups": [
            {"name": name, "levels": own.levels, "values": own.codes[shown].tolist()}
            for name in dict.fromkeys([cells.cell_type, *cells.groups])
            if (own := cells.groups.get(name))
        ],
        "modules": modules if scores is not None else (),
        "scores": "" if scores is None else _as_bytes(scores, *score_range(scores)),
    }
