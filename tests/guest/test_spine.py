# SPDX-License-Identifier: MIT
"""The main job: a timer on a held core, and the core's way out of Linux and back."""

import pytest
from harness import CPUS, HIGH, SPAWN_DAEMON, TIMER, guest, hyplet_task, source

pytestmark = pytest.mark.quick

TOGGLE = source("tasks/timer-20khz.yaml").read_text()


def test_the_core_leaves_linux_and_comes_back(vm):
    vm.start("timer", TOGGLE)
    assert vm.offline() == "1"
    assert "CPU1" not in vm("head -1 /proc/interrupts").out
    assert "offlet:timer" in vm("gpioinfo GPIO17").out
    assert vm(f"echo 1 >{CPUS}/cpu1/online", 1).err.endswith("Device or resource busy\n")
    assert [(core["cpu"], core["state"], core["tasks"]) for core in vm.status()["cores"]] == [
        (1, "held", ["timer"])
    ]
    vm("rmmod hyplet", 1)

    report = vm.finish("timer")
    assert (report["state"], report["runtime"], report["cpu"], report["emulated"]) == (
        "stopped",
        "offline",
        1,
        True,
    )
    assert vm.offline() == ""
    assert vm("taskset 2 cut -d' ' -f39 /proc/self/stat").out == "1\n"


def test_a_core_that_was_offline_stays_offline(vm):
    vm(f"echo 0 >{CPUS}/cpu1/online")
    assert vm.run("cpu: 1\n" + TOGGLE).json["cycles"] > 0
    assert vm.offline() == "1"
    vm(f"echo 1 >{CPUS}/cpu1/online")


def test_qemu_sees_one_edge_for_each_cycle(vm):
    before = len(vm.edges())
    report = vm(f"offletctl run {TIMER} --for 500ms --json").json
    levels = [level for _, level in vm.edges()[before:]]
    levels = levels[levels.index(1) :]
    # After an odd number of cycles, going safe is one more edge.
    assert levels == [1, 0] * ((report["cycles"] + 1) // 2)
    assert report["cycles"] + report["missed"] == 10000
    assert sum(bucket["count"] for bucket in report["lateness_ns"]["histogram"]) == report["cycles"]


def test_the_report_has_a_histogram(vm):
    text = vm(f"offletctl run {TIMER} --for 100ms").out
    assert "emulated" in text and "p99" in text and "###" in text and "\033" not in text


def test_a_counting_hyplet_agrees_with_cycles(vm):
    report = vm.run(hyplet_task("features", "count", "rate: 20kHz")).json
    assert report["values"]["calls"] == report["cycles"] > 0
    assert report["values"]["wrong"] == 0


@pytest.mark.parametrize(
    ("signal", "state"), [("INT", "stopped"), ("TERM", "stopped"), ("KILL", "failed")]
)
def test_a_signal_leaves_the_pin_safe_and_the_core_in_linux(vm, signal, state):
    vm.start("high", HIGH)
    assert vm.edges()[-1][1] == 1
    vm.signal("high", signal)
    vm(f"await 'grep -x 0-1 {CPUS}/online'")
    assert vm.edges()[-1][1] == 0
    assert vm.status("high")["state"] == state
    assert ("offlet:high" in vm("gpioinfo GPIO17").out) == (state == "failed")


def unplugs(vm):
    return vm("dmesg | grep -c -E 'CPU[0-9]( killed|: off)'", None).out


@pytest.mark.parametrize(
    ("before", "text", "message", "after"),
    [
        ("", "cpu: 7\n" + TOGGLE, "task.yaml:1:6: error: there is no CPU 7", ""),
        ("", TOGGLE.replace("GPIO17", "GPIO99"), "task.yaml:5:11: error: unknown line GPIO99", ""),
        ("", TOGGLE.replace("GPIO17", "gpio17"), "did you mean GPIO17?", ""),
        ("gpioset -z -C squatter GPIO17=0", TOGGLE, "is busy: squatter has it", "pkill gpioset"),
        (
            f"echo 0 >{CPUS}/cpu1/online",
            "cpu: 0\n" + TOGGLE,
            "last online core",
            f"echo 1 >{CPUS}/cpu1/online",
        ),
    ],
    ids=["no such cpu", "unknown line", "misspelt line", "busy line", "last core"],
)
def test_refusals_come_before_anything_is_unplugged(vm, before, text, message, after):
    vm(before)
    count = unplugs(vm)
    result = vm.run(text, status=1)
    assert message in result.err and "hint: " in result.err
    assert unplugs(vm) == count
    vm(after)


def test_a_core_can_be_held_with_no_task(vm):
    vm("offletctl core hold 1")
    vm.run(TOGGLE)
    assert vm.offline() == "1"
    assert vm.status()["cores"][0]["kept"]
    vm("offletctl core release 1")
    assert vm.offline() == ""
    assert "not held" in vm("offletctl core release 1", 1).err


def test_the_boot_core_can_be_held_too(vm):
    assert vm.run("cpu: 0\n" + TOGGLE).json["cpu"] == 0
    assert vm.offline() == ""


def test_a_task_outlives_the_daemon(vm):
    vm.start("timer", TOGGLE)
    started = vm.status("timer")["started_ns"]
    vm("pkill -KILL offletd")
    assert "systemctl start offletd" in vm("offletctl status", 1).err
    vm(f"{SPAWN_DAEMON} await 'offletctl status'")
    assert vm.status("timer")["started_ns"] == started

    vm("pkill -KILL offletd")
    vm.finish("timer")
    assert vm.offline() == "1"
    vm(f"{SPAWN_DAEMON} await 'grep -x 0-1 {CPUS}/online'")


def test_the_daemon_outlives_the_bus(vm):
    vm.start("timer", TOGGLE)
    vm(
        "pkill dbus-daemon; await '! pgrep dbus-daemon'; rm -f /run/dbus/pid; dbus-daemon --system --fork --nosyslog"
    )
    vm("await 'offletctl status timer'")
    assert vm.finish("timer")["state"] == "stopped"
    assert vm.offline() == ""


@guest(cpus=3)
def test_other_cores_come_and_go_beside_a_held_one(vm):
    vm.start("timer", TOGGLE)
    assert vm.status("timer")["cpu"] == 2
    vm(f"echo 0 >{CPUS}/cpu1/online; echo 1 >{CPUS}/cpu1/online")
    vm.start("second", "rate: 10Hz\nofflet: timer")
    assert vm.offline() == "1-2"
    assert "no core is free" in vm.run("rate: 10Hz\nofflet: timer", status=1).err
    assert vm.finish("timer")["state"] == vm.finish("second")["state"] == "stopped"
