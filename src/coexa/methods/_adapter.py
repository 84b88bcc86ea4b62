"""A user's own function or scikit-learn estimator, as a method."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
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
    return deepcopy(method).fit_predict


def _as_clustering(answer: Any, n_genes: int, name: str) -> Clustering:
    with suppress(TypeError):  # it, or a part of it, is no collection
        parts = list(answer.values() if isinstance(answer, Mapping) else answer)
        if len(parts) == n_genes and all(map(_is_whole, parts)):
            return Clustering.from_labels(parts)
        sets = [list(part) for part in parts]
        if all(_is_set(genes, n_genes) for genes in sets):
            return Clustering.from_sets(filter(None, sets), n_genes)
    raise CoexaError(
        f"{name} must return {n_genes:,} whole-number labels, or sets of gene indices."
    )


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer)


def _is_set(genes: list[Any], n_genes: int) -> bool:
    """Whether these are distinct gene indices, and not a mask or a row of memberships."""
    indices = {gene for gene in genes if _is_whole(gene) and 0 <= gene < n_genes}
    return len(indices) == len(genes)
