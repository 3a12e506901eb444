# SPDX-License-Identifier: MIT
"""Faster tasks interrupt slower hyplets on a held core. test_exact.py says what --icount gives.

test_counts.py shows that the faster task's pin doesn't move.
"""

import pytest
from harness import LAB, arm64_only, guest

pytestmark = guest(icount=True)
only_for_arm64 = arm64_only("the lab builds that kernel for arm64 only")

# Period, and microseconds of work. Each works for longer than the period before it, so the last is
# interrupted by a call that is interrupted by a call that is interrupted.
LEVELS = {"first": (50, 2), "second": (510, 60), "third": (4100, 520), "fourth": (31000, 4200)}
SEEDS = {"first": 1, "second": 6, "third": 11, "fourth": 12}


def level(name, function="keep_registers", bad_call=-1):
    """What Linux does counts against a call's time, and the grace has room for that."""
    period_us, work_us = LEVELS[name]
    params = f"{{thousands: {work_us}, seed: {SEEDS[name]}, bad_call: {bad_call}}}"
    return (
        f"{{cpu: 1, period: {period_us}us, budget: {work_us + 4}us, grace: 30ms, offlet: timer, "
        f"hyplet: {{file: {LAB}/sharing.so, function: {function}, params: {params}}}}}"
    )


def run_levels(vm, duration, status=0, **changed):
    members = {name: level(name) for name in LEVELS} | changed
    text = "tasks:\n" + "".join(f"  {name}: {keys}\n" for name, keys in members.items())
    report = vm.run(text, f"--for {duration} --json", status, name="nest").json
    return report, {task["name"].removeprefix("nest:"): task for task in report["tasks"]}


@pytest.mark.parametrize(
    "kernel",
    [
        "usual",
        pytest.param(
            "scs", marks=[guest(icount=True, kernel="scs"), pytest.mark.wide, only_for_arm64]
        ),
    ],
)
def test_registers_survive_three_levels_of_interruption(vm, kernel):
    _, members = run_levels(vm, "93ms")
    assert [task["values"]["spoilt_calls"] for task in members.values()] == [0] * 4
    for name in ("second", "third", "fourth"):
        values = members[name]["values"]
        # The last call may come after the faster members have finished.
        assert values["interrupted_calls"] >= values["calls"] - 1 >= 1


def test_time_spent_interrupted_is_not_charged_to_the_budget(vm):
    """The calls last a tenth longer than their budget. Only one that Linux pauses is over it."""
    _, members = run_levels(vm, "93ms")
    assert members["second"]["over_budget"] < members["second"]["cycles"] / 4


@pytest.mark.parametrize("culprit", LEVELS)
@pytest.mark.parametrize(
    ("function", "reason"), [("compute_for_ever", "runaway"), ("compute_and_stray", "memory")]
)
def test_the_right_level_is_blamed(vm, culprit, function, reason):
    """It goes wrong 1 ms into the slowest member's second call, or as soon after that as it can."""
    bad_call = 32_000 // LEVELS[culprit][0] + 1
    report, members = run_levels(vm, "2s", 1, **{culprit: level(culprit, function, bad_call)})
    assert (report["fault"]["task"], report["fault"]["reason"]) == (f"nest:{culprit}", reason)
    assert members[culprit]["values"]["calls"] == bad_call
    for name, task in members.items():
        assert task["runaways"] + task["faults"] == (name == culprit)
        assert task["values"]["spoilt_calls"] == 0


def test_an_interrupted_call_outlives_a_faster_neighbour(vm):
    """These are separate tasks. The slower is nearly always in mid-call when the faster fails."""
    slow = level("fourth").replace("period: 31000us", "period: 5500us")
    vm.start("slow", slow)
    for function, reason in ("compute_for_ever", "runaway"), ("compute_and_stray", "memory"):
        report = vm.run(level("second", function, 5), "--for 2s --json", 1).json
        assert report["fault"]["reason"] == reason
    report = vm.finish("slow")
    assert (report["fault"], report["values"]["spoilt_calls"]) == (None, 0)
    assert report["values"]["interrupted_calls"] > 0
