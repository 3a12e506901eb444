# SPDX-License-Identifier: MIT
"""axes and the NEC sender on a held core, as the rig's log of edges saw them.

Linux shares the clock of --icount, so it is paused for the part that is judged.
"""

import math
import random
import statistics
from itertools import pairwise
from pathlib import Path

import pytest
from axes_model import Timing, as_csv, errors_ns, random_path, times_of
from harness import guest, hyplet_task
from infrared import frame, read_by_sigrok
from rig_devices import turn

pytestmark = guest(icount=True)

TICK_NS = 16
MS = 1_000_000
EXAMPLES = "/usr/share/offlet/examples"

# It starts no program, which would take much of the run's time.
AWAIT_FIRST_EDGE = """
exec 3<> <(:)
for _ in {1..2000}; do
    [[ $(</proc/offlet_edges) ]] && break
    read -t 0.001 -u 3 || true
done
"""


def run_and_log(vm, arguments, meanwhile, lines):
    """Returns the report, and the changes of each of `lines`, which maps names to the rig's."""
    report = vm(
        f"{turn(log_edges=1)}offletctl run {arguments} --json >report.json &\n"
        f"chrt -f 1 bash <<'END'\n{AWAIT_FIRST_EDGE}{meanwhile}END\n"
        f"wait $!\n{turn(log_edges=0)}cat report.json"
    ).json
    log = [line.split() for line in vm("cat /proc/offlet_edges").out.splitlines()]
    return report, {
        name: [(int(ns), int(level)) for ns, on, level in log if on == line]
        for name, line in lines.items()
    }


def test_four_axes_follow_a_path_beside_a_timer(vm):
    timing, rng = Timing(), random.Random(1)
    # The first step shows that the feed has begun. Linux is paused in the rest that follows.
    path = [{"duration_ns": ns, "x": 1, "y": 0, "z": 0, "a": 0} for ns in (MS, 30 * MS)]
    # Up to 20,000 steps a second, and then up to the top speed, where no late edge is made up
    path += random_path(rng, path[-1], Timing(pulse_ns=25_000), rows=40, longest_ns=3 * MS)
    fast_from_ns = sum(row["duration_ns"] for row in path)
    path += random_path(rng, path[-1], timing, rows=20, longest_ns=2 * MS)
    names = [f"{axis}_{line}" for axis in "xyza" for line in ("pulse", "dir")]
    lines = {name: f"RIG{40 + i}" for i, name in enumerate(names)}
    vm.put("path.csv", as_csv(path))
    vm.put(
        "mill.yaml",
        "tasks:\n  timer: {rate: 5kHz, offlet: timer}\n"
        f"  axes: {{rate: 1kHz, offlet: {{type: poller, outputs: {lines}}}, hyplet: axes}}\n",
    )
    report, pins = run_and_log(vm, "mill.yaml --feed path.csv", turn(pause_linux_ms=100), lines)
    (axes,) = (member for member in report["tasks"] if member["hyplet"])

    slow, fast = (
        sorted(errors_ns(pins, path, timing, TICK_NS, during_ns))
        for during_ns in [(MS, fast_from_ns), (fast_from_ns, math.inf)]
    )
    # The path's start is not on record, so the step that was least late stands for it.
    for errors in slow, fast:
        print(
            len(errors), "steps late by", statistics.median(errors) - slow[0], errors[-1] - slow[0]
        )
    print("fast for", sum(row["duration_ns"] for row in path) - fast_from_ns, "ns")
    assert len(slow) > 300 and len(fast) > 300 and slow[-1] - slow[0] < 15_000
    assert [axes["values"][f"{axis}_position"] for axis in "xyza"] == list(path[-1].values())[1:]
    assert (axes["values"]["late_ns"], axes["underruns"]) == (0, 0)


