# SPDX-License-Identifier: MIT
"""One hart's instruction count at chosen places, from the plugin in tests/bench/waypoints.c."""

import mmap
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from . import build
from .paths import BUILD
from .steps import LabError, step
from .targets import RISCV64

FUNCTIONS, EVENTS = 16, 1 << 20
HEADER = struct.Struct(f"<Q{FUNCTIONS}QQ")
EVENT = struct.Struct("<4Q")
FILE = BUILD / "waypoints"

# The places that every log has. A function's are its name, and returned(name).
MARK, USER = "a mark", "user mode"


class Event(NamedTuple):
    place: str
    own: int  # how many instructions the hart had run before the one at this place
    others: int  # and all other harts, under --icount
    argument: int  # a0


def returned(function: str) -> str:
    return f"after {function}"


def addresses(elf: Path, *functions: str, base: int = 0) -> dict[str, int]:
    listing = step("reading symbols", [RISCV64.tool("nm"), "--defined-only", elf]).splitlines()
    found = {}
    for function in functions:
        places = [line.split()[0] for line in listing if line.split()[-1] == function]
        if len(places) != 1:
            raise LabError(f"{elf} has {len(places)} functions named {function}, and not one")
        found[function] = base + int(places[0], 16)
    return found


class Log:
    def __init__(self, memory: mmap.mmap, icount: bool) -> None:
        self.qemu = ("-plugin", f"{build.NATIVE}/tests/waypoints.so,log={FILE},icount={icount:d}")
        self._memory = memory
        self._places: list[str] = []

    def start(self, hart: int, functions: Mapping[str, int]) -> None:
        self._places = [MARK, USER]
        for name in functions:
            self._places += [name, returned(name)]
        unused = [0] * (FUNCTIONS - len(functions))
        HEADER.pack_into(self._memory, 0, hart, *functions.values(), *unused, 0)

    def stop(self) -> list[Event]:
        self._memory[:8] = bytes(8)
        count = HEADER.unpack_from(self._memory)[-1]
        if count > EVENTS:
            raise LabError(f"the plugin's log has room for {EVENTS} events, and there were {count}")
        events = EVENT.iter_unpack(self._memory[HEADER.size : HEADER.size + count * EVENT.size])
        return [Event(self._places[place], *counts) for place, *counts in events]


@contextmanager
def log(icount: bool) -> Iterator[Log]:
    """For one guest, whose QEMU must be given the log's `qemu` options."""
    build.pc_program("tests/waypoints.so")
    with open(FILE, "w+b") as file:
        file.truncate(HEADER.size + EVENTS * EVENT.size)
        with mmap.mmap(file.fileno(), 0) as memory:
            yield Log(memory, icount)


def spans(events: list[Event], first: str, last: str) -> Iterator[list[Event]]:
    """Each run of events from one at the place `first` to the next at `last`, with both ends."""
    start = None
    for index, event in enumerate(events):
        if start is not None and event.place == last:
            yield events[start : index + 1]
            start = None
        elif start is None and event.place == first:
            start = index
