"""Rotate white signals until their tails are as heavy as they can be.

The contrast is FastICA's log cosh. FastICA's own fixed-point step can cycle among components that
are nearly normal, so this takes the quasi-Newton steps of Picard-O (Ablin, Cardoso and Gramfort
2018), with a line search.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import checkpoint, parallel_map

_MEMORY, _HALVINGS = 10, 8
_LEAST_CURVATURE = 0.02
_BLOCK_VALUES = 1 << 16
_ROUNDING = 1e-7
"""How far single precision can move the contrast of one component."""


class Point(NamedTuple):
    """A rotation, with the contrast there and its derivatives by the angle between each pair."""

    rotation: Array
    contrast: float
    gradient: Array
    curvature: Array


def evaluate(white: Array, rotation: Array) -> Point:
    """The sum of the mean log cosh of each column of ``white @ rotation``, and its derivatives."""
    single = rotation.astype(np.float32)

    def sums(rows: slice) -> tuple[float, Array, Array]:
        signals = white[rows] @ single
        scores = np.tanh(signals)
        products, squares = signals.T @ scores, np.einsum("ij,ij->j", scores, scores)
        # log cosh y = |y| − log(1 + |tanh y|), which cannot overflow.
        np.abs(scores, out=scores)
        scores += 1
        np.abs(signals, out=signals)
        signals -= np.log(scores, out=scores)
        return float(signals.sum()), products.astype(np.float64), squares.astype(np.float64)

    parts = parallel_map(sums, blocks(len(white), max(1024, _BLOCK_VALUES // len(rotation))))
    contrast, products, squares = (sum(terms) / len(white) for terms in zip(*parts, strict=True))
    heaviness = np.abs(1 - squares - np.diagonal(products))
    curvature = np.maximum(heaviness[:, None] + heaviness, _LEAST_CURVATURE)
    return Point(rotation, contrast, products - np.transpose(products), curvature)


def rotate(white: Array, start: Array, tolerance: float, max_iterations: int) -> tuple[Point, int]:
    """Descend from `start` until no gradient exceeds `tolerance`; also count the iterations.

    white: float32 (genes, components), with orthogonal columns of mean square 1.
    """
    point = evaluate(white, start)
    history: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    for iteration in range(max_iterations):
        if np.abs(point.gradient).max() <= tolerance:
            return point, iteration
        step = _direction(point, history)
        for _ in range(_HALVINGS):
            checkpoint()
            trial = evaluate(white, point.rotation @ _turn(step))
            if trial.contrast < point.contrast + _ROUNDING * len(start):
                break
            step = step / 2
        change = trial.gradient - point.gradient
        if np.vdot(step, change) > 0:
            history.append((step, change))
        else:
            history.clear()
        point = trial
    return point, max_iterations


def _direction(point: Point, history: deque[tuple[Array, Array]]) -> Array:
    """The L-BFGS step, starting from the curvature that independent signals would have."""
    step, weights = -point.gradient, []
    for moved, change in reversed(history):
        weights.append(np.vdot(moved, step) / np.vdot(moved, change))
        step -= weights[-1] * change
    step /= point.curvature
    for (moved, change), weight in zip(history, reversed(weights), strict=True):
        step += (weight - np.vdot(change, step) / np.vdot(moved, change)) * moved
    return step


def _turn(angles: Array) -> Array:
    """The Cayley rotation by an antisymmetric matrix of angles."""
    identity = np.eye(len(angles))
    return np.linalg.solve(identity - angles / 2, identity + angles / 2)
