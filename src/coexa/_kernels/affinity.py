"""Affinity propagation that touches only the messages that can matter, and is still exact.

Every message is a closed form plus a correction. With c, M(i) and B(k) the damped histories of
the constant 1, of row i's best a + s, and of min(0, r(k,k) + Σ positive r(·,k)):

    r(i,k) = c·s(i,k) − M(i) + a correction that grows only while k is row i's best,
    a(i,k) = B(k) + a correction that grows only while r(i,k) is positive.

Otherwise a correction only decays, by the same factor everywhere, so it is stored divided by
that factor, `scale`, and left alone. Rows are sorted by falling similarity, which confines an
iteration to the head of each; a row that holds too few of its links asks for more.
"""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import kernel

NEVER = -1e100
"""The value of a choice that does not exist. Unlike −∞ it can be subtracted from itself."""

LINK = np.dtype([("s", "f8"), ("a", "f8"), ("r", "f8"), ("column", "u4")])
"""A similarity, and the stored corrections of its two messages."""

ROW = np.dtype(
    [
        ("start", "i8"),  # the row holds links[start:stop]
        ("stop", "i8"),
        ("floor", "f8"),  # no link that it does not hold is more similar than this
        ("depth", "i8"),  # how many links it last asked for
        ("starved", "i8"),  # whether it needs more to finish this iteration
        ("positive", "i8"),  # r is positive nowhere past this many links
        ("chosen", "i8"),  # no link past this many has ever been the best, so r is plain there
        ("best", "f8"),  # M(i)
        ("preference", "f8"),
        ("a", "f8"),  # a(i,i)
        ("r", "f8"),  # r(i,i)
    ]
)


@kernel
def update_rows(
    rows: Array,
    links: Array,
    totals: Array,
    offers: Array,
    best_offer: float,
    damping: float,
    weight: float,
    scale: float,
    retry: bool,
    support: Array,
) -> int:
    """Finish the last iteration's availabilities, then update the responsibilities.

    totals, offers: float64 (items,), r(k,k) + Σ positive r, and B, whose maximum is `best_offer`.
    weight, scale: c and the corrections' factor, as the last iteration left them.
    support: float64 (items,), to which each positive r is added.
    Returns how many rows are starved; with `retry`, only those are updated.
    """
    rate, starved = 1 - damping, 0
    new_weight, new_scale = damping * weight + rate, damping * scale
    for i in range(len(rows)):
        row = rows[i]
        if retry and not row["starved"]:
            continue
        held, history = links[row["start"] : row["stop"]], row["best"]
        for j in range(0 if retry else row["positive"]):
            link = held[j]
            r, total = weight * link["s"] - history + scale * link["r"], totals[link["column"]]
            loss = r - total if total > 0 else r
            link["a"] -= rate / scale * (loss if loss > 0 else 0.0)

        best, second, choice = row["preference"] + row["a"], NEVER, -1
        for j in range(len(held)):
            link = held[j]
            if link["s"] + best_offer <= second:
                break
            value = link["s"] + offers[link["column"]] + scale * link["a"]
            if value > best:
                best, second, choice = value, best, j
            elif value > second:
                second = value
        history = damping * history + rate * best
        row["starved"] = row["floor"] + best_offer > second or new_weight * row["floor"] > history
        if row["starved"]:
            starved += 1
            continue

        row["best"] = history
        rival = second if choice < 0 else best
        row["r"] = damping * row["r"] + rate * (row["preference"] - rival)
        if choice >= 0:
            held[choice]["r"] += rate / new_scale * (best - second)
        if choice >= row["chosen"]:
            row["chosen"] = choice + 1
        reach, positive = row["chosen"], 0
        for j in range(len(held)):
            link = held[j]
            plain = new_weight * link["s"] - history
            if plain <= 0 and j >= reach:
                break
            r = plain + new_scale * link["r"]
            if r > 0:
                support[link["column"]] += r
                positive = j + 1
        row["positive"] = positive
    return starved


@kernel
def update_columns(
    rows: Array, support: Array, damping: float, totals: Array, offers: Array, chosen: Array
) -> tuple[float, bool]:
    """Take in and clear the `support`, float64 (lanes, items), and mark exemplars in `chosen`.

    Returns the best offer, and whether the exemplars changed.
    """
    best_offer, changed = NEVER, False
    for k in range(len(rows)):
        row, received = rows[k], 0.0
        for lane in range(len(support)):
            received += support[lane, k]
            support[lane, k] = 0
        totals[k] = total = row["r"] + received
        row["a"] = damping * row["a"] + (1 - damping) * received
        offers[k] = offer = damping * offers[k] + (1 - damping) * (total if total < 0 else 0.0)
        best_offer = offer if offer > best_offer else best_offer
        exemplar = row["a"] + row["r"] > 0
        changed |= exemplar != chosen[k]
        chosen[k] = exemplar
    return best_offer, changed
