"""The works that a methods paragraph cites."""

import re

_FULL = {
    "Anders and Huber 2010": "Anders S, Huber W (2010). Differential expression analysis for "
    "sequence count data. Genome Biology 11:R106",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B 57:289–300",
    "Bland and Altman 1995": "Bland JM, Altman DG (1995). Calculating correlation coefficients "
    "with repeated observations: Part 1, correlation within subjects. BMJ 310:446",
    "Cox 1972": "Cox DR (1972). Regression models and life-tables. Journal of the Royal "
    "Statistical Society B 34:187–220",
    "Friedman 1937": "Friedman M (1937). The use of ranks to avoid the assumption of normality "
    "implicit in the analysis of variance. Journal of the American Statistical Association "
    "32:675–701",
    "Huynh and Feldt 1976": "Huynh H, Feldt LS (1976). Estimation of the Box correction for "
    "degrees of freedom from sample data in randomized block and split-plot designs. Journal of "
    "Educational Statistics 1:69–82",
    "Langfelder and Horvath 2008": "Langfelder P, Horvath S (2008). WGCNA: an R package for "
    "weighted correlation network analysis. BMC Bioinformatics 9:559",
    "Langfelder et al. 2011": "Langfelder P, Luo R, Oldham MC, Horvath S (2011). Is my network "
    "module preserved and reproducible? PLoS Computational Biology 7:e1001057",
    "Simes 1986": "Simes RJ (1986). An improved Bonferroni procedure for multiple tests of "
    "significance. Biometrika 73:751–754",
    "Whitlock 2005": "Whitlock MC (2005). Combining probability from independent tests: the "
    "weighted Z-method is superior to Fisher's approach. Journal of Evolutionary Biology "
    "18:1368–1373",
}
_CITATION = re.compile(r"(?:.* that of )?(?P<short>.*? (?:19|20)\d\d)\b")


class References:
    """Collects the works that are cited, in order of their first author."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def cite(self, citations: str) -> str:
        """The " (Author year)" for one or more of "Author year, journal", separated by "; "."""
        works = [match for text in citations.split("; ") if (match := _CITATION.match(text))]
        self._cited |= {f"{_FULL.get(w['short'], w.string[w.start('short') :])}." for w in works}
        return f" ({'; '.join(work['short'] for work in works)})" if works else ""

    def listed(self) -> list[str]:
        """The full references."""
        return sorted(self._cited)
