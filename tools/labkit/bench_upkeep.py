# SPDX-License-Identifier: MIT
"""The benchmark's rows from an idle guest: hotplug, memory, rows, and QEMU's own view of a pin."""

import json
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from .bench_rows import Row, at_most
from .counts import LAB, TOGGLE, task_command
from .guest import Guest

TRACE = Path("/var/tmp/offlet-bench-pins.log")


def _pin_trace_row(guest: Guest) -> Row:
    """QEMU's own log must agree that the edges are on the grid."""
    before = TRACE.stat().st_size
    report = json.loads(guest.output(task_command(TOGGLE, "--for 1s")))
    log = TRACE.read_text()[before:]
    times = [float(t) for t in re.findall(r"@([\d.]+):pl061_set_output .* output 0 to", log)]
    errors = [abs(b - a - 0.0005) * 1e9 for a, b in zip(times, times[1:], strict=False)]
    note = f"{len(times)} edges, {report['cycles']} cycles; the log counts whole microseconds"
    return at_most(
        "Median error of an edge's interval in QEMU's pin log, ns",
        round(statistics.median(errors), -3),
        None,
        1000,
        note,
    )


def _hotplug_ms(guest: Guest) -> tuple[float, float]:
    """Plain sysfs, and offlet."""
    times = [line.split() for line in guest.output("taskset 1 peers hotplug").splitlines()[:-1]]
    plain, ours = (statistics.median(int(pair[i]) for pair in times) / 1e6 for i in (0, 1))
    return round(plain, 1), round(ours, 1)


def _hotplug_row(guest: Guest) -> Row:
    plain, ours = _hotplug_ms(guest)
    guest.output("echo 1 >/sys/kernel/rcu_normal")
    note = f"with rcu_normal set, {_hotplug_ms(guest)[1]}"
    guest.output("echo 0 >/sys/kernel/rcu_normal")
    name = "Taking and returning a core, ms (peer: sysfs alone)"
    return at_most(name, ours, plain, 1.2 * plain, note)


def _lost_rows_row(guest: Guest) -> Row:
    text = f"rate: 20kHz\nofflet: timer\nhyplet: {{file: {LAB}/features.so, function: emit}}"
    lost = {}
    for ending in ("txt", "csv", "jsonl", "vcd"):
        report = guest.output(task_command(text, f"--for 10s --output /tmp/rows.{ending}"))
        lost[ending] = json.loads(report)["lost"]
    note = ", ".join(f"{ending} {count:,}" for ending, count in lost.items())
    return at_most("Rows lost in 10 s at 20,000 a second", sum(lost.values()), None, 0, note)


def rows(guest: Guest) -> Iterator[Row]:
    yield _hotplug_row(guest)
    memory = "awk '/VmRSS/ { n += $2 } END { print n }' /proc/{$!,$(pgrep offletd)}/status"
    script = f"{task_command(TOGGLE, '>/dev/null')} & sleep 4; {memory}; sleep 36; {memory}; kill -INT $!; wait"
    short, long = map(int, guest.output(script).split())
    yield at_most("Resident KiB of daemon and task after ten times as long", long, None, short)
    daemon = int(guest.output("awk '/VmRSS/ { print $2 }' /proc/$(pgrep offletd)/status"))
    yield at_most("Resident KiB of offletd", daemon, None, 8192)
    yield _pin_trace_row(guest)
    yield _lost_rows_row(guest)
