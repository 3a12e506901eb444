# SPDX-License-Identifier: MIT
"""Circuits in the thread runtime, as far as they need no lines and no daemon.

The threads are ordinary ones here, so that no test puts a real-time load on the PC. They may then
be late by any amount, so each run ends on a count of calls, and the tests look only at order.
"""

import os
from pathlib import Path

import pytest
from harness import pc

NO_REAL_TIME = """
int pthread_attr_setinheritsched(void *attributes, int inherit) { return 0; }
int pthread_setschedprio(unsigned long thread, int priority) { return 0; }
int mlockall(int flags) { return 0; }
"""

PARTS = """#include <offlet/hyplet.h>
HYP_PARAM(long, a, 0);
HYP_PARAM(long, b, 0);
HYP_PARAM(long, fault_from, 1000000000);
HYP_PARAM(long, rounds, 0);
HYP_VALUE(long, calls);
HYP_VALUE(long, twice);
HYP_VALUE(long, seen);
HYP_VALUE(long, wrong);
HYP_VALUE(long, entered_ns);

/* It counts a pair of inputs that aren't the `calls` and `twice` of one call. */
long step(long now_ns, long x, long y, long z)
{
    entered_ns = hyp_gettime();
    wrong += b != 2 * a;
    seen = a;
    if (a >= fault_from)
        *(volatile long *)8 = 0;
    calls++;
    twice = 2 * calls;
    return 0;
}

long says(long now_ns, long x, long y, long z)
{
    if (!calls)
        hyp_print("I have %ld", rounds);
    return step(now_ns, x, y, z);
}

long endless(long now_ns, long x, long y, long z)
{
    entered_ns = hyp_gettime();
    for (;;)
        __asm__ volatile("");
}

/* The sum stays in a register for the whole call, and `twice` lags behind `calls` meanwhile. */
long sums(long now_ns, long x, long y, long z)
{
    double sum = 0;

    ++*(volatile long *)&calls;
    for (long i = 1; i <= rounds; i++)
        sum += (double)i;
    wrong += sum != (double)(rounds * (rounds + 1) / 2);
    twice = 2 * calls;
    return 0;
}
"""

