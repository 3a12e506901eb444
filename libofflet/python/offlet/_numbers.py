# SPDX-License-Identifier: MIT
"""A Python number reaches a task exactly, or not at all. ctypes alone would wrap it or round it."""

import math
import numbers
import operator
import reprlib
from typing import Any

from ._errors import BadValueError

LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1


def _refusal(what: str, value: object, rest: str) -> BadValueError:
    # Python refuses to print an integer of thousands of digits.
    is_huge = isinstance(value, int) and value.bit_length() > 128
    return BadValueError(
        f"{what}: {'so large a number' if is_huge else reprlib.repr(value)} {rest}"
    )


def _finite(what: str, value: Any) -> Any:
    """The value as a number that compares exactly with an int and with a float."""
    if type(value) is int:
        return value
    # NumPy's truth values count as no kind of number, and its durations as integers.
    numpy_kind = getattr(getattr(value, "dtype", None), "kind", None)
    if numpy_kind == "b" and value.shape == ():
        return int(value)
    if numpy_kind == "m" or not isinstance(value, numbers.Number) or _is_complex(value):
        raise _refusal(what, value, "is not a real number; give an int or a float")
    if isinstance(value, numbers.Integral):
        return operator.index(value)
    if not _is_finite(value):
        raise _refusal(what, value, "is not finite, or is too large; give a finite number")
    return value


def _is_complex(value: object) -> bool:
    return isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real)


def _is_finite(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except (OverflowError, ValueError):
        return False


def to_long(name: str, value: object) -> int:
    what = f"'{name}' is a long"
    number = _finite(what, value)
    whole = int(number)
    if whole != number:
        raise _refusal(what, value, "has a fraction; round it first")
    if not LONG_MIN <= whole <= LONG_MAX:
        raise _refusal(what, value, "doesn't fit in 64 bits; give one from -2**63 to 2**63 - 1")
    return whole


def to_double(name: str, value: object) -> float:
    what = f"'{name}' is a double"
    number = _finite(what, value)
    if not _is_finite(number):
        raise _refusal(what, value, "doesn't fit; give a smaller one")
    if float(number) != number:
        raise _refusal(what, value, "would be rounded; if that will do, give float() of it")
    return float(number)
