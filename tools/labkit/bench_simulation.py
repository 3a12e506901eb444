# SPDX-License-Identifier: MIT
"""The benchmark's speed and memory of the simulator, on the rover and its plant. It needs no guest."""

import re
import resource
import statistics
import subprocess
from pathlib import Path

from . import build
from .bench_rows import Row, at_most
from .paths import SOURCE

RUNS = 5
TIMED_SECONDS = 60


def _command(seconds: int) -> list[str]:
    """The rover drives back and forth, short of the wall, so that no part of it is idle."""
    sets = ["1ms:estop.reset=1"]
    for tick in range(4 * seconds):
        target = 1000 if tick % 16 < 8 else -1000
        sets += [f"{250 * tick}ms:{side}.target={target}" for side in ("left", "right")]
    return [
        "offletctl",
        "simulate",
        str(SOURCE / "examples/rover.yaml"),
        f"--plant={SOURCE / 'examples/rover-plant.yaml'}",
        f"--for={seconds}s",
        "--format=csv",
        *(f"--set={change}" for change in sets),
    ]


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _cpu_ms_per_second() -> float:
    """CPU time, since the time on the wall depends on what else the machine is doing."""
    before = _children_cpu_seconds()
    subprocess.run(_command(TIMED_SECONDS), capture_output=True, check=True)
    return 1000 * (_children_cpu_seconds() - before) / TIMED_SECONDS


def peaks_kib(first_s: int, last_s: int) -> tuple[int, int]:
    """One run's peak memory, once its rows have reached each of two simulated times."""
    peaks = []
    # The run is long enough to fill the pipe after the last look, so it is still there for it.
    with subprocess.Popen(
        _command(last_s + 30), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as run:
        assert run.stdout
        for seconds in (first_s, last_s):
            next(row for row in run.stdout if row.startswith(f"{seconds * 10**9},"))
            status = Path(f"/proc/{run.pid}/status").read_text()
            peaks += re.findall(r"VmHWM:\s*(\d+)", status)
        run.kill()
    return int(peaks[0]), int(peaks[1])


def rows() -> list[Row]:
    build.for_pc()
    cost_ms = statistics.median(_cpu_ms_per_second() for _ in range(RUNS))
    early_kib, late_kib = peaks_kib(100, 1000)
    return [
        at_most(
            "The rover and its plant on the PC: ms of CPU time for each simulated second",
            cost_ms,
            None,
            100,
            f"{1000 / cost_ms:.0f} times real time",
        ),
        at_most(
            "The same: peak memory after 1000 simulated seconds, KiB (peer: after 100)",
            late_kib,
            early_kib,
            early_kib * 1.01,
        ),
    ]
