"""Complete linkage."""

from coexa.methods._linkage import declare

METHOD = declare(
    "complete",
    summary="Joins the two groups whose farthest genes are closest.",
    notes="""\
Choose it for compact modules in which every pair of genes is alike. One stray gene can keep two
halves of a module apart.
""",
    citation="Sørensen 1948, Biologiske Skrifter 5:1",
)
