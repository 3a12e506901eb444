# SPDX-License-Identifier: MIT
"""The benchmark's percentiles of lateness, for offlet and each peer in turn."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from .bench_rows import Row, at_most, undecided
from .counts import CYCLICTEST, task_command
from .guest import Guest

RATES = (1000, 2000, 10000, 20000)
REPEATS = 3
SECONDS = 0.5

# For each (rate, loaded, percentile), and in it each contender, a figure from each repeat
Cells = dict[tuple[int, bool, str], dict[str, list[int]]]


def _cyclictest(guest: Guest, hz: int) -> dict[str, int]:
    command = f"{CYCLICTEST} -i {10**6 // hz} -l {int(min(hz, 2000) * SECONDS)} -h 10000 --json=/tmp/c >/dev/null"
    thread = json.loads(guest.output(f"{command}; cat /tmp/c"))["thread"]["0"]
    samples = [int(us) * 1000 for us, count in thread["histogram"].items() for _ in range(count)]
    samples = sorted(samples) + [10**7] * (thread["cycles"] - len(samples))
    return {"p50": samples[len(samples) // 2], "p99": samples[len(samples) * 99 // 100]}


def _report(guest: Guest, runtime: str, hz: int, load: str) -> str:
    text = f"cpu: 1\nruntime: {runtime}\nrate: {hz}\nofflet: timer"
    return guest.output(task_command(text, f"--for {SECONDS}s", f"{hz // 1000}kHz-{load}"))


def measure(guest: Guest, cells: Cells, loaded: bool, saved: Path) -> None:
    kernel, load = guest.options.kernel, "loaded" if loaded else "idle"
    for hz in RATES * REPEATS:
        results = {f"cyclictest, {kernel}": _cyclictest(guest, hz)}
        for runtime, contender in (("offline", "offlet"), ("thread", f"thread, {kernel}")):
            report = _report(guest, runtime, hz, load)
            (saved / f"{kernel}-{runtime}-{hz}-{load}.json").write_text(report)
            results[contender] = json.loads(report)["lateness_ns"]
        for contender, figures in results.items():
            for percentile in ("p50", "p99"):
                cells[hz, loaded, percentile][contender].append(figures[percentile])


def rows(cells: Cells) -> Iterator[Row]:
    for (hz, loaded, percentile), contenders in sorted(cells.items()):
        ours = contenders.pop("offlet")
        best = min(contenders, key=lambda name: statistics.median(contenders[name]))
        peer = contenders[best]
        sleeper = min(
            statistics.median(v) for name, v in contenders.items() if "cyclictest" in name
        )
        row = at_most(
            f"{percentile} lateness at {hz // 1000} kHz, {'loaded' if loaded else 'idle'}, ns",
            statistics.median(ours),
            statistics.median(peer),
            statistics.median(peer),
            f"ours {min(ours):,}-{max(ours):,}; {best} {min(peer):,}-{max(peer):,}; cyclictest {sleeper:,.0f}",
        )
        # A loop that only reads the clock has as long a tail; bench_pauses.py shows that.
        yield undecided(row) if percentile == "p99" else row


def context(guest: Guest) -> str:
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
