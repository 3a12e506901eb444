# SPDX-License-Identifier: MIT
"""Call times and the worst cycles of real calls. test_exact.py says what --icount gives.

tests/unit/test_cycle_times.c has each cause of lateness, and the sums.
"""

from harness import LAB, guest, online_hyplet

pytestmark = guest(icount=True)


def computing(work_us):
    """What Linux does counts against a call's time, and the grace has room for that."""
    hyplet = f"{{file: {LAB}/sharing.so, function: compute, params: {{thousands: {work_us}}}}}"
    return f"budget: {work_us + work_us // 50 + 4}us, grace: 30ms, hyplet: {hyplet}"


def assert_calls_take(report, work_us):
    """A thousand instructions come with a few more for their loop, and a call with its entry."""
    calls = report["call_ns"]
    assert calls["samples"] == report["cycles"] > 0
    assert 1000 * work_us <= calls["min"] <= 1020 * work_us + 200
    assert calls["min"] <= calls["mean"] <= calls["max"]
    assert calls["min"] <= calls["p99"] <= calls["max"]


def test_a_held_core_times_calls_and_names_the_neighbour_that_it_waited_for(vm):
    """The fast member interrupts the hog's calls, for two fifths of the time."""
    text = f"""tasks:
  fast: {{cpu: 1, period: 250us, {computing(100)}}}
  hog: {{cpu: 1, period: 10ms, {computing(3000)}}}
  patient: {{cpu: 1, period: 20ms, {computing(2)}}}
"""
    report = vm.run(text, "--for 100ms --json", name="three").json
    fast, hog, patient = report["tasks"]
    assert_calls_take(fast, 100)
    assert_calls_take(hog, 3000)
    assert_calls_take(patient, 2)
    worst = patient["worst"]
    assert len(worst) == patient["cycles"] == 5
    assert worst[0]["lateness_ns"] == patient["lateness_ns"]["max"] > 4_500_000
    # While the task starts, Linux may pause the core for longer than the hog's call takes.
    causes = [(cycle["cause"], cycle["behind"]) for cycle in worst]
    assert causes.count(("call", "three:hog")) >= 3, worst


@online_hyplet
def test_an_online_hyplets_calls_are_timed(vm):
    hyplet = f"{{file: {LAB}/handlers.so, function: nothing}}"
    report = vm.run(f"{{interrupt: {{timer: 1ms}}, hyplet: {hyplet}}}", "--for 30ms --json").json
    assert report["call_ns"]["samples"] == report["cycles"] > 0
    # Each call borrows the core's vectors and page table.
    assert 50 < report["call_ns"]["min"] <= report["call_ns"]["max"] < 1000
    assert (report["worst"][0]["cause"], report["worst"][0]["behind"]) == ("linux", None)
