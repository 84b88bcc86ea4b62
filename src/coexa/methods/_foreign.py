"""A user's own function or scikit-learn estimator, as a method."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coexa.derive import Derived
from coexa.methods._registry import get_method
from coexa.model import Clustering, CoexaError, Method, Needs


def as_method(method: Any, name: str | None = None) -> Method:
    """The method for a name, a `Method`, an estimator with ``fit_predict`` or a function.

    The last two receive the profiles (genes, samples), or the similarity if that is the input.
    They return a label per gene, negative for none, or a list of sets of gene indices.
    """
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        return get_method(method)
    if not (hasattr(method, "fit_predict") or callable(method)):
        raise CoexaError(f"A method is a name, a function or an estimator, not {method!r}.")
    label = name or getattr(method, "__name__", type(method).__name__)

    def run(derived: Derived) -> Clustering:
        rows = np.array(derived.similarity() if derived.supplied else derived.profiles())
        return _as_clustering(_fresh(method)(rows), derived.n_genes, label).by_size()

    summary = "Your own method."
    return Method(
        name=label, summary=summary, run=run, needs=Needs.SIMILARITY, overlaps=True, leaves_out=True
    )


def _fresh(method: Any) -> Any:
    if not hasattr(method, "fit_predict"):
        return method
    from sklearn.base import clone

    return clone(method, safe=False).fit_predict


def _as_clustering(answer: Any, n_genes: int, name: str) -> Clustering:
    parts = list(answer.values() if isinstance(answer, Mapping) else answer)
    if len(parts) == n_genes and all(isinstance(part, int | np.integer) for part in parts):
        return Clustering.from_labels(parts)
    if all(hasattr(part, "__len__") and not isinstance(part, str) for part in parts):
        modules = Clustering.from_sets([list(part) for part in parts if len(part)], n_genes)
        if ((modules.members >= 0) & (modules.members < n_genes)).all():
            return modules
    raise CoexaError(
        f"{name} must return {n_genes:,} whole-number labels, or sets of gene indices."
    )
