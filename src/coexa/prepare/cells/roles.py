"""Which of the cells' columns name donors, conditions and cell types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from coexa._arrays import Array
from coexa.model import CoexaError, Recipe, some
from coexa.model.cells import Grouping
from coexa.model.errors import unknown
from coexa.prepare.cells.partition import MAX_METACELLS
from coexa.prepare.design import roles
from coexa.prepare.design.labels import count, crossed, labels_of, lies_within

_DONOR = re.compile("ind|indiv|(donor|patient|subject|individual)s?(ids?)?", re.I)
_SAMPLE = re.compile("sample|specimen|orig.?ident|channel|hto|hash|dataset", re.I)
_CONDITION = re.compile("stim|disease|diagnosis|status|perturb|cohort|stage|region", re.I)
_CELL_TYPE = re.compile("cell.?(type|ontology|label|class)|annot|^cells?$|^ct$", re.I)
_CLUSTER = re.compile(
    "cell|type|clust|leiden|louvain|snn|ident|lineage|subclass|labels|phase|state|doublet|multiplet"
    "|predict|outlier",
    re.I,
)
_FEW_LEVELS = 12
_SMALL_STRATUM, _SHARE_IN_SMALL, _MAX_OPTIONAL_STRATA = 20, 0.02, 60


@dataclass(frozen=True, eq=False)
class Roles:
    """What the columns say of the cells.

    Attributes
    ----------
    donor, cell_type, conditions
        Column names; "" for none.
    apart
        The columns that metacells never mix.
    strata
        For each cell, its combination of those.
    batches
        For each cell, the group whose own level of each gene is removed: its donor, or the donor's
        library where that takes no condition with it.
    """

    donor: str
    cell_type: str
    conditions: tuple[str, ...]
    apart: tuple[str, ...]
    strata: Array
    batches: Array


def find_roles(table: pd.DataFrame, recipe: Recipe, given: Sequence[str] = ()) -> Roles:
    """Judge the columns by the recipe, then by their names and by how they nest.

    The columns of a sample sheet that the user has `given` are conditions unless named otherwise.
    """
    for name in filter(None, (recipe.subject, recipe.time, *recipe.covariates)):
        if name not in table:
            raise unknown("column of the cells", name, table.columns)
    groups = _groupings(table, recipe)
    samples = [n for n in groups if _is_sample(n)]
    donors = [n for n in groups if roles.is_subject(n) or _DONOR.fullmatch(re.sub(r"[\W_]", "", n))]
    others = [n for n in groups if n not in (*samples, *donors, recipe.subject)]
    declared = {recipe.time, *re.findall(r"[\w.]+", recipe.design or "")}
    types = [n for n in others if _is_cell_annotation(n) and n != recipe.time]
    conditions = [
        n for n in others if n not in types and (_is_condition(n) or n in declared or n in given)
    ]
    replicates = [
        s
        for s in samples
        if not any(
            lies_within(groups[c], groups[s]) and lies_within(groups[s], groups[c])
            for c in conditions
        )
    ]
    donor = recipe.subject or max(donors or replicates, key=lambda n: count(groups[n]), default="")
    whole = np.zeros(len(table), int)
    apart = [
        n
        for n in groups
        if n in (donor, *donors, *samples, *conditions, *recipe.covariates, *declared)
    ]
    strata = crossed(whole, *(groups[name] for name in apart))
    if count(strata) > MAX_METACELLS:
        raise CoexaError(
            f"The columns {some(apart)} divide the cells into {count(strata):,} groups that "
            f"metacells must not mix; the limit is {MAX_METACELLS:,}. Use --subset."
        )
    for name in sorted(set(others) - {*types, *apart}, key=lambda n: (count(groups[n]), n)):
        if _is_coarse(finer := crossed(strata, groups[name])) and count(finer) > count(strata):
            apart, strata = [*apart, name], finer
    batches = groups.get(donor, whole)
    for name in samples if donor else ():
        finer = crossed(batches, groups[name])
        if all(
            lies_within(batches, groups[c]) or not lies_within(finer, groups[c])
            for c in apart
            if c in others
        ):
            batches = finer
    cell_type = min(types, key=lambda n: (not _CELL_TYPE.search(n), len(n)), default="")
    return Roles(
        donor if donor in groups else "",
        cell_type,
        tuple(conditions),
        tuple(apart),
        strata,
        batches,
    )


def _groupings(table: pd.DataFrame, recipe: Recipe) -> dict[str, Array]:
    """The columns that divide the cells into groups, as labels that no order of cells changes."""
    groups = {}
    for name in sorted(table.columns):
        column = table[name]
        if column.dtype.kind == "f" and name != recipe.subject:
            names_groups = roles.is_subject(name) or _is_sample(name)
            if column.nunique() > (len(column) // _SMALL_STRATUM if names_groups else _FEW_LEVELS):
                continue
        grouping = Grouping.of(column)
        ranks = np.append(np.argsort(np.argsort(grouping.levels)), -1)
        if count(labels := labels_of(ranks[grouping.codes])) > 1:
            groups[name] = labels
    return groups


def _is_sample(name: str) -> bool:
    return (
        (roles.is_technical(name) or bool(_SAMPLE.search(name)))
        and not _is_condition(name)
        and not name.lower().endswith("type")
    )


def _is_condition(name: str) -> bool:
    return roles.is_treatment(name) or bool(_CONDITION.search(name))


def _is_cell_annotation(name: str) -> bool:
    """Such columns come from the genes, so metacells that followed them would make correlation."""
    if _CELL_TYPE.search(name):
        return True
    return bool(_CLUSTER.search(name)) and not (
        _is_condition(name) or _SAMPLE.search(name) or "line" in name.lower().replace("lineage", "")
    )


def _is_coarse(strata: Array) -> bool:
    sizes = np.bincount(strata)
    in_small = sizes[sizes < _SMALL_STRATUM].sum() / len(strata)
    return len(sizes) <= _MAX_OPTIONAL_STRATA and in_small <= _SHARE_IN_SMALL
