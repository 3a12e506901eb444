# SPDX-License-Identifier: MIT
"""`reload` swaps a rebuilt hyplet in. tests/unit/test_swaps.c has the engine's side of it."""

import json
from itertools import pairwise

import pytest
from harness import LAB, OPERATOR, VISITOR, guest, online_hyplet, source
from rig_devices import turn

HELD, THREAD, ONLINE = "rate: 100Hz", "rate: 100Hz\nruntime: thread", "interrupt: {timer: 10ms}"
FAULT_LINE = 1 + next(
    number
    for number, line in enumerate(source("tests/hyplets/rebuilt.c").read_text().splitlines())
    if "/* the fault */" in line
)


def build(number, path="own.so"):
    return f"cp {LAB}/rebuilt{number}.so {path}\n"


def task(head, params="", offlet="{type: poller, outputs: {out: RIG7}}"):
    return f"{head}\nofflet: {offlet}\nhyplet: {{file: ./own.so, params: {{{params}}}}}\n"


@pytest.mark.parametrize(
    "head",
    [HELD, THREAD, pytest.param(ONLINE, marks=online_hyplet)],
    ids=["held", "thread", "online"],
)
def test_a_rebuilt_hyplet_keeps_values_and_parameters_by_name(vm, head):
    vm(build(1))
    vm.start("built", task(head, "gain: 3"), "--output rows.csv")
    vm.put("built.yaml", task(head, "gain: 4"))
    result = vm(
        "offletctl reload built.yaml; offletctl set built gain=9 limit=500\n"
        "head -c 999 own.so >cut; mv cut own.so; offletctl reload built.yaml && exit 1\n"
        f"{build(2)}{OPERATOR} offletctl reload built.yaml >said\n"
        "offletctl set built old=1 && exit 1; offletctl set built fresh=8\n"
        "offletctl watch built --for 100ms --format csv >late.csv; offletctl status built --json"
    )
    report = result.json
    assert report["params"] == {"gain": 9, "offset": 20, "limit": 6, "fresh": 8}
    assert (report["values"]["added"], report["values"]["dropped"]) == (8, None)
    for words in ("limit=500 is outside", "'dropped' is gone", "'added' is in", "parameter 'old'"):
        assert words in result.err

    # The new file is the one that is blamed.
    vm(f'{build(4)}offletctl reload built.yaml || true; await "! kill -0 $(cat built.pid)"')
    last = vm("offletctl reset built; cat built.json").json
    assert (last["fault"]["symbol"], last["fault"]["line"]) == ("step", FAULT_LINE)
    assert last["started_ns"] == report["started_ns"]

    rows, late = vm("cat rows.csv").rows, vm("cat late.csv").rows
    assert list(rows[0])[2:] == ["calls", "build", "scaled", "first_ns", "dropped"]
    assert [int(row["calls"]) for row in rows] == list(range(1, len(rows) + 1))
    swapped = next(i for i, row in enumerate(rows) if row["build"] == "2")
    assert (rows[swapped - 1]["scaled"], rows[swapped - 1]["dropped"]) == ("900", "99")
    assert {(row["build"], row["scaled"], row["dropped"]) for row in rows[swapped:]} == {
        ("2", "900", "")
    }
    assert all(row in rows for row in late)


@pytest.mark.wide
def test_a_hyplet_that_needs_more_is_admitted_again_or_refused(vm):
    vm(build(1))
    vm.start("busy", "cpu: 1\nrate: 100Hz\nbudget: 8ms\nofflet: timer\nhyplet: lowpass\n")
    vm.start("built", task(f"cpu: 1\n{HELD}"))
    before = vm.status("built")
    assert "own.so was not swapped in" in vm(f"{build(3)}offletctl reload built.yaml", 1).err
    refused = vm.status("built")
    for key in ("state", "hyplet_digest", "budget_ns"):
        assert refused[key] == before[key]

    vm("offletctl stop busy; offletctl reload built.yaml")
    vm("await 'offletctl status built --json | grep \"timed_edges.: [1-9]\"'")
    report = vm.finish("built")
    assert (report["state"], report["budget_ns"]) == ("stopped", 3_000_000)
    assert report["extra_calls"] and report["hyplet_digest"] != before["hyplet_digest"]


