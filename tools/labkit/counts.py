# SPDX-License-Identifier: MIT
"""Exact instruction counts, from the QEMU plugin in tests/bench/count.c."""

import array
import json
import mmap
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum
from statistics import mode

from . import build, touches
from .guest import Guest, Options, boot
from .machines import MACHINES, PL061_NAMES
from .paths import BUILD
from .targets import ARM64

CPUS, BINS = 2, 65536
CODE_RANGES = struct.Struct("<4Q")
HEADER = struct.Struct(f"<4Q{CPUS}Q{CPUS}Q")
# Each checkout has its own, since it is cleared while another's guest may still run.
FILE = BUILD / "counts"
LAB = "/usr/lib/offlet-lab"

# The quietest core that Linux can give a thread
ISOLATED = "isolcpus=managed_irq,domain,1 nohz_full=1 rcu_nocbs=1 irqaffinity=0"
UNTHROTTLE = "echo -1 >/proc/sys/kernel/sched_rt_runtime_us"

NOTHING = f"hyplet: {{file: {LAB}/handlers.so, function: nothing}}"
TIMER = f"cpu: 1\nrate: 2kHz\nofflet: timer\n{NOTHING}"
TOGGLE = "cpu: 1\nrate: 2kHz\nofflet: {type: timer, toggle: GPIO17}"
POLLER = "rate: 10kHz\nofflet: {type: poller, inputs: {a: GPIO4, b: GPIO18}}\nhyplet: quadrature"
BANK = [name for name in PL061_NAMES if name != "POWER_KEY"]
CYCLICTEST = "cyclictest -q -m -a 1 -t 1 -p 99 --mainaffinity 0"


class Span(IntEnum):
    """As enum path in count.c"""

    LOOK_TO_USER = 0
    LOOK_TO_PIN = 1
    USER_LOOK_TO_PIN = 2
    SLEEP_TO_USER = 3
    WHOLE_CYCLE = 4
    MARK_TO_MARK = 5
    MARK_TO_MARK_ONCE = 6
    CYCLE_ONCE = 7
    WORK_BETWEEN_MARKS = 8
    CYCLE_BUT_RIG = 9
    MARK_TO_MARK_BUT_RIG = 10
    CYCLE_IN_RIG = 11
    LOOK_TO_USER_BUT_FIRMWARE = 12


