"""The tests in words, for the methods paragraph."""

from typing import NamedTuple


class TestName(NamedTuple):
    """A test as a methods section names it, and its reference ("" for a textbook test)."""

    words: str
    citation: str = ""


TESTS = {
    "correlation": TestName("Pearson's correlation"),
    "anova": TestName("an analysis of variance"),
    "curve": TestName("an F test of a natural cubic spline in time"),
    "interaction": TestName("an F test of the interaction in a linear model"),
    "repeated correlation": TestName(
        "a correlation within subjects", "Bland and Altman 1995, BMJ 310:446"
    ),
    "repeated anova": TestName(
        "a repeated-measures analysis of variance, corrected where sphericity fails",
        "Greenhouse and Geisser 1959, Psychometrika 24:95",
    ),
    "paired": TestName("a paired t-test"),
    "cox": TestName(
        "the score test of a proportional hazards model",
        "Cox 1972, Journal of the Royal Statistical Society B 34:187",
    ),
    "stouffer": TestName(
        "a test in each data set, combined by weighted Z scores",
        "Whitlock 2005, Journal of Evolutionary Biology 18:1368",
    ),
    "fisher": TestName("a test in each data set, combined by Fisher's method"),
    "bonferroni": TestName("a test in each data set, with Bonferroni's correction"),
}
"""Each value of the column ``test``."""

SELECTION = TestName(
    "Simes' test of the pattern's genes, corrected for all the genes that were screened",
    "Simes 1986, Biometrika 73:751",
)
"""How the p-value of a response pattern allows for its having been chosen by the trait."""
