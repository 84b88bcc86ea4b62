"""The sweep layer."""