@pytest.mark.wide
def test_reloads_leave_nothing_behind(vm):
    """Not when they follow one another, come at once, or fail for want of memory."""
    vm(build(1))
    vm.start("built", task(HELD))
    footprint = (
        "echo $(</proc/offlet/allocations) $(ls /proc/$pid/fd | wc -l) $(wc -l </proc/$pid/maps)\n"
    )
    there_and_back = f"{build(2)}offletctl reload built.yaml\n{build(1)}offletctl reload built.yaml"
    before, after = vm(
        f"pid=$(<built.pid); both() {{ {there_and_back}; }}\n"
        f"both >/dev/null; {footprint}"
        f"{build(2)}for step in 4 30; do\n"
        "    echo $step >/sys/module/hyplet/parameters/fail_step\n"
        "    offletctl reload built.yaml >/dev/null && exit 1\n"
        "done\n"
        "offletctl reload built.yaml >/dev/null & offletctl reload built.yaml >/dev/null; wait $!\n"
        f"{build(1)}offletctl reload built.yaml >/dev/null; {footprint}"
    ).out.splitlines()
    # Page tables differ in number with where the file was loaded.
    assert int(after.split()[0]) <= int(before.split()[0]) + 2
    assert after.split()[1:] == before.split()[1:]
    assert vm.finish("built")["faults"] == 0


@pytest.mark.wide
@pytest.mark.parametrize(
    ("runtime", "ending", "state"),
    [
        ("offline", "offletctl stop built", "stopped"),
        ("offline", "kill -KILL $(<built.pid)", "failed"),
        ("thread", "offletctl stop built", "stopped"),
    ],
)
def test_a_task_takes_a_set_and_ends_in_the_middle_of_a_swap(vm, runtime, ending, state):
    """The swap waits for an extra call that is nearly an hour away."""
    head = f"period: 3600s\nruntime: {runtime}"
    soon_s = int(float(vm(f"{build(3)}cat /proc/uptime").out.split()[0])) + 5
    vm.start("built", task(f"{head}\nphase: {soon_s % 3600}s", "offset: 700000000"))
    result = vm(
        f"{build(2)}{VISITOR} offletctl reload built.yaml && exit 1\n"
        "offletctl reload built.yaml & reload=$!\n"
        "await '[ $(ls -l /proc/$(<built.pid)/fd | grep -c memfd:hyplet) = 2 ]'\n"
        f"offletctl set built gain=77; {ending}; wait $reload",
        1,
    )
    assert "permission denied" in result.err and "ended during the reload" in result.err
    vm("await '! kill -0 $(<built.pid)'")
    report = vm.status("built")
    assert (report["state"], report["values"]["build"], report["params"]["gain"]) == (state, 3, 77)
    assert vm.rig("RIG7")[0] == 0


@pytest.mark.wide
@pytest.mark.parametrize("head", [HELD, THREAD], ids=["held", "thread"])
def test_a_feed_goes_on_across_a_swap(vm, head):
    vm(f"cp {LAB}/fed.so own.so")
    vm.put("rows.csv", "n,triple\n" + "".join(f"{n},{3 * n}\n" for n in range(30000)))
    vm.start("built", task(head), "--feed rows.csv")
    vm("echo >>own.so; offletctl reload built.yaml")
    taken = vm.status("built")["feed"]["taken"]
    vm(f"await '[ $(offletctl status built --json | jq .feed.taken) -gt {taken} ]'")
    assert "HYP_FEED() columns" in vm(f"{build(1)}offletctl reload built.yaml", 1).err
    report = vm.finish("built")
    assert report["values"]["wrong"] == 0 and report["values"]["rows"] == report["feed"]["taken"]


def circuit(head, gain):
    def member(rate, params):
        return {"rate": rate, "hyplet": {"file": "./own.so", "params": params}}

    members = {
        "source": member("100Hz", {"gain": 3}),
        "reader": member("100Hz", {"gain": "source.build"}),
        "stock": {"rate": "100Hz", "hyplet": {"file": "mix", "params": {"a": gain, "b": 1}}},
    }
    members["reader"]["offlet"] = {"type": "poller", "outputs": {"out": "RIG7"}}
    members["reader"]["safe_if"] = ["source.build > 1"]
    values = ["source.calls", "source.build", "reader.build", "reader.scaled"]
    return f"{head}\ntasks: {json.dumps(members)}\nrecord: {{rate: 100Hz, values: {values}}}\n"


@pytest.mark.parametrize(
    "head", ["", pytest.param("runtime: thread", marks=pytest.mark.wide)], ids=["held", "thread"]
)
def test_members_change_together_and_their_links_hold(vm, head):
    vm(build(1))
    vm.start("rig", circuit(head, 1), "--output rows.csv")
    vm.put("rig.yaml", circuit(head, 2))
    vm(f"offletctl set rig stock.b=5\n{build(2)}offletctl reload rig.yaml")
    vm("await 'grep ,2,2,200 rows.csv'")
    report = vm.finish("rig")
    assert (report["params"]["stock.a"], report["params"]["stock.b"]) == (2, 5)
    assert report["held_safe"] and report["wires"] == {"reader.gain": "source.build"}
    rows = vm("cat rows.csv").rows
    seen = {(row["source.build"], row["reader.build"], row["reader.scaled"]) for row in rows[1:]}
    assert seen == {("1", "1", "100"), ("2", "2", "200")}
    assert all(int(a["source.calls"]) <= int(b["source.calls"]) for a, b in pairwise(rows[1:]))


