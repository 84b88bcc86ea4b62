"""Figures. Each function returns a `matplotlib.figure.Figure`."""

__all__: list[str] = []
