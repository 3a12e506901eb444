# SPDX-License-Identifier: MIT
"""Task files' hyplets: what they can do, and what happens when they go wrong."""

import math
from pathlib import Path

import pytest
from harness import HYPLET_CC, LAB, hyplet_task, online_hyplet, pc, source

OUTPUT = "{type: poller, outputs: {out: GPIO17}}"
SHARED = "cpu: 1\nrate: 1kHz\nbudget: 100us"


@pytest.mark.parametrize(
    ("function", "reason", "detail", "symbol"),
    [
        ("endless", "runaway", "budget", "endless"),
        ("wfe_loop", "runaway", "budget", "wfe_loop"),
        ("stray_load", "memory", "wasn't given", "stray_load"),
        ("stray_store", "memory", "wasn't given", "stray_store"),
        ("kernel_store", "memory", "wasn't given", "kernel_store"),
        ("text_store", "memory", "wasn't given", "text_store"),
        ("overflow", "memory", "stack", "descend"),
        ("jump_into_data", "memory", "outside its text", "not_code"),
        ("privileged", "instruction", "privileged", "privileged"),
        ("mask_interrupts", "instruction", "privileged", "mask_interrupts"),
        ("stop_the_timer", "instruction", "privileged", "stop_the_timer"),
        ("system_call", "syscall", "system call", "system_call"),
    ],
)
def test_a_mistake_fails_its_task_alone(vm, function, reason, detail, symbol):
    vm.start("neighbour", hyplet_task("features", "count", SHARED))
    result = vm.run(
        hyplet_task("mistakes", function, SHARED, OUTPUT), "--for 20s --json", 1, name=function
    )
    report, fault = result.json, result.json["fault"]

    assert (report["state"], report["cycles"], fault["reason"]) == ("failed", 11, reason)
    assert (report["runaways"], report["faults"]) == ((1, 0) if reason == "runaway" else (0, 1))
    assert detail in fault["detail"] and fault["symbol"] == symbol and symbol in result.err
    assert [level for _, level in vm.edges()[-2:]] == [1, 0]
    assert f"offlet:{function}" in vm("gpioinfo GPIO17").out
    assert fault["pc"] in vm(f"grep '^{function} ' /proc/offlet/tasks").out
    neighbour = vm.finish("neighbour")
    assert (neighbour["state"], neighbour["values"]["wrong"]) == ("stopped", 0)


def test_a_fault_has_a_file_and_a_line_and_is_kept_across_restarts(vm):
    lines = source("tests/hyplets/mistakes.c").read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if text.startswith("MISTAKE(stray_store"))
    bad = hyplet_task("mistakes", "stray_store", offlet=OUTPUT)
    vm.run(bad, status=1, name="again")
    assert f"mistakes.c:{line}" in vm.run(bad, "", 1, name="again").err
    assert f"mistakes.c:{line}" in vm("offletctl status", 1).out
    assert "reset it" in vm.run(bad, status=1, name="other").err

    report = vm.run(hyplet_task("features", "count", offlet=OUTPUT), name="again").json
    assert (report["state"], report["faults"], report["fault"]["symbol"]) == (
        "stopped",
        2,
        "stray_store",
    )
    vm("offletctl reset again")
    assert "no task 'again'" in vm("offletctl status again", 1).err


@pytest.mark.parametrize(
    "head",
    [
        "rate: 1kHz",
        "rate: 1kHz\nruntime: thread",
        pytest.param("interrupt: {timer: 1ms}", marks=online_hyplet),
    ],
    ids=["offline", "thread", "online"],
)
def test_a_failed_assert_has_its_text_and_line(vm, head):
    task = hyplet_task("asserts", "step", head, OUTPUT)
    report = vm.run(task, "--for 20s --json", 1, name="checked").json
    fault = report["fault"]
    assert (report["values"]["calls"], report["faults"], fault["reason"]) == (10, 1, "assert")
    assert (Path(fault["file"]).name, fault["line"], fault["symbol"]) == ("asserts.c", 10, "step")
    assert [level for _, level in vm.edges()[-2:]] == [1, 0]
    assert "assert(calls < 10) failed" in vm("offletctl status checked", 1).out
    vm("offletctl reset checked")


def test_a_simulation_on_a_board_finds_an_overflow_of_the_stack(vm):
    vm.put("deep.yaml", hyplet_task("mistakes", "overflow"))
    report = vm("offletctl simulate deep.yaml --for 1s --json", 1).json
    assert report["cycles"] == 10 and "overflowed its stack" in report["fault"]["detail"]


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_set_changes_parameters_all_at_once(vm, runtime):
    vm.start(
        "pair",
        hyplet_task("features", "pair", f"rate: 20kHz\nruntime: {runtime}", params="angle: 2"),
    )
    assert vm.status("pair")["params"] == {"left": 1, "right": 1, "angle": 2.0}
    vm("for n in 2 3 4 5 6; do offletctl set pair left=$n right=$n angle=-0.125; done")
    for words, message in [
        ("left=9 rigth=9", "unknown parameter 'rigth'"),
        ("left=9 right=1.5", "whole number"),
        ("left", "KEY=VALUE"),
    ]:
        assert message in vm(f"offletctl set pair {words}", 1).err
    report = vm.finish("pair")
    values = report["values"]
    assert (values["calls"], values["wrong"], values["real"]) == (6, 0, -0.125)
    assert values["seen"] > report["started_ns"]