@pytest.mark.wide
@guest(cpus=3)
@online_hyplet
def test_a_member_in_an_interrupt_is_swapped_with_one_on_a_held_core(vm):
    text = circuit("", 1).replace('"rate": "100Hz"', '"interrupt": {"timer": "10ms"}', 1)
    vm(build(1))
    vm.start("rig", text, "--output rows.csv")
    vm(f"{build(2)}offletctl reload rig.yaml; await 'grep ,2,2,200 rows.csv'")
    source_report = vm.finish("rig")["tasks"][0]
    assert source_report["runtime"] == "online"
    assert source_report["values"]["calls"] == source_report["cycles"]


@guest(icount=True)
def test_no_deadline_is_missed_and_the_pin_shows_no_glitch(vm):
    """Linux shares this clock, and takes it for milliseconds. The periods are longer than that."""
    period_ns = 21_000_000
    vm(build(1))
    vm.start("fast", "cpu: 1\nperiod: 7ms\nofflet: timer\n")
    vm.start("built", task(f"cpu: 1\nperiod: {period_ns}ns"))
    before = vm.status("fast")["missed"]
    vm(
        turn(log_edges=1)
        + "".join(f"{build(n)}offletctl reload built.yaml; sleep 0.05\n" for n in (2, 3, 1))
        + turn(log_edges=0)
    )
    assert vm.status("fast")["missed"] == before
    report = vm.finish("built")
    vm.finish("fast")
    assert (report["missed"], report["values"]["calls"]) == (0, report["cycles"])
    edges = [line.split() for line in vm("cat /proc/offlet_edges").out.splitlines()]
    times = [int(ns) for ns, line, _ in edges if line == "RIG7"]
    # The rig's clock doesn't start with Linux's, so a deadline may fall anywhere in its periods.
    cycles = [round((ns - times[0]) / period_ns) for ns in times]
    assert len(cycles) > 6 and cycles == list(range(len(cycles))), times


# The swap waits for an extra call that comes 10 ms before a deadline. Linux sleeps through both.
SWAP_WHILE_LINUX_SLEEPS = """
import subprocess, time
from pathlib import Path

def now():
    return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)

def sleep_until(when):
    time.sleep(max(0, when - now()))

knobs = Path("/sys/module/offlet_rig/parameters")
deadline = (now() // 2 + 2) * 2
sleep_until(deadline - 1.99)
reload = subprocess.Popen(["offletctl", "reload", "built.yaml"], stdout=subprocess.DEVNULL)
sleep_until(deadline - 0.2)
fast = subprocess.Popen("offletctl run fast.yaml --for 200ms".split(), stdout=subprocess.DEVNULL)
sleep_until(deadline - 0.03)
(knobs / "log_edges").write_text("1")
(knobs / "pause_linux_ms").write_text("45")
(knobs / "log_edges").write_text("0")
print(int(deadline), reload.wait(), fast.wait())
"""


@pytest.mark.wide
@guest(icount=True)
def test_a_swap_moves_no_edge_of_a_neighbour_at_20khz(vm):
    vm(build(3))
    vm.put("fast.yaml", "cpu: 1\nrate: 20kHz\nofflet: {type: timer, toggle: RIG8}\n")
    vm.start("built", task("cpu: 1\nperiod: 2s", "offset: 398000"))
    said = vm(f"{build(2)}python3 -", stdin=SWAP_WHILE_LINUX_SLEEPS.encode())
    deadline_s, *statuses = map(int, said.out.split())
    deadline_ns = deadline_s * 10**9
    values = vm.finish("built")["values"]
    assert statuses == [0, 0] and values["build"] == 2
    assert 0 <= values["first_ns"] - deadline_ns < 5000

    edges = [line.split() for line in vm("cat /proc/offlet_edges").out.splitlines()]
    times = [int(ns) for ns, line, _ in edges if line == "RIG8"]
    # The rig's clock has another origin, so the window goes by the pin of the task that was swapped.
    first_ns = next(int(ns) for ns, line, _ in edges if line == "RIG7")
    window = [ns for ns in times if -15_000_000 < ns - first_ns < 5_000_000]
    gaps = [later - earlier for earlier, later in pairwise(window)]
    print(len(gaps), min(gaps), max(gaps))
    assert len(gaps) == 399 and max(gaps) - min(gaps) <= 32
