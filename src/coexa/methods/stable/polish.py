"""From a node of a tree to a module: complete a fragment, and shed genes that hang on."""

from functools import cache, partial

import numpy as np

from coexa.methods.stable.candidate import Candidate
from coexa.methods.stable.ensemble import Ensemble
from coexa.methods.stable.profiles import FEW, Profiles
from coexa.methods.stable.runs import Runs

_FOLLOW_P = 0.01


class Polisher:
    """Remembers each step, since every pass of a selection meets the same candidates."""

    def __init__(self, ensemble: Ensemble, profiles: Profiles) -> None:
        self._is_one = cache(lambda part: profiles.is_one(part.genes))
        self._whole = cache(lambda part: part.having(profiles.with_followers(part.genes)))
        self._better = cache(partial(_better, ensemble))
        self._trimmed = cache(partial(_trimmed, profiles))

    def polished(self, candidate: Candidate, max_p: float) -> Candidate | None:
        """Its module, or None for a union of strangers.

        A mere fragment of the genes that follow it gives way to those, if they score better.
        """
        if not self._is_one(candidate):
            return None
        whole = self._whole(candidate)
        if not candidate.stands_out(whole, max_p):
            candidate = self._better(candidate, whole)
        return self._trimmed(candidate)


def _better(ensemble: Ensemble, part: Candidate, whole: Candidate) -> Candidate:
    own_score, whole_score = ensemble.score(Runs.of([part.genes, whole.genes]))
    return whole if whole_score > own_score else part


def _trimmed(profiles: Profiles, candidate: Candidate) -> Candidate:
    """Members that fit no better than chance stay if, together, they follow when held out."""
    genes = candidate.genes
    close = profiles.fits(genes) >= profiles.chance
    core, loose = genes[close], genes[~close]
    if min(len(core), len(loose)) >= FEW:
        p = np.median([witness.held_out.follow(loose, core) for witness in candidate.witnesses])
        genes = genes if p <= _FOLLOW_P else core
    return candidate.having(profiles.without_stragglers(genes))
