"""Every setting of the method that is not a parameter."""

from dataclasses import dataclass

import numpy as np

from coexa._arrays import Array


@dataclass(frozen=True)
class Tuning:
    """The method's settings. ``python -m benchmarks.ablation`` shows what each one earns.

    A *fit* is a gene's correlation with the mean of a module's other genes. A *score* is
    recurrence × isolation; see `Measures`.
    """

    # The forests
    held_out: float = 0.3
    """The share of the samples that each forest does not see."""
    flattening: tuple[float, ...] = (0.75, 1.25, 1.0, 1.5)
    """How far the dominant factors are damped, in each forest in turn; 1 makes them all equal."""
    overall_flattening: tuple[float, ...] = (1.0, 0.5, 0.75, 1.25, 1.6)
    """The same for the forests of all the samples. The links of the first measure isolation."""
    many_genes: int = 10_000
    """With more genes than this, fewer forests are grown: only the first of all the samples."""
    outlying: float = 1.5
    """Flattened values beyond this many standard deviations are softened."""
    neighbours: int = 50
    """The number of links that each gene has."""
    floor_quantile: float = 0.9
    """A link weighs its excess over the gene's last link, or over this quantile of all those."""
    isolation_power: float = 2
    """Isolation counts link weights to this power, which favours the strongest."""
    exact_genes: int = 20_000
    """With more genes than this, neighbours are approximate."""

    # The candidates
    size_step: float = 0.15
    """Of nested nodes whose sizes are this close, only the largest is a candidate."""
    sampled_genes: int = 100
    """A larger node is judged as a candidate by about so many of its genes."""
    min_held_out_correlation: float = 0.04
    """Unrelated genes may share a trend this slight. A node must exceed it."""
    min_score: float = 0.04
    """The least score of a candidate or a module."""
    weak_score: float = 0.2
    """Candidates that score less than this only make up the number to `enough_candidates`."""
    enough_candidates: int = 1500
    """See `weak_score`. Near-copies count once."""

    # The members
    min_fit: float = 0.25
    """The least fit of any member."""
    fit_gap: float = 0.3
    """Members below a gap this wide leave, unless they are a group. Votes cost no more fit."""

    # The main modules
    seed_size_power: float = 0.25
    """Seeds are packed by score × size to this power, so that a whole goes before its parts."""
    largest_size: int = 300
    """Size counts up to this many genes, in packing and in merit."""
    oversize_power: float = 0.4
    """Beyond `largest_size`, size counts against a seed, to this power."""
    min_seed_priority: float = 0.075
    """The least score of a seed of `largest_size`; a smaller or larger one needs more."""
    min_free_share: float = 0.9
    """The share of a candidate that must be in no seed yet, and of a child in no label yet."""
    seed_fit: float = 0.35
    """The least fit of a seed's genes."""
    tight_fit: float = 0.5
    """Seeds whose genes have this fit are packed first, if they have the `tight_score`."""
    tight_score: float = 0.3
    """See `tight_fit`. Below it, the tightest genes of a loose module are only so by chance."""
    min_seed_share: float = 0.7
    """The share of a candidate that must be free and have that fit."""
    min_halves_correlation: float = 0.6
    """Below this `halves_correlation`, a seed is a union of unrelated modules."""
    large: int = 100
    """A seed of this many genes takes in the later ones that belong to its programme."""
    join_correlation: float = 0.8
    """A seed belongs to a large one with which it correlates this well."""
    part_correlation: float = 0.45
    """Seeds that are linked by correlations this high may be the parts of a `large` one."""
    part_gap: float = 0.25
    """Each must correlate with the other parts this much better than any other seed does."""
    vote_rounds: int = 3
    """How often genes move to the main module that holds most of their candidates."""
    min_votes: float = 0.18
    """The votes that a gene needs to join a main module, as a multiple of its seed's score."""
    loyalty: float = 8
    """The votes that a gene has for its own seed, as a multiple of that seed's squared score."""
    chance_cost: float = 1.5
    """A seed's least fit maximises the genes that reach it, less so many times chance's number."""
    relative_fit: float = 0.5
    """It is also at least this × the seed's score × the mean fit of its own genes."""
    min_tested_share: float = 0.4
    """Candidates that make up this share of a main module may take its test."""

    # The children
    min_child_share: float = 0.5
    """The share of a candidate that must lie in one main module, for that part to be a child."""
    max_child_size: float = 0.8
    """A child's greatest size, as a share of its main module."""
    good_merit: float = 0.8
    """A module of this merit is one that worse ones, in or around it, must add to."""
    nested_share: float = 0.6
    """A set lies in another, for those tests, if this share of it does."""
    min_residual: float = 0.1
    """The least share of variance that is taken to be left once a parent's profile is removed."""
    min_core_correlation: float = 0.2
    """How well a child's other genes must follow a good module inside it, beyond their parent."""
    same_direction: float = 0.5
    """Two children have one direction if they correlate this well beyond their holder."""
    many_directions: int = 25
    """So many directions, or a third as many as there are samples, show fine structure."""
    tight_merit: float = 1.5
    """Then a child needs to stand out only where its holder or core has this merit."""
    untested_score: float = 0.3
    """The others need this share of the median score of those that do stand out."""

    # The order and the labels
    merit_size_power: float = 0.15
    """Modules are listed by merit, which is score × size to this power."""
    clear_recurrence: float = 0.7
    """The recurrence × √isolation of a child that is clear enough to label its genes."""

    def merit(self, scores: Array, sizes: Array) -> Array:
        """Score × size to a small power."""
        return scores * np.minimum(sizes, self.largest_size) ** self.merit_size_power
