"""Rotate white signals until their tails are as heavy as they can be.

The contrast is FastICA's log cosh. FastICA's own fixed-point step can cycle among components that
are nearly normal, so this takes quasi-Newton steps, like Picard-O (Ablin, Cardoso and Gramfort
2018). Derivatives are by the angle between each pair of signals.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint, parallel_map

_HISTORY_LENGTH, _HALVINGS = 5, 8
_STEPS_PER_CURVATURE = 4
_MIN_CURVATURE, _WIDEST_ANGLE = 0.02, 0.5
_BLOCK_VALUES = 1 << 17


def rotate(
    white: Array, rotation: Array, tolerance: float, max_iterations: int
) -> tuple[Array, int, bool]:
    """Turn `rotation` until no gradient exceeds `tolerance`.

    white: float32 (genes, components), with orthogonal columns of mean square 1.
    Returns the rotation, the iterations taken, and whether it converged.
    """
    gradient, iterations = _gradient(white, rotation), 0
    history: deque[tuple[Array, Array]] = deque(maxlen=_HISTORY_LENGTH)
    while np.abs(gradient).max() > tolerance:
        if iterations == max_iterations:
            return rotation, iterations, False
        if iterations % _STEPS_PER_CURVATURE == 0:
            curvature = _curvature(white, rotation)
        step = _direction(gradient, curvature, history)
        step, rotation, ahead = _descend(white, rotation, gradient, step)
        if np.vdot(step, ahead - gradient) > 0:
            history.append((step, ahead - gradient))
        else:
            history.clear()
        gradient, iterations = ahead, iterations + 1
    return rotation, iterations, True


def _mean(terms: Callable[[Array, Array], Array], white: Array, rotation: Array) -> Array:
    """The mean over the genes of what ``terms(signals, their tanh)`` sums over a block of them."""
    single = rotation.astype(np.float32)

    def of_block(rows: slice) -> Array:
        signals = white[rows] @ single
        return terms(signals, np.tanh(signals))

    checkpoint()
    parts = parallel_map(of_block, blocks(len(white), max(1024, _BLOCK_VALUES // len(single))))
    return np.array(parts, np.float64).sum(axis=0) / len(white)


def _gradient(white: Array, rotation: Array) -> Array:
    products = _mean(lambda signals, scores: signals.T @ scores, white, rotation)
    return products - products.T


def _curvature(white: Array, rotation: Array) -> Array:
    """The Hessian's diagonal, kept positive.

    FastICA and Picard-O approximate it as if the signals were independent. But a gene that is
    extreme in one tends to be so in others, which flattens the contrast: their steps fall short.
    """

    def terms(signals: Array, scores: Array) -> Array:
        return (signals**2).T @ (1 - scores**2) - np.einsum("ij,ij->j", signals, scores)

    halves = _mean(terms, white, rotation)
    return np.maximum(halves + halves.T, _MIN_CURVATURE)


def _direction(gradient: Array, curvature: Array, history: deque[tuple[Array, Array]]) -> Array:
    """The L-BFGS step, from the `history` of steps and the changes of gradient that they made."""
    step, weights = -gradient, []
    for moved, change in reversed(history):
        weights.append(np.vdot(moved, step) / np.vdot(moved, change))
        step -= weights[-1] * change
    step /= curvature
    for (moved, change), weight in zip(history, reversed(weights), strict=True):
        step += (weight - np.vdot(change, step) / np.vdot(moved, change)) * moved
    return step


def _descend(
    white: Array, rotation: Array, gradient: Array, step: Array
) -> tuple[Array, Array, Array]:
    """Shorten `step` until the contrast falls; return it, and the rotation and gradient after it.

    The fall is judged from the slopes at both ends. The contrast itself would cost as much again,
    and single precision would hide its last changes.
    """
    identity, shrinkage = np.eye(len(step)), max(1, np.abs(step).max() / _WIDEST_ANGLE)
    for halvings in range(_HALVINGS):
        angles = step / (shrinkage * 2**halvings)
        turned = rotation @ np.linalg.solve(identity - angles / 2, identity + angles / 2)  # Cayley
        ahead = _gradient(white, turned)
        if np.vdot(angles, gradient + ahead) < 0:
            break
    return angles, turned, ahead
