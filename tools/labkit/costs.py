# SPDX-License-Identifier: MIT
"""What each set-up step, boot and test of a `lab test` cost.

Several processes take part in a run, so each appends to one log, which the last of them prints.
"""

import json
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from .paths import BUILD

LOG = BUILD / "costs.jsonl"
# Holds the time at which the run began. Nothing is logged without it.
STARTED_VARIABLE = "OFFLET_LAB_STARTED"
SLOW_SECONDS = 3


class Kind(StrEnum):
    STEP = "Downloads, builds and other steps"
    WAIT = "Waits for a lock"
    BOOT = "Boots"
    TEST = "Tests"


@dataclass
class Cost:
    kind: str
    title: str
    seconds: float = 0
    cpu_seconds: float = 0


# The measurements that are under way in this process, outermost first
_unfinished: list[Cost] = []


def start_run() -> None:
    """Start an empty log, unless a run is already under way."""
    if STARTED_VARIABLE in os.environ:
        return
    LOG.parent.mkdir(parents=True, exist_ok=True)
    LOG.write_text("")
    os.environ[STARTED_VARIABLE] = str(time.monotonic())


def _cpu_seconds() -> float:
    """The CPU time of this process and its children. One that still runs, such as QEMU, counts."""
    total = sum(os.times()[:4])
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            # proc_pid_stat(5) numbers the fields from 1, and the third follows the command's name.
            fields = dict(enumerate(stat.read_text().rpartition(")")[2].split(), 3))
            parent, user_ticks, system_ticks = (int(fields[number]) for number in (4, 14, 15))
            if parent == os.getpid():
                total += (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")
    return total


@contextmanager
def measure(kind: Kind, title: str) -> Iterator[None]:
    """Log what the block costs, less whatever is measured inside it."""
    if STARTED_VARIABLE not in os.environ:
        yield
        return
    cost = Cost(kind, title)
    _unfinished.append(cost)
    started, cpu_before = time.monotonic(), _cpu_seconds()
    try:
        yield
    finally:
        seconds, cpu_seconds = time.monotonic() - started, _cpu_seconds() - cpu_before
        _unfinished.pop()
        cost.seconds += seconds
        cost.cpu_seconds += cpu_seconds
        if _unfinished:
            _unfinished[-1].seconds -= seconds
            _unfinished[-1].cpu_seconds -= cpu_seconds
        with open(LOG, "a") as log:
            print(json.dumps(asdict(cost)), file=log)


def _total(title: str, costs: list[Cost]) -> Cost:
    seconds = sum(cost.seconds for cost in costs)
    cpu_seconds = sum(cost.cpu_seconds for cost in costs)
    times = f" (x{len(costs)})" if len(costs) > 1 else ""
    return Cost(costs[0].kind, title + times, seconds, cpu_seconds)


def _grouped(named_costs: Iterable[tuple[str, Cost]]) -> list[Cost]:
    groups = defaultdict(list)
    for name, cost in named_costs:
        groups[name].append(cost)
    return [_total(name, costs) for name, costs in groups.items()]


def _print_table(heading: Cost, rows: list[Cost]) -> None:
    print(f"\n{heading.seconds:7.1f} {heading.cpu_seconds:7.1f}  {heading.title}")
    for row in sorted(rows, key=lambda row: row.seconds, reverse=True):
        print(f"{row.seconds:7.1f} {row.cpu_seconds:7.1f}    {row.title}")


def finish_run() -> None:
    """Print every boot, and whatever else was slow. Tests are shown singly and by file."""
    elapsed = time.monotonic() - float(os.environ.pop(STARTED_VARIABLE))
    everything = [Cost(**json.loads(line)) for line in LOG.read_text().splitlines()]
    print("\nWhat this run cost, in seconds. The lanes overlap, so the sum exceeds the whole.")
    print(f"{'wall':>7} {'CPU':>7}")
    for kind in Kind:
        costs = [cost for cost in everything if cost.kind == kind]
        if not costs:
            continue
        rows = _grouped((cost.title, cost) for cost in costs)
        if kind == Kind.TEST:
            files = _grouped((cost.title.partition("::")[0], cost) for cost in costs)
            _print_table(_total("Tests, by file", costs), files)
        if kind != Kind.BOOT:
            rows = [row for row in rows if row.seconds >= SLOW_SECONDS]
        _print_table(_total(kind, costs), rows)
    minutes, seconds = divmod(round(elapsed), 60)
    print(f"\nThe whole run took {minutes} min {seconds} s.")