def test_the_steps_that_a_safe_if_swallows_are_made_afterwards(vm):
    # A door that opens just before a cycle of the axes swallows nothing, so its phase must move.
    vm.wire("RIG50 square 7300000 2000000 0")
    vm.put("path.csv", "duration_ns,x\n20000000,400\n")
    outputs = "{x_pulse: RIG40, x_dir: RIG41}"
    circuit = (
        "tasks:\n  door: {rate: 7kHz, offlet: {type: poller, inputs: {open: RIG50}}}\n"
        f"  axes: {{rate: 1kHz, offlet: {{type: poller, outputs: {outputs}}}, hyplet: axes,"
        " safe_if: door.open}\n"
    )
    before = vm.rig("RIG40")[1]
    report = vm.run(circuit, "--feed path.csv --json").json
    (axes,) = (member for member in report["tasks"] if member["hyplet"])
    assert axes["timed_edges"] > 1 + 2 * 400, "no edge was swallowed"
    assert (vm.rig("RIG40")[1] - before, axes["values"]["x_position"]) == (2 * 400, 400)


def test_an_edge_from_before_the_counter_began_is_made_at_once(vm):
    task = hyplet_task("ancient_edge", "step", offlet="{type: poller, outputs: {out: RIG40}}")
    report = vm.run(task, "--for 5ms --json").json
    assert report["state"] == "stopped" and report["timed_edges"] > 0


def test_a_second_feed_goes_on_from_the_first_and_a_stop_keeps_the_count(vm):
    before = vm.rig("RIG40")[1]
    outputs = "{x_pulse: RIG40, x_dir: RIG41}"
    vm.start("slide", f"rate: 100Hz\nofflet: {{type: poller, outputs: {outputs}}}\nhyplet: axes")
    for row in ["5000000,10", "600000000000,60010"]:
        vm(f"printf 'duration_ns,x\\n{row}\\n' | offletctl feed slide")
    vm(
        f"edges() {{ awk '/^RIG40 / {{ print $3 }}' /proc/offlet_rig; }}; await '(( $(edges) > {before + 24} ))'"
    )
    values = vm.finish("slide")["values"]
    assert vm.rig("RIG40")[:2] == (0, before + 2 * values["x_position"])
    assert 12 < values["x_position"] < 60010


def test_the_nec_senders_carrier_is_38_khz_and_sigrok_reads_it(vm):
    # Linux is busy during the first frame, so the one that is judged is the second.
    vm(f"sed s/GPIO18/RIG40/ {EXAMPLES}/nec-sender.yaml >remote.yaml")
    meanwhile = "offletctl set remote command=0x5c >/dev/null\n" + turn(pause_linux_ms=200)
    report, pins = run_and_log(vm, "remote.yaml --for 190ms", meanwhile, {"led": "RIG40"})
    pulses = 342 + 33 * 22
    assert len(pins["led"]) == report["timed_edges"] == 2 * 2 * pulses
    second = pins["led"][2 * pulses :]

    rises, falls = times_of(second, 1), times_of(second, 0)
    periods = sorted(after - before for before, after in pairwise(rises[:342]))
    widths = sorted(fall - rise for rise, fall in zip(rises, falls, strict=True))
    print("periods", periods[0], periods[-1], "widths", widths[0], widths[-1])
    assert sum(periods) / len(periods) == pytest.approx(1e9 / 38000, abs=10)
    # An edge that falls due during a call waits for it.
    assert periods[-1] < 1e9 / 38000 + report["budget_ns"]
    assert widths[0] >= 8771 * 7 / 8 - TICK_NS

    changes = "".join(f"#{(ns - rises[0] + MS) // 100} {level}!\n" for ns, level in second)
    Path("pins.vcd").write_text(
        "$timescale 100 ns $end\n$var wire 1 ! led $end\n$enddefinitions $end\n"
        f"#0 0!\n{changes}#900000\n"
    )
    assert read_by_sigrok() == frame(0x40, 0x5C)
