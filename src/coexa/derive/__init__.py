"""The products that methods share: correlation, graph, neighbours, trees."""

from coexa.derive.derived import Derived, shared

__all__ = ["Derived", "shared"]
