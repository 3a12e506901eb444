# SPDX-License-Identifier: MIT
"""Instruction counts of a core that is shared. They need a guest under --icount, which keeps time."""

import json
from dataclasses import dataclass
from statistics import mode

from .counts import BINS, LAB, NOTHING, Counter, Counts, Span, task_command
from .paths import SOURCE

# tests/hyplets/sharing.c's compute() passes a mark after so many instructions.
BETWEEN_MARKS = 1000

FAST_PIN = "rate: 20kHz, offlet: {type: timer, toggle: GPIO17}"
FAST_CALL = f"rate: 20kHz, budget: 2us, {NOTHING}"


def computing(period: str, work_us: int) -> str:
    """Under --icount, what Linux does counts against a call's time. Hence the grace."""
    hyplet = f"{{file: {LAB}/sharing.so, function: compute, params: {{thousands: {work_us}}}}}"
    return (
        f"period: {period}, budget: {work_us + work_us // 50 + 2}us, grace: 100ms, hyplet: {hyplet}"
    )


def circuit(**members: str) -> str:
    return "tasks:\n" + "".join(f"  {name}: {{{keys}}}\n" for name, keys in members.items())


def count(counter: Counter, text: str, duration: str = "50ms") -> Counts:
    """Linux shares the clock and pauses some cycles, so go by the commonest count."""
    return counter.during(task_command(text, f"--for {duration}") + " >/tmp/report.json")


@dataclass
class PinTiming:
    count: int  # from the deadline to the pin
    share: float  # of all cycles that have just that count. Linux pauses the others.


def pin_timing(counter: Counter, **neighbours: str) -> PinTiming:
    samples = count(counter, circuit(fast=FAST_PIN, **neighbours)).samples(Span.LOOK_TO_PIN)
    fast = json.loads(counter.guest.output("cat /tmp/report.json"))["tasks"][0]
    return PinTiming(mode(samples), samples.count(mode(samples)) / fast["cycles"])


def interruption(counter: Counter) -> int:
    """What a faster task's cycle takes from a running hyplet, beyond what it takes of an idle core."""
    idle = count(counter, circuit(fast=FAST_CALL, slow=computing("1ms", 0)))
    busy = count(counter, circuit(fast=FAST_CALL, slow=computing("1ms", 600)))
    broken = [n for n in busy.samples(Span.WORK_BETWEEN_MARKS) if n > BETWEEN_MARKS]
    return mode(broken) - BETWEEN_MARKS - idle.commonest(Span.WHOLE_CYCLE)


def wires(counter: Counter) -> dict[str, int]:
    """A member is wired to itself, so that each of its calls pays for both ends of a wire."""

    def cycle(params: str) -> int:
        member = f"rate: 20kHz, hyplet: {{file: {LAB}/sockets.so, params: {{{params}}}}}"
        return count(counter, circuit(own=member), "20ms").commonest(Span.WHOLE_CYCLE)

    bare = cycle("")
    return {
        "plain": cycle("plain: own.real") - bare,
        "converted": cycle("plain: own.whole") - bare,
        "clamped": cycle("ranged: own.real") - bare,
        "converted and clamped": cycle("ranged: own.whole") - bare,
    }


def free_beside_rover(counter: Counter) -> float:
    """The share of the core's instructions that goes to one more member, slower than all others."""
    rover = (SOURCE / "examples/rover.yaml").read_text()
    text = rover.replace("\ntasks:\n", f"\ntasks:\n  spare: {{{computing('100ms', 10_000)}}}\n")
    # The last bin has the waits between its calls.
    lengths = [n for n in count(counter, text, "300ms").samples(Span.MARK_TO_MARK) if n < BINS - 1]
    return len(lengths) * BETWEEN_MARKS / sum(lengths)


@dataclass
class Figures:
    alone: PinTiming
    shared: PinTiming  # beside 600 us of work at 1 kHz
    interruption: int
    wires: dict[str, int]
    free: float  # beside the rover


def measure(counter: Counter) -> Figures:
    """The benchmark shows these, and CI holds them to their targets."""
    return Figures(
        alone=pin_timing(counter),
        shared=pin_timing(counter, slow=computing("1ms", 600)),
        interruption=interruption(counter),
        wires=wires(counter),
        free=free_beside_rover(counter),
    )
