# SPDX-License-Identifier: MIT
"""The benchmark's guests that run by the wall clock, with CPU 1 alone on a core of the PC."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from . import bench_lateness as lateness
from . import bench_sensors as sensors
from . import bench_upkeep as upkeep
from . import feed_figures
from .bench_rows import Row
from .counts import ISOLATED, UNTHROTTLE
from .guest import Guest, Options, boot
from .steps import LabError, say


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


def _sensor_rows() -> list[Row]:
    others = {}
    with _pinned(Options(kernel="rt")) as guest:
        guest.output("load start")
        peer = sensors.measure(guest, "thread")
    with _pinned(Options(kernel="rt", append=ISOLATED)) as guest:
        others["ours, idle"] = sensors.measure(guest, "offline")
        guest.output("load start")
        ours = sensors.measure(guest, "offline")
        others["isolated spinning thread"] = sensors.measure(guest, "thread")
    return sensors.rows(ours, peer, others)


def _lateness_rows(saved: Path) -> Iterator[Row]:
    cells: lateness.Cells = defaultdict(lambda: defaultdict(list))
    for kernel in ("rt", "stock"):
        say(f"measuring lateness on the {kernel} kernel")
        with _pinned(Options(kernel=kernel, append=ISOLATED)) as guest:
            guest.output("load start")
            say(f"under load, {lateness.context(guest)}")
            lateness.measure(guest, cells, True, saved)
            guest.output("load stop")
            lateness.measure(guest, cells, False, saved)
    return lateness.rows(cells)


def rows(saved: Path) -> list[Row]:
    say("measuring hotplug and memory")
    with _pinned(Options(trace_gpio=upkeep.TRACE)) as guest:
        upkeep_rows = list(upkeep.rows(guest))
        say("feeding 20,000 rows a second")
        upkeep_rows += feed_figures.rate_rows(guest)
    say("measuring the sensors")
    sensor_rows = _sensor_rows()
    return [*_lateness_rows(saved), *sensor_rows, *upkeep_rows]
