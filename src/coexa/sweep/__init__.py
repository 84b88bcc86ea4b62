"""Presets, planning, running on threads or Dask, scoring the runs, and the results store."""
