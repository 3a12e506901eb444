# SPDX-License-Identifier: MIT
"""Outputs obey on a held core: beside neighbours, at a stop, and behind another's long call.

Under --icount, as in test_exact.py, which says how these periods were chosen.
"""

import pytest
from harness import OPERATOR, VISITOR, guest, hyplet_task, online_hyplet

pytestmark = guest(icount=True)


def pwm(head, width_ns):
    offlet = "{type: poller, outputs: {out: RIG20}}"
    return f"{head}\nofflet: {offlet}\nhyplet: {{file: pwm, params: {{width_ns: {width_ns}}}}}"


def test_a_neighbour_costs_pwm_and_stepper_no_edge(vm):
    vm.start("blink", "cpu: 1\nrate: 10Hz\nofflet: {type: timer, toggle: RIG21}")
    edges = vm.rig("RIG20")[1]
    head = "cpu: 1\nperiod: 21ms\nphase: 500us"
    report = vm.run(pwm(head, 12_600_000), "--for 105ms --json").json
    assert (report["cycles"], report["timed_edges"]) == (5, 5)
    # The last edge may wait for Linux, which shares the clock. One that was dropped waits 8.4 ms.
    assert vm.rig("RIG20")[:2] == (0, edges + 10)
    assert 12_599_500 < vm.rig("RIG20")[2] < 12_600_500 + report["max_extra_lateness_ns"]

    stepper = """
offlet: {type: poller, inputs: {limit: RIG22}, outputs: {pulse: RIG23, dir: RIG24}}
hyplet: {file: stepper, params: {target: 1000, speed: 160}}"""
    edges = vm.rig("RIG23")[1]
    assert vm.run(head + stepper, "--for 105ms --json").json["values"]["position"] == 17
    assert vm.rig("RIG23")[1] == edges + 34
    assert vm.finish("blink")["missed"] == 0


def test_a_pulse_that_a_neighbour_pushes_into_the_next_period_is_ended_and_counted(vm):
    head = "cpu: 1\nperiod: 21ms\nphase: {}us\nbudget: {}"
    vm.start(
        "hog", hyplet_task("handlers", "grind", head.format(0, "5ms"), params="turns: 1000000")
    )
    edges = vm.rig("RIG20")[1]
    report = vm.run(pwm(head.format(100, "20us"), 20_500_000), "--for 84ms --json").json
    vm.finish("hog")
    assert vm.rig("RIG20")[:2] == (0, edges + 8)
    assert report["overruns"] >= 3


def test_a_stop_needs_no_daemon_and_cuts_no_pulse(vm):
    vm.start("servo", pwm("period: 26ms\nphase: 500us", 25_000_000))
    refusal = vm(f"{VISITOR} sh -c 'echo servo >/proc/offlet/stop'", status=None)
    assert "Permission denied" in refusal.err
    vm(f"""
        pkill -STOP offletd; trap 'pkill -CONT offletd' EXIT
        {OPERATOR} sh -c 'echo servo >/proc/offlet/stop'
        grep '^servo 1 stopped' /proc/offlet/tasks
        """)
    vm("await '! kill -0 $(cat servo.pid)'")
    level, _, high_ns = vm.rig("RIG20")
    assert (level, vm("cat servo.json").json["state"]) == (0, "stopped")
    assert high_ns > 24_999_500


