# SPDX-License-Identifier: MIT
"""What a core touches, from the QEMU plugin in tests/bench/touch.c."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from . import build
from .guest import Guest
from .machines import MACHINES

SETTINGS = Path("/var/tmp/offlet-touch-settings")
REPORT = Path("/var/tmp/offlet-touch-report")
GPIO_BYTES = 4096

# Commands for the guest. Each makes QEMU translate all code again, which takes about a second.
ON, OFF = "touch-switch on", "touch-switch off"

Origin = Literal["spin", "sleep"]
Goal = Literal["pin", "user"]
Unit = Literal["line", "page"]


class Cycle(NamedTuple):
    """Accesses to the GPIO chip, from one entry to user code to the next"""

    reads: int
    writes: int


class Cold(NamedTuple):
    unit: Unit
    address: int
    pc: int
    is_code: bool


@dataclass
class ColdPath:
    origin: Origin
    goal: Goal
    was_paused: bool  # under --icount, Linux had a turn in the 10 us before it
    follows_nap: bool
    cold: list[Cold]

    def count(self, unit: Unit) -> int:
        return sum(find.unit == unit for find in self.cold)


class Use(NamedTuple):
    address: int  # virtual
    pc: int
    times: int
    is_store: bool


@dataclass
class SharedLine:
    cycles: int  # in which the watched core wrote it
    own: list[Use]  # those writes
    others: list[Use]


@dataclass
class Touches:
    cycles: list[Cycle] = field(default_factory=list)
    paths: list[ColdPath] = field(default_factory=list)
    shared: list[SharedLine] = field(default_factory=list)

    def between(self, origin: Origin, goal: Goal) -> list[ColdPath]:
        return [path for path in self.paths if (path.origin, path.goal) == (origin, goal)]


def plugin(takes_turns: bool) -> tuple[str, str]:
    """QEMU's arguments. The vCPUs take turns under --icount, and with `thread=single`."""
    build.for_pc()
    files = f"settings={SETTINGS},report={REPORT}"
    return "-plugin", f"{build.NATIVE}/tests/touch.so,{files},icount={takes_turns:d}"


def _read_report() -> list[Touches]:
    parts = [Touches()]
    for line in REPORT.read_text().splitlines():
        record, touches = json.loads(line), parts[-1]
        match record.pop("record"):
            case "next":
                parts.append(Touches())
            case "cycle":
                touches.cycles.append(Cycle(**record))
            case "path":
                cold = [Cold(*find) for find in record.pop("cold")]
                touches.paths.append(ColdPath(**record, cold=cold))
            case "shared":
                own, others = ([Use(*use) for use in record[side]] for side in ("own", "others"))
                touches.shared.append(SharedLine(record["cycles"], own, others))
    return parts


def _run(guest: Guest, script: str, cpu: int, sharing: bool) -> list[Touches]:
    gpio = MACHINES[guest.options.machine].gpio_page
    SETTINGS.write_text(f"{cpu} {gpio} {gpio + GPIO_BYTES} {sharing:d}\n")
    REPORT.unlink(missing_ok=True)
    guest.output(f"set -e; trap '{OFF}' EXIT\n{script}")
    return _read_report()


def watch(guest: Guest, script: str, cpu: int, sharing: bool = False) -> Touches:
    """The script must run ON, and may run OFF. With `sharing`, there are no paths or accesses."""
    return _run(guest, script, cpu, sharing)[0]


def watch_each(guest: Guest, commands: Iterable[str], cpu: int) -> list[Touches]:
    """Each command from its start to its end, with the plugin switched on only once"""
    script = "\ntouch-switch next\n".join(commands)
    return _run(guest, f"{ON}\n{script}", cpu, sharing=False)
