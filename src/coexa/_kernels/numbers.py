"""The plain decimal numbers of a text, as exactly the floats that Python would make of them."""

import numpy as np

from coexa._arrays import Array
from coexa._kernels.jit import helper, kernel

_TAB, _NEWLINE, _PLUS, _MINUS, _ZERO, _NINE, _E = b"\t\n+-09e"
_MAX_POWER = 22
_EXACT_POWERS = np.array([float(10**power) for power in range(_MAX_POWER + 1)])
_SPLIT = 2.0**27 + 1
_MAX_EXACT_INTEGER = 2**53
_MAX_BEFORE_OVERFLOW = 9 * 10**17


@kernel
def parse_numbers(
    text: Array, slots: Array, mark: int, values: Array, widths: Array, unusual: Array
) -> np.int64:
    """Fill `values` and each row's number of cells, and return how many cells are unusual.

    text: uint8, tab-separated lines that each end in a line break. slots: int64, each column's
    place in a row of values, or -1; its last is -1 and serves all later columns. values: flat
    float64, full of NaN, which stays where a cell is empty, absent or unusual. unusual: flat int64;
    it gets each such cell's index in `values`, its start and its stop.
    """
    at = found = np.int64(0)
    per_row = len(values) // len(widths)
    for row in range(len(widths)):
        column = np.int64(0)
        while column == 0 or text[at - 1] != _NEWLINE:
            start = at
            slot = slots[column if column < len(slots) else -1]
            mantissa = digits = decimals = exponent = np.int64(0)
            point = np.int64(-1)
            at += text[at] == _MINUS
            while slot >= 0:
                code = np.int64(text[np.uint64(at)])
                if _ZERO <= code <= _NINE and mantissa < _MAX_BEFORE_OVERFLOW:
                    mantissa = 10 * mantissa + code - _ZERO
                    digits += 1
                elif code == mark and point < 0:
                    point = digits
                else:
                    break
                at += 1
            if point >= 0:
                decimals = digits - point
            if text[at] | 32 == _E and at + 4 < len(text):  # as in 1e-05; others are unusual
                tens = np.int64(text[at + 2]) - _ZERO
                ones = np.int64(text[at + 3]) - _ZERO
                sign = _PLUS + 1 - np.int64(text[at + 1])  # 1 for "+" and -1 for "-"
                if (sign * sign == 1) & (tens >= 0) & (tens <= 9) & (ones >= 0) & (ones <= 9):
                    exponent = sign * (10 * tens + ones)
                    at += 4
            value = _scaled(mantissa, exponent - decimals) if digits else np.nan
            while text[np.uint64(at)] != _TAB and text[np.uint64(at)] != _NEWLINE:
                value = np.nan
                at += 1
            cell = row * per_row + slot
            if value == value:
                values[cell] = -value if text[start] == _MINUS else value
            elif slot >= 0 and at > start:
                unusual[3 * found] = cell
                unusual[3 * found + 1] = start
                unusual[3 * found + 2] = at
                found += 1
            column += 1
            at += 1
        widths[row] = column
    return found


@helper
def _scaled(mantissa: np.int64, power: np.int64) -> float:
    """The float nearest to mantissa × 10^power; NaN where that is not sure."""
    if not -_MAX_POWER <= power <= _MAX_POWER:
        return np.nan
    if power > 0:
        return mantissa * _EXACT_POWERS[power] if mantissa <= _MAX_EXACT_INTEGER else np.nan
    scale = _EXACT_POWERS[-power]
    if mantissa <= _MAX_EXACT_INTEGER:  # one operation on exact operands rounds rightly
        return mantissa / scale
    # Otherwise Dekker's exact product gives what the rounded quotient lacks.
    rounded = float(mantissa)
    quotient = rounded / scale
    a = quotient * _SPLIT - (quotient * _SPLIT - quotient)  # the upper 26 bits
    b = scale * _SPLIT - (scale * _SPLIT - scale)
    product = quotient * scale
    error = (a * b - product) + a * (scale - b) + (quotient - a) * b + (quotient - a) * (scale - b)
    rest = ((rounded - product) - error + (mantissa - int(rounded))) / scale
    value = quotient + rest * (1 + 1e-9)
    return value if value == quotient + rest * (1 - 1e-9) else np.nan
