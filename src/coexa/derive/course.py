"""The shape of a profile over ordered levels, in words."""

import numpy as np

from coexa._arrays import Array

_TRANSIENT = 1 / 3  # of its range: how far a profile must come back to have a peak or a dip


def goes_up(profiles: Array) -> Array:
    """Whether each row's largest departure from its first level is upward."""
    return profiles.max(axis=1) + profiles.min(axis=1) >= 2 * profiles[:, 0]


def course(profiles: Array, levels: Array) -> Array:
    """For each row: "rises", "falls", "peaks at" a level or "dips at" one."""
    top, bottom, last = profiles.max(axis=1), profiles.min(axis=1), profiles[:, -1]
    up = goes_up(profiles)
    returns = np.where(up, top - last, last - bottom) > _TRANSIENT * (top - bottom)
    peak = np.char.add("peaks at ", levels[profiles.argmax(axis=1)])
    dip = np.char.add("dips at ", levels[profiles.argmin(axis=1)])
    return np.where(returns, np.where(up, peak, dip), np.where(up, "rises", "falls"))
