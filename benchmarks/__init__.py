"""Time coexa beside its peers. See ``python -m benchmarks --help``."""

import logging

logging.getLogger("coexa").setLevel(logging.ERROR)  # warnings would bury the rows