@dataclass
class Counts:
    histograms: "array.array[int]"
    in_linux: int  # instructions of Linux on CPU 1
    in_firmware: int  # and of RISC-V's firmware

    def samples(self, span: Span, cpu: int = 1) -> list[int]:
        start = (cpu * len(Span) + span) * BINS
        bins = self.histograms[start : start + BINS]
        return [length for length, count in enumerate(bins) if count for _ in range(count)]

    def median(self, span: Span, cpu: int = 1) -> int:
        samples = self.samples(span, cpu)
        return samples[len(samples) // 2]

    def commonest(self, span: Span) -> int:
        """The last bin has all that is too long for the others."""
        return mode(n for n in self.samples(span) if n < BINS - 1)


def task_command(text: str, options: str, name: str = "bench") -> str:
    return f"cat >/tmp/{name}.yaml <<'END'\n{text}\nEND\noffletctl run /tmp/{name}.yaml --json {options}"


class Counter:
    def __init__(self, guest: Guest, memory: mmap.mmap) -> None:
        self.guest = guest
        self._memory = memory
        fields = guest.output("grep '^hyplet ' /proc/modules").split()
        start = int(fields[5], 16)
        symbols = guest.output("grep ' [tT] .*offlet_rig]' /proc/kallsyms").splitlines()
        rig = [int(line.split()[0], 16) for line in symbols]
        # The rig's last function is shorter than the unmapped page that follows a module's code.
        CODE_RANGES.pack_into(memory, 0, start, start + int(fields[1]), min(rig), max(rig) + 4096)

    def during(self, command: str) -> Counts:
        self._memory[CODE_RANGES.size :] = bytes(len(self._memory) - CODE_RANGES.size)
        self.guest.output(command)
        data = self._memory[:]
        *_, in_linux, _, in_firmware = HEADER.unpack_from(data)
        return Counts(array.array("I", data[HEADER.size :]), in_linux, in_firmware)

    def watching(self, code: range, command: str) -> Counts:
        """As during(), but Span.CYCLE_IN_RIG counts the code at these addresses."""
        usual = CODE_RANGES.unpack_from(self._memory)
        CODE_RANGES.pack_into(self._memory, 0, *usual[:2], code.start, code.stop)
        try:
            return self.during(command)
        finally:
            CODE_RANGES.pack_into(self._memory, 0, *usual)

    def while_running(self, *tasks: str, seconds: float = 1.5) -> Counts:
        """Counts from the time when all the tasks run, with nothing of their start or end."""
        for index, text in enumerate(tasks):
            self.guest.output(f"{task_command(text, '', f't{index}')} >/dev/null 2>&1 &")
        running = '[.tasks[] | select(.state == "running" and .cycles > 0)] | length'
        while json.loads(self.guest.output(f"offletctl status --json | jq '{running}'")) < len(
            tasks
        ):
            self.guest.output("pgrep offletctl")
        counts = self.during(f"sleep {seconds}")
        self.guest.output("pkill -INT offletctl; while pgrep offletctl; do sleep 0.1; done")
        return counts


@contextmanager
def counting_in(options: Options, first_cpu: int = 0) -> Iterator[Counter]:
    """Counts QEMU's vCPU with the number `first_cpu` as CPU 0, and the next as CPU 1."""
    build.for_pc()
    FILE.write_bytes(bytes(HEADER.size + CPUS * len(Span) * BINS * 4))
    arguments = f"counts={FILE},icount={options.icount:d},first_cpu={first_cpu}"
    plugin = ("-plugin", f"{build.NATIVE}/tests/count.so,{arguments}")
    with (
        open(FILE, "r+b") as file,
        mmap.mmap(file.fileno(), 0) as memory,
        boot(replace(options, qemu=plugin + options.qemu)) as guest,
    ):
        yield Counter(guest, memory)
        guest.check_kernel()


@contextmanager
def counting(
    kernel: str,
    append: str = "",
    icount: bool = False,
    may_hold: bool = True,
    machine: str = Options.machine,
) -> Iterator[Counter]:
    plugins = tuple(touches.plugin(icount)) if MACHINES[machine].target == ARM64 else ()
    options = Options(machine, kernel, append=append, icount=icount, qemu=plugins)
    with counting_in(options) as counter:
        if icount and may_hold:
            # Those counts are of whole runs, and would take in Linux's use of CPU 1 around them.
            counter.guest.output("offletctl core hold 1")
        yield counter


def round_trip(counts: Counts, where: str) -> int:
    """A hypRPC call, to a server that is "held" or on the "same" core."""
    if where == "held":
        return counts.median(Span.MARK_TO_MARK_ONCE, 0) + counts.median(Span.CYCLE_ONCE)
    return counts.median(Span.MARK_TO_MARK)


def own_paths(counter: Counter) -> dict[str, int]:
    """offlet's figures. CI holds them to their targets."""
    alone = counter.while_running(TIMER)
    to_hyplet = alone.samples(Span.LOOK_TO_USER)
    mailbox = counter.during("taskset 1 peers rpc held")
    return {
        "hyplet_least": to_hyplet[0],
        "hyplet": to_hyplet[-1],
        "linux": alone.in_linux,
        "pin": counter.while_running(TOGGLE).samples(Span.LOOK_TO_PIN)[-1],
        "mailbox": round_trip(mailbox, "held"),
        "call": round_trip(counter.during("taskset 2 peers rpc same"), "same"),
        "futex": counter.during("taskset 2 peers futex").median(Span.MARK_TO_MARK),
    }


def poller_cycle(counter: Counter, is_recorded: bool) -> int:
    """This needs --icount. On a busy PC most cycles would otherwise be late, which costs more."""
    text = POLLER if is_recorded else POLLER + "\ntrace: false"
    return counter.during(task_command(text, "--for 20ms")).commonest(Span.WHOLE_CYCLE)


def bank_poller(key: str, lines: Sequence[str]) -> str:
    """A poller has the lines as its `inputs`, or as `outputs` that all change in each cycle."""
    named = ", ".join(f"line{index}: {line}" for index, line in enumerate(lines))
    hyplet = f"{{file: {LAB}/handlers.so, function: toggle_all}}"
    return f"rate: 10kHz\nofflet: {{type: poller, {key}: {{{named}}}}}\nhyplet: {hyplet}"


def bank_cycles(counter: Counter, key: str) -> tuple[int, int]:
    """Such a poller's whole cycle with two lines, and with all of the bank's. It needs --icount."""

    def cycle(lines: Sequence[str]) -> int:
        run = counter.during(task_command(bank_poller(key, lines), "--for 8ms"))
        # Outputs leave their safe levels in one cycle and return in the next.
        samples = run.samples(Span.WHOLE_CYCLE)
        return samples[len(samples) * 3 // 5]

    return cycle(BANK[:2]), cycle(BANK)


def interrupt_paths(counter: Counter) -> tuple[int, int]:
    """From the end of CPU 1's sleep to a hyplet: before a driver's handler, and on a timer."""

    def wake(interrupt: str) -> int:
        command = task_command(f"interrupt: {interrupt}\n{NOTHING}", "--for 2s")
        counts = counter.during(command.replace("offletctl", "taskset 2 offletctl"))
        # The longer ones have another of Linux's timers too, and a busy PC makes those commoner.
        return counts.commonest(Span.SLEEP_TO_USER)

    irq = int(counter.guest.output("grep arch_timer /proc/interrupts").split(":")[0])
    # This period keeps in step with neither Linux's tick nor the monitor's.
    return wake(f"{{irq: {irq}}}"), wake("{timer: 5.3ms}")
