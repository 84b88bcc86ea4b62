"""Numba kernels: arrays in, arrays out. Each is serial and does bounded work per call."""
