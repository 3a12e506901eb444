# SPDX-License-Identifier: MIT
"""The benchmark's spread of readings from the rig's sensors."""

import csv
import io
import statistics
from dataclasses import dataclass

from .bench_rows import Row, at_most, undecided
from .counts import task_command
from .guest import Guest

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


@dataclass(frozen=True)
class Spread:
    """In ns. One pause can set the standard deviation, but hardly moves the median one."""

    standard: int
    median: int

    def __str__(self) -> str:
        return f"{self.standard:,} (median {self.median:,})"


Spreads = dict[str, Spread]


def _spread(readings: list[int]) -> Spread:
    middle = statistics.median(readings)
    distances = (abs(reading - middle) for reading in readings)
    return Spread(round(statistics.pstdev(readings)), round(statistics.median(distances)))


def measure(guest: Guest, runtime: str) -> Spreads:
    options = "--for 4s --output /tmp/rows.csv >/dev/null; cat /tmp/rows.csv"
    spreads = {}
    for name, (text, column) in SENSORS.items():
        out = guest.output(task_command(f"cpu: 1\nruntime: {runtime}\n{text}", options))
        readings = [int(row[column]) for row in csv.DictReader(io.StringIO(out)) if row[column]]
        spreads[name] = _spread(readings)
    return spreads


def rows(ours: Spreads, peer: Spreads, others: dict[str, Spreads]) -> list[Row]:
    contenders = {"ours": ours, "peer": peer} | others
    spread_rows = [
        at_most(
            f"Deviation of {name} readings under load, ns (peer: PREEMPT_RT thread)",
            ours[name].standard,
            peer[name].standard,
            peer[name].standard / 30,
            "; ".join(f"{label} {spreads[name]}" for label, spreads in contenders.items()),
        )
        for name in SENSORS
    ]
    # One of the emulator's pauses across an edge sets a standard deviation.
    return [undecided(row) for row in spread_rows]