@online_hyplet
def test_a_long_call_holds_up_neither_another_task_nor_its_own_pins(vm):
    def grinder(head, line, turns):
        offlet = f"{{type: poller, outputs: {{out: {line}}}}}"
        return hyplet_task("handlers", "grind", head, offlet, f"turns: {turns}")

    vm.start("other", grinder("interrupt: {timer: 10ms, unguarded: true}", "RIG26", 0))
    vm.put("slow.yaml", grinder("rate: max\nbudget: 1s", "RIG25", 1_000_000))
    # One command, since between two QEMU gives a busy held core the clock until its budget ends.
    # A set returns as the next call begins. These calls take 0.6 s, or twice that beside Linux.
    out = vm("""
        show() { awk -v line=$1 '$1 == line { print $2 }' /proc/offlet_rig; }
        offletctl run slow.yaml >/dev/null &
        await "grep '^slow .* running [1-9]' /proc/offlet/tasks"
        show RIG25; show RIG26
        offletctl set slow turns=300000000
        offletctl set slow turns=300000000 2>/dev/null & setter=$!
        sleep 0.1
        kill -KILL $(cat other.pid); sleep 0.02
        show RIG26; awk '$1 == "other" { print $3 }' /proc/offlet/tasks
        echo slow >/proc/offlet/stop & sleep 0.07
        show RIG25; awk '$1 == "slow" { print $3 }' /proc/offlet/tasks
        kill -0 $setter; wait
        show RIG25
        """).out
    assert out.split() == ["1", "1", "0", "failed", "0", "running", "0"]


def test_a_read_that_fails_is_no_low_level(vm):
    vm.wire("RIG27 level 1")
    offlet = "{type: poller, inputs: {a: RIG27}, outputs: {out: RIG28}}"
    vm.start(
        "reader", hyplet_task("features", "mirror", "rate: 50\ntrust_gpio_driver: true", offlet)
    )
    vm.wire("RIG27 broken 5")
    report = vm("await '! kill -0 $(cat reader.pid)'; cat reader.json").json
    vm.wire("RIG27 level 0")
    assert (report["fault"]["reason"], report["values"]["seen"]) == ("device", 1)
    assert vm.rig("RIG28")[0] == 0


@pytest.fixture
def board(vm):
    """The settings that a board gets: none of the lab's slices. Yields a way to set the others."""

    def tune(**parameters):
        for name, value in parameters.items():
            vm(f"echo {value} >/sys/module/hyplet/parameters/{name}")

    # A task's runaways outlast its restarts, so forget those of earlier tests.
    vm("offletctl reset task", None)
    tune(grace_us=0)
    yield tune
    tune(grace_us=1, stall_us=0, bounces=0)


def lingering(busy_us, keys="period: 53ms\nphase: 500us"):
    head = f"{keys}\nbudget: 100us"
    return hyplet_task("handlers", "linger", head, params=f"long_call: 1, busy_ns: {busy_us}000")


@pytest.mark.parametrize("trouble", [{}, {"stall_us": 3000}, {"bounces": 50}], ids=str)
def test_on_a_board_one_stall_is_counted_and_survived(vm, board, trouble):
    board(**trouble)
    report = vm.run(lingering(120), "--for 159ms --json").json
    assert (report["cycles"], report["over_budget"], report["runaways"]) == (3, 1, 0)


@pytest.mark.parametrize(("grace", "cut_ns"), [("", 200_000), ("grace: 0us", 100_000)])
def test_on_a_board_a_runaway_gets_its_grace_and_no_more(vm, board, grace, cut_ns):
    report = vm.run(lingering(900, f"period: 53ms\nphase: 500us\n{grace}"), status=1).json
    ran_ns = report["fault"]["time_ns"] - (report["started_ns"] + 53_000_000)
    assert (report["over_budget"], report["runaways"]) == (1, 1)
    assert cut_ns <= ran_ns < cut_ns + 1000


@online_hyplet
def test_on_a_board_an_online_call_has_its_grace_too(vm, board):
    report = vm.run(lingering(120, "interrupt: {timer: 53ms}"), "--for 159ms --json").json
    assert (report["cycles"], report["over_budget"], report["runaways"]) == (3, 1, 0)
    report = vm.run(lingering(900_000, "interrupt: {timer: 53ms}"), status=1).json
    assert (report["over_budget"], report["runaways"]) == (1, 1)


@pytest.mark.parametrize("name", ["pwm", "stepper"])
def test_on_a_board_the_stock_files_run(vm, board, name):
    report = vm(f"offletctl run /usr/share/offlet/tasks/{name}.yaml --for 60ms --json").json
    assert report["state"] == "stopped" and report["timed_edges"] > 0
