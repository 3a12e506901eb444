# SPDX-License-Identifier: MIT
"""The benchmark's rows for a partition, beside a held hart's."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, mode

from . import chore_counts, ecall_counts, waypoints
from .bench_rows import Row, at_most, untargeted
from .chore_counts import Chores, Lateness
from .counts import LAB, TIMER, Counter, Span, counting_in
from .guest import Options, boot
from .steps import say

# The plugin's two CPUs are Linux's last hart, which is held, and the partition's.
HELD, PARTITION = 0, 1

PAPER = "VOSySmonitoRV's paper has {} us for its own monitor, on a real FU540"


@dataclass
class DeadlinePath:
    """From the last read of the clock that was too early, in the cycles that waited"""

    least: int
    most: int
    with_firmware: int  # which answers that read and the next; the commonest count


def _beside_partition(directory: str, qemu: tuple[str, ...] = ()) -> Options:
    task = TIMER.removeprefix("cpu: 1\n").replace(LAB, chore_counts.staged_lab())
    file = chore_counts.declare(Path(directory), task)
    return Options("rv-partition", partition_file=file, qemu=qemu)


def _deadline_paths(counter: Counter) -> tuple[DeadlinePath, DeadlinePath]:
    counter.guest.output("offletctl core hold 1")
    counts = counter.while_running(TIMER)

    def path(cpu: int) -> DeadlinePath:
        own = counts.samples(Span.LOOK_TO_USER_BUT_FIRMWARE, cpu)
        return DeadlinePath(own[0], own[-1], mode(counts.samples(Span.LOOK_TO_USER, cpu)))

    return path(PARTITION), path(HELD)


def deadline_paths() -> tuple[DeadlinePath, DeadlinePath]:
    """The partition's and a held hart's, with the same task, in one guest and at one time"""
    with (
        tempfile.TemporaryDirectory() as directory,
        counting_in(_beside_partition(directory), chore_counts.HART - 1) as counter,
    ):
        return _deadline_paths(counter)


def _spread(name: str, counts: list[int], note: str) -> Row:
    words = f"least {min(counts)}, most {max(counts)}; {note}"
    return untargeted(f"{name}, mean instructions", round(mean(counts), 1), words)


def _rows_beside_linux() -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as directory,
        waypoints.log(icount=False) as log,
        counting_in(_beside_partition(directory, log.qemu), chore_counts.HART - 1) as counter,
    ):
        null = ecall_counts.null_calls(counter.guest, log)
        standard = ecall_counts.standard_round_trips(counter.guest, log)
        own, held = _deadline_paths(counter)
    name = "Partition: deadline to the hyplet"
    return [
        _spread("ECALL: to the null handler", null.to_handler, PAPER.format(0.46)),
        _spread("ECALL: there and back", null.round_trip, PAPER.format(0.66)),
        _spread("ECALL: saving the context", null.saving, PAPER.format(0.071)),
        _spread("ECALL: restoring it", null.restoring, PAPER.format(0.048)),
        _spread("ECALL: a standard one, there and back", standard, "with offlet's file"),
        at_most(f"{name}, instructions (peer: a held hart)", own.most, held.most, held.most),
        at_most(f"{name}, most less least", own.most - own.least, held.most - held.least, 0),
        at_most(
            f"{name}, with firmware's two reads of the clock",
            own.with_firmware,
            held.with_firmware,
            held.with_firmware,
        ),
    ]


def _chore_rows(case: str, jobs: int, own: Chores, standard_ecall: int) -> list[Row]:
    name = f"Partition: with {case}, the most instructions in"
    for_engine = chore_counts.allowed_for_engine(jobs)
    for_port = chore_counts.allowed_for_port(jobs, standard_ecall)
    steps = f"orders take {own.orders} at most, and news {own.news}"
    usual = f"as a rule {own.usual_engine}"
    return [
        at_most(f"{name} a round of chores", own.whole, None, for_engine + for_port),
        at_most(f"{name} the engine's part of one", own.engine, None, for_engine, usual),
        *(
            at_most(
                f"{name} port_alive(), for {kind}",
                count,
                None,
                for_port,
                steps if "news" in kind else "",
            )
            for kind, count in own.port.items()
        ),
    ]


def _lateness_row(own: Lateness, held: Lateness) -> Row:
    return at_most(
        "Partition: worst lateness at 20 kHz through all its chores, ns (peer: a held hart)",
        own.worst_ns,
        held.worst_ns,
        held.worst_ns,
        f"of {own.cycles} and {held.cycles} cycles; "
        f"{own.left_out} and {held.left_out} that follow another hart's turn are left out",
    )


def _rows_under_icount() -> list[Row]:
    lab = chore_counts.staged_lab()
    life = chore_counts.life_beside_stand_in(chore_counts.fast_task(lab))
    alone = chore_counts.since_engine_began(life)
    crowded = chore_counts.life_beside_stand_in(chore_counts.largest_circuit(lab))
    with (
        waypoints.log(icount=True) as log,
        boot(Options("rv-sifive", icount=True, qemu=log.qemu)) as guest,
    ):
        standard = ecall_counts.standard_round_trips(guest, log)
        held = chore_counts.life_of_held_hart(guest, log)
    members = chore_counts.MOST_MEMBERS
    return [
        _spread("ECALL: a standard one, there and back", standard, "on Debian's own binary"),
        _lateness_row(chore_counts.lateness(alone), chore_counts.lateness(held)),
        at_most(
            "Partition: from a 20 kHz hyplet's entry to the end of the chores, instructions",
            chore_counts.latest_end_of_chores(alone),
            None,
            chore_counts.PERIOD_NS,
        ),
        *_chore_rows("a lone task", 1, chore_counts.chores(alone), min(standard)),
        *_chore_rows(
            f"a circuit of {members}", members + 1, chore_counts.chores(crowded), min(standard)
        ),
        untargeted(
            "Partition: from the payload's entry to its first edge, instructions",
            chore_counts.to_first_edge(life, chore_counts.ENTRY),
            f"{chore_counts.to_first_edge(life, chore_counts.SET_UP)} once firmware takes calls",
        ),
    ]


def rows() -> list[Row]:
    say("counting instructions, on rv-partition and rv-sifive; all figures are emulated")
    return _rows_beside_linux() + _rows_under_icount()
