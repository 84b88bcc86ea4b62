"""The search for the best mixture, over starts and covariance families."""

from collections.abc import Sequence

from coexa._arrays import Array
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.methods.model_based.em import MixtureFit, fit_mixture
from coexa.methods.model_based.families import DegenerateError
from coexa.methods.model_based.starts import NOISE_SHARES, space_of, start_labels
from coexa.model import CoexaError

_SCREENING = 100  # starts are compared at this many times the tolerance


def best_mixture(
    derived: Derived,
    k: int,
    families: Sequence[str],
    *,
    noise: bool,
    tolerance: float,
    max_iterations: int,
) -> MixtureFit:
    """The fit of best BIC. Each family tries every start, then finishes its likeliest."""
    points, log_volume = space_of(derived)
    volume, shares = (log_volume, NOISE_SHARES) if noise else (None, (0.0,))
    obstacles = set()

    def attempt(family: str, start: Array | None, precision: float) -> MixtureFit | None:
        if start is None:
            obstacles.add("too few genes")
            return None
        try:
            return fit_mixture(points, start, k, family, volume, precision, max_iterations)
        except DegenerateError as error:
            obstacles.add(str(error))
            return None

    def best_in(family: str) -> MixtureFit | None:
        rough = parallel_map(lambda start: attempt(family, start, _SCREENING * tolerance), starts)
        finished = (attempt(family, fit.posteriors, tolerance) for fit in _ranked(rough))
        return next(filter(None, finished), None)

    starts = parallel_map(lambda share: start_labels(derived, k, share), shares)
    ranked = _ranked(parallel_map(best_in, families))
    if not ranked:
        raise CoexaError(
            f"No mixture of {k:,} Gaussians could be fitted: every start met "
            f"{' or '.join(sorted(obstacles))}. Lower k, or choose a simpler covariance."
        )
    return ranked[0]


def _ranked(fits: Sequence[MixtureFit | None]) -> list[MixtureFit]:
    return sorted(filter(None, fits), key=lambda fit: -fit.bic)
