"""Moved to `coexa.model.groupings`."""

from coexa.model.groupings import count, crossed, labels_of, lies_within, replicated_share

__all__ = ["count", "crossed", "labels_of", "lies_within", "replicated_share"]
