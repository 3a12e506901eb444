# SPDX-License-Identifier: MIT
"""The benchmark's rows that are measured by the wall clock, with CPU 1 alone on a core of the PC."""

import csv
import io
import json
import os
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .bench_rows import Row, at_most
from .counts import CYCLICTEST, ISOLATED, TOGGLE, UNTHROTTLE, task_command
from .guest import Guest, Options, boot
from .steps import LabError, say

RATES = (1000, 2000, 10000, 20000)
REPEATS = 3
SECONDS = 0.5
TRACE = Path("/var/tmp/offlet-bench-pins.log")
SENSORS = {
    "ultrasonic": (
        "period: 60ms\nofflet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24}",
        "echo_ns",
    ),
    "infrared": (
        "period: 10ms\nofflet: {type: infrared, emitter: GPIO20, receiver: GPIO21}",
        "delay_ns",
    ),
}

# For each (rate, loaded, percentile), and in it each contender, a figure from each repeat
Cells = dict[tuple[int, bool, str], dict[str, list[int]]]


@contextmanager
def _pinned(options: Options) -> Iterator[Guest]:
    cores = os.sched_getaffinity(0)
    *others, own = sorted(cores)
    if not others:
        raise LabError("the benchmark needs a PC with two cores")
    with boot(options) as guest, ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, others)
        for thread in Path(f"/proc/{guest.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), others)
        cpus: Any = guest.monitor("query-cpus-fast")
        os.sched_setaffinity(cpus[1]["thread-id"], [own])
        guest.output(UNTHROTTLE)
        yield guest
        guest.check_kernel()


def _cyclictest(guest: Guest, hz: int) -> dict[str, int]:
    command = f"{CYCLICTEST} -i {10**6 // hz} -l {int(min(hz, 2000) * SECONDS)} -h 10000 --json=/tmp/c >/dev/null"
    thread = json.loads(guest.output(f"{command}; cat /tmp/c"))["thread"]["0"]
    samples = [int(us) * 1000 for us, count in thread["histogram"].items() for _ in range(count)]
    samples = sorted(samples) + [10**7] * (thread["cycles"] - len(samples))
    return {"p50": samples[len(samples) // 2], "p99": samples[len(samples) * 99 // 100]}


def _lateness(guest: Guest, cells: Cells, loaded: bool, saved: Path) -> None:
    kernel = guest.options.kernel
    for hz in RATES * REPEATS:
        results = {f"cyclictest, {kernel}": _cyclictest(guest, hz)}
        for runtime in ("offline", "thread"):
            text = f"cpu: 1\nruntime: {runtime}\nrate: {hz}\nofflet: timer"
            report = guest.output(
                task_command(
                    text, f"--for {SECONDS}s", f"{hz // 1000}kHz-{'loaded' if loaded else 'idle'}"
                )
            )
            (saved / f"{kernel}-{runtime}-{hz}-{'loaded' if loaded else 'idle'}.json").write_text(
                report
            )
            results["offlet" if runtime == "offline" else f"thread, {kernel}"] = json.loads(report)[
                "lateness_ns"
            ]
        for contender, figures in results.items():
            for percentile in ("p50", "p99"):
                cells[hz, loaded, percentile][contender].append(figures[percentile])


def _lateness_rows(cells: Cells) -> Iterator[Row]:
    for (hz, loaded, percentile), contenders in sorted(cells.items()):
        ours = contenders.pop("offlet")
        best = min(contenders, key=lambda name: statistics.median(contenders[name]))
        peer = contenders[best]
        sleeper = min(
            statistics.median(v) for name, v in contenders.items() if "cyclictest" in name
        )
        yield at_most(
            f"{percentile} lateness at {hz // 1000} kHz, {'loaded' if loaded else 'idle'}, ns",
            statistics.median(ours),
            statistics.median(peer),
            statistics.median(peer),
            f"ours {min(ours):,}-{max(ours):,}; {best} {min(peer):,}-{max(peer):,}; cyclictest {sleeper:,.0f}",
        )


def _spreads(guest: Guest, head: str) -> dict[str, int]:
    spreads = {}
    for name, (text, column) in SENSORS.items():
        out = guest.output(
            task_command(
                f"{head}\n{text}", "--for 4s --output /tmp/rows.csv >/dev/null; cat /tmp/rows.csv"
            )
        )
        readings = [int(row[column]) for row in csv.DictReader(io.StringIO(out)) if row[column]]
        spreads[name] = round(statistics.pstdev(readings))
    return spreads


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


def _other_rows(guest: Guest) -> Iterator[Row]:
    times = [line.split() for line in guest.output("taskset 1 peers hotplug").splitlines()[:-1]]
    plain, ours = (
        round(statistics.median(int(pair[i]) for pair in times) / 1e6, 1) for i in (0, 1)
    )
    yield at_most("Taking and returning a core, ms (peer: sysfs alone)", ours, plain, 1.2 * plain)

    memory = "awk '/VmRSS/ { n += $2 } END { print n }' /proc/{$!,$(pgrep offletd)}/status"
    script = f"{task_command(TOGGLE, '>/dev/null')} & sleep 4; {memory}; sleep 36; {memory}; kill -INT $!; wait"
    short, long = map(int, guest.output(script).split())
    yield at_most("Resident KiB of daemon and task after ten times as long", long, None, short)
    daemon = int(guest.output("awk '/VmRSS/ { print $2 }' /proc/$(pgrep offletd)/status"))
    yield at_most("Resident KiB of offletd", daemon, None, 8192)
    yield _pin_trace_row(guest)


def _context_row(guest: Guest) -> str:
    """Two peers that measure other things than lateness, for the notes."""
    gaps = json.loads(
        guest.output("oslat -q -c 1 -C 0 -f 99 -D 2 --json /tmp/o >/dev/null; cat /tmp/o")
    )
    wakes = json.loads(
        guest.output(
            "ptsematest -q -a 1 -t1 -p 99 -i 1000 -l 500 --json=/tmp/p >/dev/null; cat /tmp/p"
        )
    )
    return f"oslat's worst gap {gaps['thread']['0']['max']} us, ptsematest's mean {wakes['thread']['0']['receiver']['avg']} us"


def rows(saved: Path) -> list[Row]:
    say("measuring hotplug and memory")
    with _pinned(Options(trace_gpio=TRACE)) as guest:
        others = list(_other_rows(guest))
    say("measuring a PREEMPT_RT thread on a core that Linux also uses")
    with _pinned(Options(kernel="rt")) as guest:
        guest.output("load start")
        threaded = _spreads(guest, "cpu: 1\nruntime: thread")

    cells: Cells = defaultdict(lambda: defaultdict(list))
    context = []
    for kernel in ("rt", "stock"):
        say(f"measuring lateness on the {kernel} kernel")
        with _pinned(Options(kernel=kernel, append=ISOLATED)) as guest:
            if kernel == "rt":
                idle = _spreads(guest, "cpu: 1")
            guest.output("load start")
            context.append(f"{kernel}: {_context_row(guest)}")
            if kernel == "rt":
                held = _spreads(guest, "cpu: 1")
                spinning = _spreads(guest, "cpu: 1\nruntime: thread")
            _lateness(guest, cells, True, saved)
            guest.output("load stop")
            _lateness(guest, cells, False, saved)

    sensors = [
        at_most(f"Deviation of {name} readings under load, ns (peer: PREEMPT_RT thread)", held[name], threaded[name],
                threaded[name] / 30, f"isolated spinning thread {spinning[name]:,.0f}; ours, idle {idle[name]:,.0f}")
        for name in SENSORS
    ]  # fmt: skip
    say("under load, " + "; ".join(context))
    return [*_lateness_rows(cells), *sensors, *others]
