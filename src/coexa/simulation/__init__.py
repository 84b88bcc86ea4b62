"""Data whose modules are known."""
