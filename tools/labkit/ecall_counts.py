# SPDX-License-Identifier: MIT
"""The benchmark of VOSySmonitoRV (section III of its paper): 500 ECALLs from a Linux driver."""

from dataclasses import dataclass

from . import opensbi, waypoints
from .guest import Guest
from .steps import LabError
from .waypoints import MARK, Event, Log, returned

CALLS = 500  # as in tests/rig/offlet_ecalls.c
FIRMWARE_START = 0x80000000
TRAP_HANDLER, NULL_HANDLER = "sbi_trap_handler", "handle_call"


@dataclass
class NullCalls:
    """Each has a count for each call. The ecall is in the first three, and the mret in two."""

    saving: list[int]
    to_handler: list[int]
    round_trip: list[int]
    restoring: list[int]


def hart_of(guest: Guest, cpu: int) -> int:
    """Linux's CPU 0 is whichever hart firmware has booted on."""
    reg = guest.output(f"od -An -tu4 --endian=big /sys/devices/system/cpu/cpu{cpu}/of_node/reg")
    return int(reg)


def firmware_addresses(*functions: str) -> dict[str, int]:
    elf = opensbi.with_restarts().with_suffix(".elf")
    return waypoints.addresses(elf, *functions, base=FIRMWARE_START)


def _calls(guest: Guest, log: Log, kind: str, functions: dict[str, int]) -> list[list[Event]]:
    guest.output("modprobe offlet_ecalls")
    log.start(hart_of(guest, 0), functions)
    guest.output(f"taskset 1 sh -c 'echo {kind} >/sys/module/offlet_ecalls/parameters/call'")
    calls = list(waypoints.spans(log.stop(), MARK, MARK))
    if len(calls) != CALLS:
        raise LabError(f"the plugin saw {len(calls)} of the driver's {CALLS} calls")
    return calls


def _since_ecall(call: list[Event], event: Event) -> int:
    """The first mark is itself an instruction, and the ecall is the next."""
    return event.own - call[0].own - 1


def standard_round_trips(guest: Guest, log: Log) -> list[int]:
    """Of the SBI's call for its own version, which any firmware has"""
    return [_since_ecall(call, call[-1]) for call in _calls(guest, log, "standard", {})]


def null_calls(guest: Guest, log: Log) -> NullCalls:
    """The guest must have offlet's firmware."""
    found = NullCalls([], [], [], [])
    for call in _calls(guest, log, "null", firmware_addresses(TRAP_HANDLER, NULL_HANDLER)):
        # Linux can't mask firmware's own interrupts, and each is another trap between the marks.
        traps = waypoints.spans(call, TRAP_HANDLER, returned(TRAP_HANDLER))
        entry, handler, *_, way_out = next(trap for trap in traps if trap[1].place == NULL_HANDLER)
        found.saving.append(_since_ecall(call, entry))
        found.to_handler.append(_since_ecall(call, handler))
        found.round_trip.append(_since_ecall(call, call[-1]))
        found.restoring.append(call[-1].own - way_out.own)
    return found
