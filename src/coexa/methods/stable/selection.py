"""From the ranked candidates to distinct modules, at a false discovery rate."""

from collections.abc import Callable, Iterable

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.methods.stable.candidate import Candidate
from coexa.methods.stable.ensemble import Ensemble
from coexa.methods.stable.kept import Kept
from coexa.methods.stable.polish import Polisher
from coexa.methods.stable.profiles import Profiles
from coexa.methods.stable.sizes import CLASSES, size_class


class Selection:
    """Goes down the candidates, and keeps each one that adds something.

    Attributes
    ----------
    modules
        Those kept, `most` at most.
    max_p
        The p-value that each of their tests met.
    fdr_per_p
        Permuted data would pass p of all the nodes. This sets that against the modules kept, and
        not against the nodes passed, which repeat each true module hundreds of times.
    """

    def __init__(
        self, ensemble: Ensemble, profiles: Profiles, fdr: float, min_size: int, most: int
    ) -> None:
        self.ensemble, self.profiles, self.min_size = ensemble, profiles, min_size
        tests, expected = max(1, ensemble.count_nodes(min_size)), most
        self._candidates = ensemble.candidates(min_size, fdr * most / tests)
        self._polisher, self._rivals = Polisher(ensemble, profiles), dict[Candidate, Candidate]()
        while True:
            self.max_p = fdr * expected / tests
            self.modules = self.extend([], most)
            if not 0 < len(self.modules) < expected:
                break
            expected = max(1, int(0.8 * len(self.modules)))  # aiming low saves passes
        self.fdr_per_p = tests / max(1, len(self.modules))

    def extend(
        self,
        modules: Iterable[Candidate],
        most: int,
        wanted: Callable[[Array], bool] = lambda _: True,
    ) -> list[Candidate]:
        """The modules, and then further ones whose genes are `wanted`, up to `most` in all."""
        kept = Kept(len(self.profiles.rows), self.max_p, self._rivals)
        for module in modules:
            kept.add(module)

        def adds(new: Candidate) -> bool:
            eligible = new.size >= self.min_size and new.p <= self.max_p
            return eligible and wanted(new.genes) and kept.admits(new)

        untried = self._candidates
        for quota in (most / CLASSES, most):  # an equal share first, and then what is left over
            waiting, untried = untried, []
            for candidate in waiting:
                checkpoint()
                if len(kept.modules) >= most:
                    break
                if kept.per_class[size_class(candidate.size)] >= quota:
                    untried.append(candidate)
                elif adds(candidate):
                    polished = self._polisher.polished(candidate, self.max_p)
                    if polished and adds(polished):
                        kept.add(polished)
        return kept.modules
