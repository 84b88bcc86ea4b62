"""Single linkage."""

from coexa.methods._linkage import declare

METHOD = declare(
    "single",
    summary="Joins the two groups whose nearest genes are closest.",
    notes="""\
Its modules are the connected components of a thresholded graph. On expression data they chain
into one giant module and many single genes, so it serves mainly as a baseline.
""",
    citation="Sneath 1957, Journal of General Microbiology 17:201",
)
