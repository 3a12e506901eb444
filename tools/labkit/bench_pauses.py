# SPDX-License-Identifier: MIT
"""Whose are the late cycles of a 20 kHz timer in an idle guest: offlet's, or the emulator's?

Two things tell. Loops with no code of offlet's show how late a perfect task would be. And the
flight recorder shows whether late cycles come after a suspect more often than other cycles do.
"""

import csv
import json
import math
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from . import bare_loops
from .bare_loops import Gap
from .bench_rows import Row, at_most, undecided
from .counts import ISOLATED, task_command
from .guest import Guest, Options
from .pinned_guest import pinned
from .steps import say

PERIOD_NS = 50_000
SECONDS = 0.5  # as in bench_lateness.py
ROUNDS = 5
TRACES = 16

# The hump in the plot of lateness. Beyond it, the PC has given the core to another program.
LATE_NS = range(10_000, 200_000)

RECORDER_CHUNK_CYCLES = 128
MONITOR_TICK_NS = 10_000_000
LINUX_TICK_NS = 4_000_000
CLOCK_MONOTONIC_COARSE = 6  # its resolution is the tick
# An emulated CPU takes about this long over a timer's interrupt, and the PC far less.
EMULATED_TICK_LASTS_NS = 400_000
PC_TICK_LASTS_NS = 100_000

HELD, THREAD = "held core", "thread"
BARE, BARE_CLOCK, ON_PC = "bare loop", "bare loop on the clock", "loop on the PC"


@dataclass(frozen=True)
class Tail:
    """Of one run"""

    p99_ns: int
    late_per_1000: float
    missed_per_1000: float


@dataclass(frozen=True)
class Cycle:
    number: int
    deadline_ns: int
    lateness_ns: int


@dataclass(frozen=True)
class Tick:
    period_ns: int
    at_ns: int  # any one of its times
    lasts_ns: int

    def covers(self, time_ns: int) -> bool:
        return (time_ns - self.at_ns) % self.period_ns < self.lasts_ns

    def precedes(self, cycle: Cycle) -> bool:
        return self.covers(cycle.deadline_ns)


def _run_timer(guest: Guest, runtime: str, seconds: float) -> Any:
    text = f"cpu: 1\nruntime: {runtime}\nperiod: {PERIOD_NS}ns\nofflet: timer"
    return json.loads(guest.output(task_command(text, f"--for {seconds}s")))


def _tail(p99_ns: int, late: int, cycles: int) -> Tail:
    deadlines = SECONDS * 1e9 / PERIOD_NS
    return Tail(p99_ns, 1000 * late / cycles, 1000 * (1 - cycles / deadlines))


def _tail_of_timer(guest: Guest, runtime: str) -> Tail:
    lateness = _run_timer(guest, runtime, SECONDS)["lateness_ns"]
    late = sum(bar["count"] for bar in lateness["histogram"] if bar["from_ns"] in LATE_NS)
    return _tail(lateness["p99"], late, lateness["samples"])


