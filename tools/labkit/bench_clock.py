# SPDX-License-Identifier: MIT
"""The benchmark's guests that run by the wall clock, with CPU 1 alone on a core of the PC."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from . import bench_lateness as lateness
from . import bench_sensors as sensors
from . import bench_upkeep as upkeep
from . import feed_figures
from .bench_rows import Row
from .counts import ISOLATED
from .guest import Options
from .pinned_guest import pinned
from .steps import say


def _sensor_rows() -> list[Row]:
    others = {}
    with pinned(Options(kernel="rt")) as guest:
        guest.output("load start")
        peer = sensors.measure(guest, "thread")
    with pinned(Options(kernel="rt", append=ISOLATED)) as guest:
        others["ours, idle"] = sensors.measure(guest, "offline")
        guest.output("load start")
        ours = sensors.measure(guest, "offline")
        others["isolated spinning thread"] = sensors.measure(guest, "thread")
    return sensors.rows(ours, peer, others)


def _lateness_rows(saved: Path) -> Iterator[Row]:
    cells: lateness.Cells = defaultdict(lambda: defaultdict(list))
    for kernel in ("rt", "stock"):
        say(f"measuring lateness on the {kernel} kernel")
        with pinned(Options(kernel=kernel, append=ISOLATED)) as guest:
            guest.output("load start")
            say(f"under load, {lateness.context(guest)}")
            lateness.measure(guest, cells, True, saved)
            guest.output("load stop")
            lateness.measure(guest, cells, False, saved)
    return lateness.rows(cells)


def rows(saved: Path) -> list[Row]:
    say("measuring hotplug and memory")
    with pinned(Options(trace_gpio=upkeep.TRACE)) as guest:
        upkeep_rows = list(upkeep.rows(guest))
        say("feeding 20,000 rows a second")
        upkeep_rows += feed_figures.rate_rows(guest)
    say("measuring the sensors")
    sensor_rows = _sensor_rows()
    return [*_lateness_rows(saved), *sensor_rows, *upkeep_rows]
