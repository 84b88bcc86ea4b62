"""The coiled-coil kernel, and heptad alignments for `coexa.plots.sequence_logo`."""

from coexa.derive.coiled_coils import Alignment, Pattern, align, kernel

__all__ = ["Alignment", "Pattern", "align", "kernel"]
