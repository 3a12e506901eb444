# SPDX-License-Identifier: MIT
"""Rows, as libofflet lays them out: struct hyp_row, one after another."""

import struct
from collections.abc import Iterator, Mapping
from typing import Any

from ._library import TYPE_DOUBLE, TYPE_STATUS, reading_name

# A value is an int, a float, a status such as "no_echo", or None where a reading is missing.
Row = dict[str, Any]

WORD_SIZE = 8
HEADER_WORDS = 3


def row_size(columns: Mapping[str, int]) -> int:
    return WORD_SIZE * (HEADER_WORDS + len(columns))


def to_python(number: Any, c_type: int, is_missing: int) -> Any:
    if is_missing:
        return None
    return reading_name(number) if c_type == TYPE_STATUS else number


class Block:
    """Rows that were read together. To iterate gives dicts.

    numpy.asarray(block) is a structured array over the block's own memory, which no later read
    changes. Its fields are time_ns, seq, missing and the task's columns. Bit N of `missing` is set
    if column N has no reading; an integer is then 0, and a float NaN. A status is its number.
    """

    def __init__(self, data: bytearray, columns: Mapping[str, int]) -> None:
        self._data = data
        self._columns = columns

    def __len__(self) -> int:
        return len(self._data) // row_size(self._columns)

    def __repr__(self) -> str:
        return f"<offlet.Block of {len(self)} rows>"

    def __iter__(self) -> Iterator[Row]:
        codes = "".join("d" if c_type == TYPE_DOUBLE else "q" for c_type in self._columns.values())
        for time_ns, seq, missing, *numbers in struct.iter_unpack(f"=qQQ{codes}", self._data):
            row: Row = {"time_ns": time_ns, "seq": seq}
            for index, (name, c_type) in enumerate(self._columns.items()):
                row[name] = to_python(numbers[index], c_type, missing >> index & 1)
            yield row

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # No column may be called time_ns or seq, but one may be called missing.
        missing = "missing"
        while missing in self._columns:
            missing += "_"
        fields = [("time_ns", "=i8"), ("seq", "=u8"), (missing, "=u8")]
        for name, c_type in self._columns.items():
            fields.append((name, "=f8" if c_type == TYPE_DOUBLE else "=i8"))
        return {
            "version": 3,
            "shape": (len(self),),
            "typestr": f"|V{row_size(self._columns)}",
            "descr": fields,
            "data": self._data,
        }
