"""Formats that other programs open. Each function returns a file's bytes."""