def test_floating_point_libm_and_memcpy_work(vm):
    values = vm.run(hyplet_task("features", "maths", "rate: 20Hz")).json["values"]
    expected = math.sin(0.5) * math.exp(0.5) + 0.5**1.5 + math.atan2(0.5, 2)
    assert (values["real"], values["seen"], values["wrong"]) == (
        pytest.approx(expected, rel=1e-14),
        51,
        0,
    )


@pytest.mark.parametrize("function", ["rounding", "registers"])
def test_each_call_starts_with_clean_registers(vm, function):
    values = vm.run(hyplet_task("features", function)).json["values"]
    assert values["calls"] > 0 and values["wrong"] == 0


# Prints a time that the hyplet saw, between two readings of CLOCK_MONOTONIC_RAW. It waits until
# CLOCK_MONOTONIC is so far ahead that no time on that clock could lie between them.
BRACKET_THE_HYPLETS_TIME = """
import json, subprocess, time
def raw_ns():
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
def seen_ns():
    report = subprocess.check_output(["offletctl", "status", "clock", "--json"])
    return json.loads(report)["values"]["seen"]
while True:
    before, monotonic = raw_ns(), time.monotonic_ns()
    seen = stale = seen_ns()
    while seen == stale:
        seen = seen_ns()
    after = raw_ns()
    if after < monotonic:
        break
print(before, seen, after)
"""


def test_the_clock_is_monotonic_raw(vm):
    clock = "python3 -Sc 'import time; print(time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW))'"
    before = int(vm(clock).out)
    seen = vm.run(hyplet_task("features", "count")).json["values"]["seen"]
    assert before < seen < int(vm(clock).out)

    # A tick of 11,000 us makes CLOCK_MONOTONIC gain a tenth, as NTP might, and leaves the raw clock.
    vm.start("clock", hyplet_task("features", "count"))
    script = "busybox adjtimex -qt 11000; python3 -S -; busybox adjtimex -qt 10000"
    before, seen, after = map(int, vm(script, stdin=BRACKET_THE_HYPLETS_TIME.encode()).out.split())
    vm.finish("clock")
    assert before < seen < after


def test_prints_reach_stderr_and_logs_as_plain_text(vm):
    line = "cycle 1: 0.50    ok 0xff z \\x1b[31m%n\n"
    assert vm.run(hyplet_task("features", "greet", params="right: 2")).err.endswith(line)
    assert vm("offletctl logs task").out.endswith(line)


def test_a_full_print_ring_drops_and_counts(vm):
    result = vm.run(hyplet_task("features", "flood", "period: 2s"), "--for 1s --json")
    assert result.json["lost"] > 0
    assert result.json["lost"] + len(result.err.splitlines()) == 1000


def test_nothing_done_to_the_file_reaches_the_running_hyplet(vm):
    vm(f"cp {LAB}/features.so own.so")
    vm.start("own", "rate: 1kHz\nofflet: timer\nhyplet: {file: ./own.so, function: count}")
    vm(
        f"dd if=/dev/zero of=own.so bs=1k count=64 conv=notrunc; cp {LAB}/mistakes.so own.so; rm own.so"
    )
    cycles = vm.status("own")["cycles"]
    vm(f"await '[ $(offletctl status own --json | jq .values.calls) -gt {cycles} ]'")
    report = vm.finish("own")
    assert (report["state"], report["values"]["calls"]) == ("stopped", report["cycles"])


def test_only_signed_hyplets_run_once_a_key_is_installed(vm):
    pc(f"{HYPLET_CC} -o own.so {source('tests/hyplets/handlers.c')}")
    pc(
        "for key in good other; do minisign -GW -p $key.pub -s $key.key; minisign -S -s $key.key -m own.so -x $key.sig; done"
    )
    pc("minisign -Sl -s good.key -m own.so -x legacy.sig")
    for name in ("own.so", "good.pub", "good.sig", "other.sig", "legacy.sig"):
        vm.put(name, Path(name).read_bytes())
    text = "rate: 1kHz\nofflet: timer\nhyplet: {file: ./own.so, function: nothing}"

    vm("mkdir /etc/offlet/keys; cp good.pub /etc/offlet/keys")
    assert "has no signature" in vm.run(text, status=1).err
    assert "has no signature" in vm("embed periodic", 1).err
    vm("cp other.sig own.so.minisig")
    assert "isn't trusted" in vm.run(text, status=1).err
    for signature in ("legacy.sig", "good.sig"):
        vm(f"cp {signature} own.so.minisig")
        assert vm.run(text).json["cycles"] > 0
    vm("echo >>own.so")
    assert "doesn't match" in vm.run(text, status=1).err
    vm("rm -r /etc/offlet/keys own.so*")


def test_the_tutorial_runs_on_a_held_core(vm):
    pc(f"{HYPLET_CC} -o spindle.so {source('examples/spindle.c')}")
    vm.put("spindle.so", Path("spindle.so").read_bytes())
    result = vm.run(source("examples/spindle.yaml").read_text(), "--for 1s --format csv")
    assert [row["count"] for row in result.rows[:3]] == ["1", "2", "3"]
    assert "braking at 3" in result.err
    assert vm.rig("GPIO13")[0] == 0
