"""Estimate the number of modules.

The silhouette and BIC judge a method's own clusterings. The gap statistic, CLEST and consensus need
thousands of clusterings, so they judge the data, through k-means on a sample of the genes.
"""

from coexa.derive import Derived
from coexa.methods._estimate_k.estimate import Estimate
from coexa.methods._estimate_k.fitted import Fitter, by_bic, by_silhouette
from coexa.methods._estimate_k.resampled import by_resampling
from coexa.model import CoexaError


def estimate_k(
    derived: Derived, criterion: str, fit: Fitter, seed: int, unsigned: bool
) -> Estimate:
    """Apply the named criterion. `fit` makes the clusterings that the silhouette or BIC judges.

    If they are `unsigned`, the silhouette's distance is 1 − |r|.
    """
    if criterion == "silhouette":
        return by_silhouette(derived, fit, seed, unsigned)
    if derived.supplied is not None:
        raise CoexaError(f"The {criterion} criterion needs expression values; use silhouette.")
    return by_bic(derived, fit) if criterion == "bic" else by_resampling(derived, criterion, seed)