def _tail_of_gaps(gaps: list[Gap]) -> Tail:
    cycles = bare_loops.lateness(gaps, PERIOD_NS, SECONDS)
    late = sum(lateness in LATE_NS for lateness in cycles)
    return _tail(cycles[len(cycles) * 99 // 100], late, len(cycles))


def _monitor_tick(guest: Guest) -> Tick:
    timer = guest.output("grep -A1 monitor_tick /proc/timer_list")
    at_ns = int(re.findall(r"expires at (\d+)", timer)[0])
    return Tick(MONITOR_TICK_NS, at_ns, EMULATED_TICK_LASTS_NS)


def _compare(guest: Guest) -> tuple[dict[str, list[Tail]], list[Gap]]:
    """Each contender runs in turn, since the PC's mood changes. Also returns the bare loop's gaps."""
    tails = defaultdict(list)
    bare_gaps = []
    for _ in range(ROUNDS):
        tails[HELD].append(_tail_of_timer(guest, "offline"))
        tails[THREAD].append(_tail_of_timer(guest, "thread"))
        gaps = {
            BARE: bare_loops.in_guest(guest, "counter", SECONDS),
            BARE_CLOCK: bare_loops.in_guest(guest, "clock", SECONDS),
            ON_PC: bare_loops.on_pc(guest, SECONDS),
        }
        for name, found in gaps.items():
            tails[name].append(_tail_of_gaps(found))
        bare_gaps += gaps[BARE]
    return tails, bare_gaps


def _comparison_rows(tails: dict[str, list[Tail]]) -> Iterator[Row]:
    figures: dict[str, Callable[[Tail], float]] = {
        "p99 lateness at 20 kHz, idle, us": lambda tail: tail.p99_ns / 1000,
        "Cycles in 1,000 that are 10 to 200 us late": lambda tail: tail.late_per_1000,
        # Over about 30, the PC was busy, and the other figures say little.
        "Deadlines in 1,000 that are missed": lambda tail: tail.missed_per_1000,
    }
    for title, figure in figures.items():
        runs = {name: [figure(tail) for tail in found] for name, found in tails.items()}
        medians = {name: round(statistics.median(found), 1) for name, found in runs.items()}
        notes = [
            f"{name} {medians[name]} ({min(found):.1f}-{max(found):.1f})"
            for name, found in runs.items()
        ]
        name = f"{title} (peer: a bare loop)"
        yield undecided(
            at_most(name, medians[HELD], medians[BARE], medians[BARE], "; ".join(notes))
        )


def _pc_tick(bare_gaps: list[Gap], linux_tick: Tick) -> Tick:
    """The guest can't see the PC's clock. So take the phase at which most other gaps begin."""
    period_ns = round(time.clock_getres(CLOCK_MONOTONIC_COARSE) * 1e9)
    starts = [start for start, _ in bare_gaps if not linux_tick.covers(start)]
    step = PC_TICK_LASTS_NS // 4
    busiest = statistics.mode(start % period_ns // step for start in starts)
    return Tick(period_ns, (busiest - 1) * step, PC_TICK_LASTS_NS)


def _record(guest: Guest) -> tuple[list[Cycle], Counter[str]]:
    """The cycles that the recorder kept of several runs, and the causes of each run's ten worst."""
    cycles = []
    causes: Counter[str] = Counter()
    for _ in range(TRACES):
        report = _run_timer(guest, "offline", 0.1)
        causes.update(cycle["cause"] for cycle in report["worst"] if cycle["cause"])
        for row in csv.DictReader(guest.output("offletctl trace bench --format csv").splitlines()):
            lateness = int(row["lateness_ns"])
            # The worst is in the trace for being late, and not by chance.
            if row["worst"] == "0":
                cycles.append(Cycle(int(row["seq"]), int(row["time_ns"]) - lateness, lateness))
    return cycles, causes


def _suspect_row(name: str, cycles: list[Cycle], follows: Callable[[Cycle], bool]) -> Row:
    """The target allows three standard deviations of luck, so a miss means that it is a cause."""
    late = [cycle for cycle in cycles if cycle.lateness_ns in LATE_NS]
    found, chance = sum(map(follows, late)), statistics.fmean(map(follows, cycles))
    count = max(len(late), 1)
    luck = 3 * math.sqrt(chance * (1 - chance) / count)
    return at_most(
        f"Late cycles that follow {name}, % (peer: by chance)",
        round(100 * found / count, 1),
        round(100 * chance, 1),
        100 * (chance + luck),
        f"{found} of {len(late)}, among {len(cycles):,} cycles",
    )


def _suspect_rows(guest: Guest, bare_gaps: list[Gap]) -> Iterator[Row]:
    # While the core stays held, the monitor's tick keeps its phase.
    guest.output("offletctl core hold 1")
    monitor = _monitor_tick(guest)
    cycles, causes = _record(guest)
    guest.output("offletctl core release 1")

    linux = Tick(LINUX_TICK_NS, 0, EMULATED_TICK_LASTS_NS)
    pc = _pc_tick(bare_gaps, linux)
    yield at_most(
        "Worst cycles that the engine blames on its chores, a nap or an overrun",
        causes.total() - causes["stall"],
        None,
        causes.total() / 20,  # a pause that falls inside one of those is blamed on it
        ", ".join(f"{cause} {count}" for cause, count in causes.most_common()),
    )
    yield _suspect_row(
        "a recorder's new chunk", cycles, lambda c: c.number % RECORDER_CHUNK_CYCLES == 1
    )
    # A held core takes no interrupt, so these reach it only through the emulator.
    for name, tick in {
        "the monitor's tick on CPU 0": monitor,
        "Linux's tick on CPU 0": linux,
        "the PC's tick": pc,
    }.items():
        yield undecided(_suspect_row(name, cycles, tick.precedes))


def rows() -> list[Row]:
    say("looking for the causes of late cycles")
    with pinned(Options(kernel="rt", append=ISOLATED)) as guest:
        tails, bare_gaps = _compare(guest)
        say(f"QEMU puts a spinning CPU to sleep {bare_loops.sleeps_a_second(guest)} times a second")
        return [*_comparison_rows(tails), *_suspect_rows(guest, bare_gaps)]
