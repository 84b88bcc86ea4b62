"""The replicates and subjects that the sheet leaves out, from the names and the values."""

from collections.abc import Sequence
from dataclasses import replace

from coexa._arrays import Array
from coexa.model import Design
from coexa.model.groupings import count, largest, lies_within, replicated_share
from coexa.prepare.design.effects import affected_share, has_effect
from coexa.prepare.design.names import named_conditions, named_groups
from coexa.prepare.design.relations import MIN_COVERED
from coexa.prepare.design.summary import MIN_COHORT

MIN_SUBJECTS = 5
"""With fewer groups than this, too few can be held out whole to compare them."""

_WIDESPREAD = 0.3
"""A few modules can set large groups apart. A design shows in at least this share of the genes."""


def with_undeclared(
    design: Design, samples: Sequence[str], genes: Array, alike: list[Array]
) -> tuple[Design, list[Array]]:
    """The design with its labels filled in, and the groupings that the genes confirm.

    `alike` are the groupings that the values suggest, from fine to coarse.
    """

    def is_real(labels: Array) -> bool:
        return largest(labels) < MIN_COHORT or affected_share(genes, labels) > _WIDESPREAD

    def is_suggested(labels: Array) -> bool:
        return _covers(labels) and has_effect(genes, labels) and is_real(labels)

    alike = [labels for labels in alike if 1 < count(labels) < len(labels) and is_real(labels)]
    named, stems = named_conditions(samples), named_groups(samples)
    if named and not is_suggested(named[0]):
        named = None
    by_name = [named[0]] if named else [stems] if is_suggested(stems) else []
    covering = [labels for labels in alike + by_name if _covers(labels)]
    if design.subject or not covering:
        pass
    elif not design.factors and named:
        design = replace(design, conditions=named[0], condition_names=named[1])
    elif not design.factors and by_name and _are_subjects(stems, 0 * stems):
        design = replace(design, subjects=stems)
    elif not design.factors and (replicates := list(filter(_covers, alike))):
        design = replace(design, conditions=replicates[0])
    elif replicated_share(design.conditions) > 0.5:
        subjects = [labels for labels in covering if _are_subjects(labels, design.conditions)]
        design = replace(design, subjects=[*subjects, design.subjects][0])
    return design, alike + by_name


def _are_subjects(labels: Array, conditions: Array) -> bool:
    """Whether groups of one size cross the conditions, as pairs do, or split them, as lanes do."""
    regular = count(labels) >= MIN_SUBJECTS and count(labels) * largest(labels) == len(labels)
    return regular and not lies_within(conditions, labels)


def _covers(labels: Array) -> bool:
    return count(labels) > 1 and replicated_share(labels) >= MIN_COVERED
