"""R's .rds and .rda files, read without R."""

from coexa.io.r.experiments import RExperiment, is_r_file, read_r_experiment

__all__ = ["RExperiment", "is_r_file", "read_r_experiment"]
