"""Running many settings: presets, memory planning, and tasks on threads or Dask."""
