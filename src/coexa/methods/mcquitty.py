"""McQuitty's linkage (WPGMA)."""

from coexa.methods._linkage import declare

METHOD = declare(
    "mcquitty",
    summary="Joins the closest two groups, giving both halves of a group equal weight.",
    notes="""\
Like `average`, except that a small branch counts as much as the large one that it joins. SciPy
calls it `weighted`.
""",
    citation="McQuitty 1966, Educational and Psychological Measurement 26:825",
)
