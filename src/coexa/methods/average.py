"""Average linkage (UPGMA)."""

from coexa.methods._linkage import declare

METHOD = declare(
    "average",
    summary="Joins the two groups whose genes are closest on average.",
    notes="""\
The usual tree beside a heatmap. It follows the data's own shapes, so a cut tends to give a few
large modules and many of one or two genes.
""",
    citation="Sokal and Michener 1958, University of Kansas Science Bulletin 38:1409",
)
