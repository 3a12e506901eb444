# SPDX-License-Identifier: MIT
"""`lab demo partition`: a task that starts before Linux, and runs on through its panic."""

import contextlib
import tempfile
from pathlib import Path

from . import partition, pin_trace
from .channel import LinuxRestartedError
from .guest import Guest, Options, boot
from .paths import SOURCE
from .steps import LabError, say

PANIC = "echo c >/proc/sysrq-trigger"


def _show(guest: Guest, command: str) -> None:
    print(f"\n$ {command}", flush=True)
    print(guest.output(command), end="", flush=True)


def _show_panic(guest: Guest) -> None:
    print(f"\n$ {PANIC}", flush=True)
    say("waiting for the partition to restart Linux")
    with contextlib.suppress(LinuxRestartedError):
        guest.output(PANIC)
        raise LabError("Linux didn't panic")
    print(next(line for line in guest.console().splitlines() if "Kernel panic" in line))


def _show_pin(log: str, at_panic: int, at_return: int) -> None:
    at_first_start, at_second_start = pin_trace.before_each_start_of_linux(log)
    times = [seconds for seconds, _ in pin_trace.edges(log)]
    print("\nGPIO17 in QEMU's own trace, by the PC's clock:")
    for title, first, last in [
        ("before Linux's first instruction", 0, at_first_start),
        ("while Linux booted and ran", at_first_start, at_panic),
        ("from the panic to the restart", at_panic, at_second_start),
        ("while Linux booted again", at_second_start, at_return),
    ]:
        seconds = times[last - 1] - times[max(first - 1, 0)]
        print(f"  {title:34}{last - first:7} edges in {seconds:6.2f} s")
    print("This is an emulator, which drops cycles whenever the PC is busy.")


def run() -> int:
    for file in (partition.EXAMPLE, partition.EXAMPLE.with_name("partition.yaml")):
        print(f"$ cat {file.relative_to(SOURCE)}\n{file.read_text()}", flush=True)
    say("booting an emulated SiFive board: harts 1 and 2 for Linux, and hart 3 for the partition")
    with tempfile.NamedTemporaryFile("r", dir="/var/tmp") as log:
        trace = Path(log.name)
        with boot(Options(machine="rv-partition", trace_gpio=trace)) as guest:
            _show(guest, "offletctl status")
            at_panic = len(pin_trace.edges(trace.read_text()))
            _show_panic(guest)
            at_return = len(pin_trace.edges(trace.read_text()))
            _show(guest, "offletctl status")
            guest.check_kernel()
        _show_pin(trace.read_text(), at_panic, at_return)
    return 0
