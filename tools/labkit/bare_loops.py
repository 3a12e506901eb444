# SPDX-License-Identifier: MIT
"""Loops that only read the time. Their gaps are pauses that no code of offlet's has a part in."""

import os
import re
import time
from pathlib import Path

from .guest import Guest
from .pinned_guest import thread_of_cpu_1

LEAST_GAP_NS = 2000  # as in tests/bench/gaps.c

# When a pause began and ended, in ns
Gap = tuple[int, int]


def _command(reading: str, seconds: float) -> str:
    return f"taskset 2 chrt -f 99 gaps {reading} {seconds}"


def in_guest(guest: Guest, reading: str, seconds: float) -> list[Gap]:
    """On CPU 1. It reads the "counter" as a held core does, or the "clock" as a thread does."""
    lines = (line.split() for line in guest.output(_command(reading, seconds)).splitlines())
    return [(int(start), int(end)) for start, end in lines]


def on_pc(guest: Guest, seconds: float) -> list[Gap]:
    """With no emulator, on the PC's core that runs CPU 1, which must be idle."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, os.sched_getaffinity(thread_of_cpu_1(guest)))
    gaps = []
    last = time.monotonic_ns()
    end = last + seconds * 1e9
    while last < end:
        now = time.monotonic_ns()
        if now - last >= LEAST_GAP_NS:
            gaps.append((last, now))
        last = now
    os.sched_setaffinity(0, usual)
    return gaps


def sleeps_a_second(guest: Guest) -> int:
    """How often the PC's thread for CPU 1 goes to sleep, while that CPU only reads the counter.

    QEMU takes its one big lock for each such read, and sleeps if another of its threads has it.
    """
    status = Path(f"/proc/{thread_of_cpu_1(guest)}/status")

    def sleeps() -> int:
        return int(re.findall(r"\bvoluntary_ctxt_switches:\s+(\d+)", status.read_text())[0])

    guest.output(f"{_command('counter', 2)} >/dev/null 2>&1 &")
    time.sleep(0.8)
    before = sleeps()
    time.sleep(1)
    count = sleeps() - before
    guest.output("while pgrep -x gaps; do sleep 0.2; done")
    return count


def lateness(gaps: list[Gap], period_ns: int, seconds: float) -> list[int]:
    """Of each cycle, in order of size, for a task that is perfect but for these gaps.

    As in the engine, deadlines are multiples of the period, and a gap's later ones are missed.
    """
    late = []
    missed = 0
    for start, end in gaps:
        deadline = start - start % period_ns + period_ns
        if deadline < end:
            late.append(end - deadline)
            missed += (end - deadline) // period_ns
    return [0] * (int(seconds * 1e9) // period_ns - missed - len(late)) + sorted(late)
