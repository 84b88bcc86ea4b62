"""The matrices that wgcna.R generates, as genes by samples."""

import numpy as np

PLANTED = np.repeat(np.arange(8), [70, 50, 40, 30, 25, 12, 6, 67])
"""Each gene's module; the last is noise."""


def _uniform(shape, state):
    states = [state := state * 48271 % 2147483647 for _ in range(np.prod(shape))]
    return np.reshape(states, shape) / 2147483647 - 0.5


def _generate(samples, seed):
    centres = _uniform((8, samples), seed)
    centres[1] = 0.4 * centres[1] + 0.9 * centres[0]
    centres[3] = 0.7 * centres[3] + 0.7 * centres[2]
    centres[7] = 0
    loadings = 1.4 + 2.4 * _uniform((300, 1), 1234567)
    loadings[4::5] *= -1
    return centres[PLANTED] * loadings + _uniform((300, samples), seed + 7654321)


COMPLETE = _generate(30, 20240101)
GAPPY = np.where(_uniform(COMPLETE.shape, 555555) > 0.45, np.nan, COMPLETE)
OTHER = _generate(24, 19990909)
OTHER[PLANTED == 2] = _uniform((40, 24), 31415926)
