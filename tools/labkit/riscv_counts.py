# SPDX-License-Identifier: MIT
"""Instruction counts of a held RISC-V hart, beside cyclictest's in the same guest."""

from dataclasses import dataclass

from .bench_rows import Row, at_most
from .counts import CYCLICTEST, TIMER, UNTHROTTLE, Span, counting, round_trip
from .guest import Options, boot
from .steps import say

# This process runs on CPU 1 before it is held, and then goes on unmapping pages.
# If Linux still remembered that, it would have firmware interrupt the hart each time.
FORMER_TENANT = "taskset 2 setsid peers storm >/dev/null 2>&1 & sleep 1; taskset -ap 3 $!"


@dataclass
class Figures:
    cyclictest: int
    hyplet: int  # from the deadline, in the worst cycle that waited for it
    hyplet_least: int
    linux: int  # on the hart, under load
    firmware: int
    mailbox: int
    futex: int


def measure() -> Figures:
    with counting("stock", machine="rv-virt") as counter:
        guest = counter.guest
        guest.output(UNTHROTTLE)
        cyclictest = counter.during(f"{CYCLICTEST} -i 5000 -l 400").median(Span.SLEEP_TO_USER)
        futex = counter.during("taskset 2 peers futex").median(Span.MARK_TO_MARK)
        mailbox = counter.during("taskset 1 peers rpc held")
        guest.output(f"{FORMER_TENANT}; load start")
        loaded = counter.while_running(TIMER)
        guest.output("load stop; pkill -x peers || true")
    to_hyplet = loaded.samples(Span.LOOK_TO_USER)
    return Figures(
        cyclictest=cyclictest,
        hyplet=to_hyplet[-1],
        hyplet_least=to_hyplet[0],
        linux=loaded.in_linux,
        firmware=loaded.in_firmware,
        mailbox=round_trip(mailbox, "held"),
        futex=futex,
    )


def trapping_read() -> int:
    """As the module measures it. Under --icount an instruction takes 1 ns."""
    with boot(Options(machine="rv-sifive", icount=True)) as guest:
        return int(guest.output("modprobe hyplet; cat /sys/module/hyplet/parameters/clock_read_ns"))


def rows() -> list[Row]:
    say("counting instructions, on rv-virt and rv-sifive")
    own = measure()
    trapping = trapping_read()
    return [
        at_most(
            "RISC-V: deadline to the hyplet, instructions (peer: cyclictest)",
            own.hyplet,
            own.cyclictest,
            own.cyclictest / 100,
            f"on rv-sifive, firmware adds {trapping} to each read of the clock",
        ),
        at_most("RISC-V: the same, most less least", own.hyplet - own.hyplet_least, None, 0),
        at_most("RISC-V: Linux on the hart under load, instructions", own.linux, None, 0),
        at_most("RISC-V: firmware on the hart under load, instructions", own.firmware, None, 0),
        at_most(
            "RISC-V: hypRPC by mailbox, instructions (peer: futex)",
            own.mailbox,
            own.futex,
            own.futex / 30,
        ),
    ]
