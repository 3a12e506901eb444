# SPDX-License-Identifier: MIT
"""Turns what a program feeds into the words that libofflet takes."""

import math
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ._errors import BadValueError
from ._library import TYPE_DOUBLE
from ._numbers import to_double, to_long


def _field_names(row: Any) -> Any:
    """Those of an element of a structured NumPy array, and otherwise None"""
    return getattr(row.dtype, "names", None) if hasattr(row, "dtype") else None


def _in_order(row: Any, columns: Mapping[str, int]) -> Sequence[Any]:
    """A row's values, one for each column."""
    names = row if isinstance(row, Mapping) else _field_names(row)
    if names is not None:
        for name in columns:
            if name not in names:
                raise BadValueError(f"it lacks the column '{name}'; give {', '.join(columns)}")
        return [row[name] for name in columns]

    is_sequence = isinstance(row, Sequence) and not isinstance(row, str | bytes | bytearray)
    values = row if is_sequence or getattr(row, "ndim", 0) > 0 else [row]
    if len(values) != len(columns):
        raise BadValueError(
            f"its length is {len(values)}; give one number each for {', '.join(columns)}"
        )
    return values


def _each_row(rows: Iterable[Any], columns: Mapping[str, int]) -> Iterator[bytes]:
    are_doubles = [c_type == TYPE_DOUBLE for c_type in columns.values()]
    layout = struct.Struct("=" + "".join("d" if is_double else "q" for is_double in are_doubles))
    converters = [to_double if is_double else to_long for is_double in are_doubles]
    for index, row in enumerate(rows):
        try:
            cells = zip(converters, columns, _in_order(row, columns), strict=True)
            words = layout.pack(*(convert(name, value) for convert, name, value in cells))
        except BadValueError as error:
            raise BadValueError(f"the feed's row {index}: {error}") from None
        yield words


def _as_it_is(array: Any, columns: Mapping[str, int]) -> bytes | None:
    """An array's memory, if that has just the words wanted. Else its rows must be converted."""
    # A masked array's memory has stale numbers in the gaps.
    if hasattr(array, "mask"):
        return None
    try:
        view = memoryview(array)
    except (TypeError, ValueError):
        return None
    shape = view.shape or ()
    if not shape or (shape[1:] or (1,)) != (len(columns),) or view.itemsize != 8:
        return None
    are_doubles = [c_type == TYPE_DOUBLE for c_type in columns.values()]
    if view.format in ("l", "q") and not any(are_doubles):
        return view.tobytes()
    if view.format == "d" and all(are_doubles):
        words = view.tobytes()
        if all(map(math.isfinite, memoryview(words).cast("d"))):
            return words
    return None


def batches(rows: Iterable[Any], columns: Mapping[str, int]) -> Iterable[bytes]:
    """Runs of whole rows, in the order in which to queue them.

    A list or an array is one batch, so a mistake anywhere in it is found before anything moves.
    An iterator may take its time over the next row, so none of its rows is kept waiting for that.
    """
    if isinstance(rows, str | bytes | bytearray | Mapping):
        raise BadValueError(f"can't feed a {type(rows).__name__}; give a list or an array of rows")
    words = _as_it_is(rows, columns)
    if words is not None:
        return [words]
    # NumPy's arrays have the first, and the standard library's the second.
    if isinstance(rows, list | tuple) or hasattr(rows, "ndim") or hasattr(rows, "typecode"):
        return [b"".join(_each_row(rows, columns))]
    return _each_row(rows, columns)
