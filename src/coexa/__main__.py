"""``python -m coexa``."""

from coexa.cli import main

main()