FIRST_CPU, *_, LAST_CPU = sorted(os.sched_getaffinity(0))
EITHER_CORE = pytest.mark.parametrize("cpu", [LAST_CPU, FIRST_CPU], ids=["one core", "two cores"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    pc(f"hyplet-cc -o {folder}/part.so -x c - -x none", input=PARTS.encode())
    pc(f"cc -shared -fPIC -o {folder}/no_real_time.so -x c -", input=NO_REAL_TIME.encode())
    return folder


@pytest.fixture(autouse=True)
def parts_are_here(own_directory, built):
    pc(f"cp {built}/*.so .")


def part(params="", function="step", timing="rate: 200Hz", budget="20us", cpu=LAST_CPU):
    hyplet = f"{{file: ./part.so, function: {function}, params: {{{params}}}}}"
    return f"{{{timing}, budget: {budget}, cpu: {cpu}, hyplet: {hyplet}}}"


def reader(source, until, **more):
    """Reads a member's counts, and ends the run with a fault once they reach `until`."""
    return part(f"a: {source}.calls, b: {source}.twice, fault_from: {until}", **more)


def run(members, rest="", options="", status=1):
    """With a network namespace of its own, it sees no other thread task's claim to a core."""
    tasks = "".join(f"  {name}: {text}\n" for name, text in members.items())
    Path("rig.yaml").write_text(f"runtime: thread\ntasks:\n{tasks}{rest}")
    return pc(
        "unshare --net env DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/no-bus "
        f"LD_PRELOAD=$PWD/no_real_time.so offletctl run rig.yaml --json {options}",
        status,
    )


def members_of(report):
    return {task["name"].removeprefix("rig:"): task for task in report["tasks"]}


def blame(report):
    return report["fault"]["task"], report["fault"]["reason"]


@EITHER_CORE
def test_a_thread_circuit_has_wires_a_record_and_one_fate(cpu):
    members = {"sink": reader("source", 30, cpu=cpu), "source": part()}
    record = "record: {rate: 200Hz, values: [source.calls, source.twice, sink.seen]}"
    report = run(members, record, "--output rows.csv").json
    sink, source = members_of(report).values()
    assert (report["state"], blame(report)) == ("failed", ("rig:sink", "memory"))
    assert (source["state"], source["fault"]["reason"]) == ("failed", "circuit")
    assert (sink["runtime"], sink["cpu"], source["cpu"]) == ("thread", cpu, LAST_CPU)
    assert sink["values"]["seen"] >= 30 and sink["values"]["wrong"] == 0

    rows = [row for row in pc("cat rows.csv").rows if row["source.calls"] and row["sink.seen"]]
    assert rows
    for row in rows:
        assert int(row["source.twice"]) == 2 * int(row["source.calls"])
        assert int(row["sink.seen"]) <= source["values"]["calls"]


@EITHER_CORE
def test_a_thread_circuit_stops_cleanly_when_its_time_is_up(cpu):
    slow = part(timing="rate: 10Hz", budget="10ms")
    report = run({"fast": part(), "slow": slow, "far": part(cpu=cpu)}, "", "--for 300ms", 0).json
    assert (report["state"], report["fault"]) == ("stopped", None)
    deadlines = {name: m["cycles"] + m["missed"] for name, m in members_of(report).items()}
    assert deadlines == {"fast": 60, "slow": 3, "far": 60}


def test_a_thread_circuit_goes_on_while_a_slower_hyplet_runs_away():
    slow = part(function="endless", timing="rate: 2Hz", budget="100ms")
    report = run({"fast": part(), "slow": slow}).json
    fast, slow = members_of(report).values()
    assert blame(report) == ("rig:slow", "runaway")
    assert (slow["runaways"], slow["over_budget"], fast["runaways"]) == (1, 1, 0)
    assert fast["values"]["entered_ns"] > slow["values"]["entered_ns"] > 0


def test_a_thread_circuit_fails_in_the_middle_of_a_slower_call():
    # The grace keeps the endless call from being cut off before the fast member has its fault.
    slow = part(function="endless", timing="rate: 20Hz, grace: 1s", budget="10ms")
    report = run({"clock": part(), "fast": reader("clock", 15), "slow": slow}).json
    slow = members_of(report)["slow"]
    assert blame(report) == ("rig:fast", "memory")
    assert (slow["fault"]["reason"], slow["runaways"]) == ("circuit", 0)
    assert slow["values"]["entered_ns"] > 0


def test_a_thread_circuit_resumes_calls_whole_and_shows_only_finished_ones():
    members = {
        "fast": reader("slow", 3),
        "middle": part("rounds: 5000000", "sums", "rate: 20Hz, grace: 1s", "20ms"),
        "slow": part("rounds: 50000000", "sums", "rate: 4Hz, grace: 1s", "100ms"),
    }
    report = run(members).json
    assert blame(report) == ("rig:fast", "memory")
    for member in members_of(report).values():
        assert member["values"]["calls"] >= 3 and member["values"]["wrong"] == 0


@pytest.mark.parametrize("budget", ["20us", "10ms"], ids=["short call", "long call"])
def test_a_thread_circuit_blames_the_slower_member_that_faults(budget):
    slow = reader("fast", 5, timing="rate: 20Hz", budget=budget)
    report = run({"fast": part(), "slow": slow}).json
    assert blame(report) == ("rig:slow", "memory")
    assert [member["faults"] for member in report["tasks"]] == [0, 1]


def test_a_thread_circuit_labels_each_members_prints():
    members = {
        "one": part("rounds: 1", "says"),
        "two": part("rounds: 2", "says"),
        "slow": part("rounds: 3", "says", "rate: 20Hz", "10ms"),
        "end": reader("slow", 1),
    }
    prints = [line for line in run(members).err.splitlines() if "I have" in line]
    assert sorted(prints) == ["one: I have 1", "slow: I have 3", "two: I have 2"]


def test_a_thread_circuit_of_32_members_runs():
    chain = {f"m{i}": reader(f"m{i - 1}", 10**9) for i in range(1, 31)}
    report = run({"m0": part(), **chain, "end": reader("m30", 5)}).json
    assert blame(report) == ("rig:end", "memory")
    assert all(member["values"]["wrong"] == 0 for member in report["tasks"])


def test_a_thread_circuit_with_a_core_that_is_missing_calls_no_hyplet():
    result = run({"here": part(function="says"), "away": part(cpu=1000)})
    assert "there is no CPU 1000; name a cpu that is online" in result.err
    assert "I have" not in result.err and result.out == ""


def test_a_thread_circuit_that_does_not_fit_is_refused():
    result = run({"one": part(budget="3ms"), "two": part(budget="3ms")})
    assert "rig.yaml:4:" in result.err and "rig:two" in result.err
    assert result.out == ""


def test_a_thread_circuit_with_too_many_outputs_is_refused():
    def driver(member):
        outputs = ", ".join(f"o{i}: LINE{member}_{i}" for i in range(32))
        return part(timing=f"rate: 10Hz, offlet: {{type: poller, outputs: {{{outputs}}}}}")

    result = run({f"m{member}": driver(member) for member in range(8)})
    assert "256 outputs, but the thread runtime can keep only 253" in result.err
