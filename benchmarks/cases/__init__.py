"""One module per topic, each with a list named ``CASES``."""
