"""The report page, the figures and the terminal's summary, from `Results` alone."""
