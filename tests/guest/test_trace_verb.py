# SPDX-License-Identifier: MIT
"""offletctl trace, for each runtime. tests/pc/test_trace_rows.py has the formats."""

import re

import pytest
from harness import LAB, ON_RISCV, OPERATOR, VISITOR, guest, hyplet_task, online_hyplet

SCRIBBLE = str(0x5A5A5A5A5A5A5A5A)
LOOPED = "{type: poller, inputs: {a: RIG42, b: RIG43}, outputs: {x: RIG40, y: RIG41}}"
HEADS = {
    "held": "rate: 2kHz\ngrace: 500ms",
    "online": "interrupt: {timer: 1ms}\ngrace: 100ms",
    "thread": "rate: 500Hz\nruntime: thread\ngrace: 500ms",
}
NEVER = f"after: {10**9}"


def counter(runtime, params, offlet=LOOPED, more=""):
    return hyplet_task("scribbler", "step", f"{HEADS[runtime]}\n{more}", offlet, params)


def trace(vm, words):
    return vm(f"offletctl trace {words} --format csv")


def check_counting(rows):
    """Each cycle puts its count on the outputs, and the next reads that back."""
    first = int(rows[0]["seq"])
    for seq, row in enumerate(rows, first):
        numbers = {name: int(row[name]) for name in row}
        assert (numbers["seq"], numbers["calls"]) == (seq, seq + 1)
        assert numbers["x"] + 2 * numbers["y"] == numbers["result"] == (seq + 1) % 4
        assert numbers["a"] + 2 * numbers["b"] == numbers["seen"] == seq % 4
        assert numbers["call_ns"] >= 0 and numbers["lateness_ns"] >= 0


def marked(rows, column):
    (row,) = (row for row in rows if row[column] == "1")
    return row


@pytest.fixture
def looped(vm):
    vm.wire("RIG42 follow RIG40 0", "RIG43 follow RIG41 0")
    yield
    vm.wire("RIG42 level 0", "RIG43 level 0")


@pytest.mark.usefixtures("looped")
@pytest.mark.parametrize("runtime", ["held", pytest.param("online", marks=online_hyplet), "thread"])
def test_the_trace_outlasts_a_hyplet_that_scribbles_and_the_next_run(vm, runtime):
    failed = vm.run(counter(runtime, "after: 400"), "--quiet", status=1)
    assert "`offletctl trace task`" in failed.out
    night = vm(f"{OPERATOR} offletctl trace task --format csv")
    assert re.search(r"cycles of task, up to its failure at 2\S+Z \(memory: ", night.err)
    *before, last = night.rows
    assert len(before) >= 256
    check_counting(before)
    assert last == marked(night.rows, "fault")
    assert (last["seq"], last["calls"], last["seen"]) == ("400", SCRIBBLE, SCRIBBLE)

    vm.start("task", counter(runtime, NEVER))
    assert trace(vm, "task").out == night.out
    check_counting(trace(vm, "task --worst").rows)
    lateness = vm.finish("task")["lateness_ns"]
    assert trace(vm, "task").out == night.out
    worst = marked(trace(vm, "task --worst").rows, "worst")
    assert int(worst["lateness_ns"]) == lateness["max"]

    assert "no task 'task'" in vm("offletctl reset task; offletctl trace task", 1).err


@pytest.mark.usefixtures("looped")
@pytest.mark.parametrize("runtime", ["held", "thread"])
def test_the_trace_of_a_killed_task_ends_with_its_last_cycle(vm, runtime):
    vm.start("task", counter(runtime, NEVER))
    vm.signal("task", "KILL")
    vm("await 'offletctl status task | grep failed'")
    result = trace(vm, "task")
    # Between the kill and the core's next chores, results are dropped and the outputs are safe.
    before_kill = result.rows[:-1]
    while before_kill[-1]["x"] == before_kill[-1]["y"] == "0":
        before_kill.pop()
    check_counting(before_kill)
    assert "(killed: " in result.err and result.rows[-1]["fault"] == "1"
    # A thread's process publishes its count only now and then.
    assert int(result.rows[-1]["calls"]) >= vm.status("task")["cycles"]
    vm("offletctl reset task")


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_a_task_with_no_deadlines_gives_its_latest_cycles(vm, runtime):
    head = f"rate: max\nruntime: {runtime}\ngrace: 500ms"
    vm.start("free", hyplet_task("scribbler", "step", head, "timer", NEVER))
    running = trace(vm, "free").rows
    cycles = vm.finish("free")["cycles"]
    ended = trace(vm, "free").rows
    assert marked(ended, "last")["calls"] == str(cycles)
    for rows in (running, ended):
        assert all(int(row["calls"]) == int(row["seq"]) + 1 for row in rows)
    vm("offletctl reset free")


def circuit(after, more=""):
    hyplet = f"{{file: {LAB}/scribbler.so, params: {{after: {after}, scribbles: 0}}}}"
    return f"""{more}
tasks:
  quiet: {{rate: 100Hz, offlet: timer, trace: false}}
  tick: {{rate: 200Hz, offlet: timer}}
  count: {{rate: 100Hz, hyplet: {hyplet}}}
"""


def test_a_circuits_trace_is_its_worst_or_its_failed_members(vm):
    members = vm.run(circuit(10**9), name="rig").json["tasks"]
    worst_ns = max(member["lateness_ns"]["max"] for member in members if member["trace"])
    result = trace(vm, "rig")
    assert int(marked(result.rows, "worst")["lateness_ns"]) == worst_ns
    assert re.search("of rig:(tick|count), around its worst", result.err)

    vm.run(circuit(5), "--quiet", status=1, name="rig")
    assert "6 cycles of rig:count, up to its failure" in trace(vm, "rig").err
    assert "(circuit: " in trace(vm, "rig:tick").err
    assert "'trace: false'" in vm("offletctl trace rig:quiet", 1).err
    assert "did you mean rig:tick?" in vm("offletctl trace rig:tock", 1).err
    assert "group offlet" in vm(f"{VISITOR} offletctl trace rig", 1).err
    vm("offletctl reset rig")


@online_hyplet
def test_a_task_with_no_cycle_yet_has_no_trace_and_leaves_no_file(vm):
    vm.start("idle", hyplet_task("scribbler", "step", "interrupt: {line: POWER_KEY}"))
    assert "no cycle yet" in vm("offletctl trace idle --output idle.csv", 1).err
    vm("[ ! -e idle.csv ]")
    vm.finish("idle")
    assert "ended before its first cycle" in vm("offletctl trace idle", 1).err


def test_failing_again_and_again_keeps_only_the_latest_trace(vm):
    def allocations_after(after):
        runtime = "held" if ON_RISCV else "online"
        vm.run(counter(runtime, f"after: {after}, scribbles: 0", "timer"), status=1)
        assert len(trace(vm, "task").rows) == after + 1
        return int(vm("cat /proc/offlet/allocations").out)

    first = allocations_after(0)
    assert [allocations_after(after) for after in (1, 2)] == [first, first]
    vm("offletctl reset task")


@guest(systemd=True)
def test_a_thread_tasks_trace_outlasts_the_daemon(vm):
    restart = "systemctl reset-failed; systemctl restart offletd"
    vm.run(counter("thread", "after: 20, scribbles: 0", "timer"), status=1)
    night = trace(vm, "task").out
    vm(restart)
    assert trace(vm, "task").out == night and len(night.splitlines()) == 22
    vm.start("task", counter("thread", NEVER, "timer"))
    vm(restart)
    assert trace(vm, "task").out == night
    vm.finish("task")
    vm("offletctl reset task")
