"""Combine the tests of one term in several data sets."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from coexa._arrays import Array
from coexa.scoring.traits.result import Contrast, Result

_SMALLEST_P = 1e-300


def combined(results: Sequence[Result], independent: bool) -> Result:
    """One test from those of each data set.

    Effects with a direction add up by their signs, so opposite effects cancel. Data sets that
    share subjects are not `independent`, and are given no credit for agreeing.
    """
    if len(results) == 1:
        return results[0]
    weights = np.array([result.units for result in results], float)
    p = np.array([result.p for result in results]).clip(_SMALLEST_P)
    effects = np.array([result.effect for result in results])
    axes = {result.axis for result in results}
    if axis := axes.pop() if len(axes) == 1 else "":
        statistic, scores = _weighted_z(p, effects, weights, independent)
        test, joint, effect = "stouffer", 2 * ndtr(-np.abs(statistic)), weights @ effects
        clearest = np.argmax(scores * np.sign(statistic), axis=0)
    else:
        clearest = p.argmin(axis=0)
        effect = weights @ np.abs(effects) * np.where(np.choose(clearest, effects) < 0, -1, 1)
        statistic = -2 * np.log(p).sum(axis=0)
        test, joint = "fisher", chdtrc(2 * len(p), statistic)
        if not independent:
            test, joint = "bonferroni", np.minimum(len(p) * p.min(axis=0), 1)

    def of_clearest(texts: Sequence[Array | str]) -> Array:
        stacked = np.array([np.broadcast_to(text, len(joint)) for text in texts])
        return stacked[clearest, np.arange(len(joint))]

    units = {result.unit for result in results}
    return Result(
        test=test,
        statistic=statistic,
        p=joint,
        effect=effect / weights.sum(),
        axis=axis,
        samples=sum(result.samples for result in results),
        units=int(weights.sum()),
        unit=units.pop() if len(units) == 1 else "units",
        highest=of_clearest([result.highest for result in results]),
        direction=of_clearest([result.direction for result in results]),
        contrasts={
            pair: _contrast([r for r in results if pair in r.contrasts], pair, independent)
            for pair in dict.fromkeys(pair for result in results for pair in result.contrasts)
        },
    )


def _weighted_z(p: Array, signs: Array, units: Array, independent: bool) -> tuple[Array, Array]:
    """The combined z, and that of each data set."""
    scores, weights = -ndtri(p / 2) * np.sign(signs), np.sqrt(units)
    return weights @ scores / (np.sqrt(units.sum()) if independent else weights.sum()), scores


def _contrast(results: Sequence[Result], pair: tuple[str, str], independent: bool) -> Contrast:
    differences, p = np.stack([result.contrasts[pair] for result in results], axis=1)
    units = np.array([result.units for result in results], float)
    z, _ = _weighted_z(p.clip(_SMALLEST_P), differences, units, independent)
    return Contrast(units @ differences / units.sum(), 2 * ndtr(-np.abs(z)))
