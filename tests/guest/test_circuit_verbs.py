# SPDX-License-Identifier: MIT
"""offletctl's verbs on a running circuit, and on its members."""

import re

import pytest
from harness import LAB, OPERATOR, VISITOR, guest, pc


def member(function, params="", file=f"{LAB}/features.so", more=""):
    hyplet = f"{{file: {file}, function: {function}, params: {{{params}}}}}"
    return f"{{rate: 100Hz, hyplet: {hyplet}, {more}}}"


def circuit(members, more=""):
    return "tasks:\n" + "".join(f"  {name}: {text}\n" for name, text in members.items()) + more


# `drive` holds GPIO17 high while goal.out is at most 5.
MEMBERS = {
    "goal": "{rate: 100Hz, hyplet: {file: mix, params: {a: 1}}}",
    "slope": "{rate: 100Hz, hyplet: {file: ramp, params: {target: goal.out, speed: 1000}}}",
    "talk": member("greet", "right: 2"),
    "tick": member("emit"),
    "drive": member(
        "mirror", more="offlet: {type: poller, outputs: {out: GPIO17}}, safe_if: [goal.out > 5]"
    ),
}
RECORD = "record: {rate: 100Hz, values: [goal.out, tick.calls]}\n"


def await_end(vm):
    return vm('await "! kill -0 $(cat rig.pid)"; cat rig.json').json


def await_status(vm, task, pattern):
    vm(f"await \"offletctl status {task} | grep '{pattern}'\"")


def check_status(vm):
    table = vm(f"{VISITOR} offletctl status").out
    assert re.findall(r"^( *rig\S*) +running", table, re.MULTILINE) == [
        "rig",
        *(f"  rig:{name}" for name in MEMBERS),
    ]
    assert re.search(r"slope +target=1 \(goal.out\)", vm("offletctl status rig").out)
    one = vm.status("rig:slope")
    assert (one["name"], one["wires"]) == ("rig:slope", {"target": "goal.out"})
    assert one["param_ranges"]["speed"]["least"] == 0

    # Three members have no budget, and the runtime gives them the shares that `check` showed.
    planned = vm("offletctl check --json rig.yaml").json["files"][0]["circuit"]["members"]
    budgets = {f"rig:{m['name']}": m["budget_ns"] for m in planned}
    assert {m["name"]: m["budget_ns"] for m in vm.status("rig")["tasks"]} == budgets


def check_set(vm):
    vm(f"{OPERATOR} offletctl set rig goal.a=6 slope.speed=2000")
    await_status(vm, "", "rig:drive  *held-safe")
    await_status(vm, "rig:slope", "out=6")
    assert vm.edges()[-1][1] == 0
    assert (
        'held_safe{task="rig:drive"} 1' in vm("offletctl stats rig:drive --format prometheus").out
    )

    wired = "'target' is wired to goal.out at /tmp/rig.yaml:3:62"
    for words, message in [
        ("rig goal.a=2 slope.target=3", wired),
        ("rig goal.a=2 slope.speed=-1", "-1 is out of range for parameter 'speed'"),
        ("rig:slope speed=5 target=3", wired),
        ("rig goal.a=2 slop.speed=1", "'slope'"),
        ("rig goal.a=2 speed=1", "MEMBER."),
    ]:
        assert message in vm(f"offletctl set {words}", 1).err
    params = vm.status("rig")["params"]
    assert (params["goal.a"], params["slope.speed"]) == (6, 2000)

    vm("offletctl set rig:goal a=2")
    await_status(vm, "rig:slope", "out=2")
    await_status(vm, "", "rig:drive  *running")
    assert vm.edges()[-1][1] == 1


def check_logs(vm):
    vm("await 'offletctl logs rig | grep \"cycle 1\"'")
    own = vm("offletctl logs rig:talk").out.splitlines()
    assert [line[:7] for line in own] == ["cycle 0", "cycle 1"]
    assert vm("offletctl logs rig").out.splitlines() == [f"talk: {line}" for line in own]
    assert vm("offletctl logs rig:goal").out == ""


def check_watch(vm):
    rows = vm("offletctl watch rig --format csv | head -4").rows
    assert list(rows[0]) == ["time_ns", "seq", "goal.out", "tick.calls"]
    assert [row["goal.out"] for row in rows] == ["2"] * 3
    first = vm("offletctl watch rig:tick --json | head -1").json
    assert first["calls"] == first["seq"] + 1


def check_stats(vm):
    def skipped():
        """Each member's cycles that are not in its lateness figures, to within a few"""
        return [m["cycles"] - m["lateness_ns"]["samples"] for m in vm.status("rig")["tasks"]]

    vm("offletctl stats rig:talk --reset")
    assert [count > 50 for count in skipped()] == [name == "talk" for name in MEMBERS]
    metrics = vm("offletctl stats rig --reset --format prometheus").out
    assert all(count > 50 for count in skipped())
    pc("promtool check metrics", input=metrics.encode())
    assert re.findall(r'task_running{task="rig:(\w+)"} 1', metrics) == list(MEMBERS)
    assert 'offlet_circuit_running{task="rig"} 1' in metrics


@pytest.mark.parametrize("runtime", ["offline", pytest.param("thread", marks=pytest.mark.wide)])
def test_a_circuit_and_its_members_are_shown_set_and_stopped(vm, runtime):
    vm.start("rig", circuit(MEMBERS, f"{RECORD}runtime: {runtime}\n"))
    await_status(vm, "rig:tick", "calls=[0-9][0-9][0-9]")
    check_status(vm)
    check_set(vm)
    check_logs(vm)
    check_watch(vm)
    check_stats(vm)

    for words in ("status rig:slop", "logs rig:slop", "set rig:slop speed=1", "stop rig:slop"):
        assert "did you mean rig:slope?" in vm(f"offletctl {words}", 1).err
    assert "did you mean rig:slope?" in vm("offletctl status rig.slope", 1).err
    assert "all of rig has stopped" in vm(f"{OPERATOR} offletctl stop rig:goal").err
    assert vm.edges()[-1][1] == 0
    assert {m["state"] for m in await_end(vm)["tasks"]} == {"stopped"}
    assert "a circuit of 5" in vm("offletctl stats rig.json").out
    vm("offletctl reset rig")
    assert "rig" not in vm("offletctl status --all").out


def test_a_failed_circuit_names_its_member_and_is_reset_whole(vm):
    bad = member("stray_store", "after: 1000000000", f"{LAB}/mistakes.so")
    vm.start("rig", circuit({"goal": MEMBERS["goal"], "drive": MEMBERS["drive"], "bad": bad}))
    assert "records nothing" in vm("offletctl watch rig --output none.csv", 1).err
    vm("test ! -e none.csv; offletctl set rig bad.after=0")
    assert await_end(vm)["fault"]["task"] == "rig:bad"
    assert "rig: rig:bad: memory in stray_store()" in vm("offletctl status", 1).out
    assert "another part of its circuit failed" in vm("offletctl status rig:goal", 1).out
    assert "use `offletctl reset rig`" in vm("offletctl reset rig:bad", 1).err
    vm("gpioinfo | grep offlet:; offletctl reset rig")
    assert "rig" not in vm("offletctl status --all").out


def test_a_file_with_a_colon_is_no_member_of_its_namesake(vm):
    lone = "rate: 100Hz\nofflet: timer\ncpu: 1\n"
    vm.start("axis", lone)
    vm("cp axis.yaml axis:x.yaml; offletctl run axis:x.yaml >/dev/null 2>&1 &")
    await_status(vm, "axis:x", "^axis_x: running")
    vm("offletctl stop axis:x; offletctl stop axis:x; offletctl reset axis:x")
    assert vm.status("axis")["state"] == "running"
    vm.finish("axis")


@guest(systemd=True)
def test_an_installed_circuit_is_started_reloaded_and_restarted_whole(vm):
    own = "/etc/offlet/tasks/rig-own.so"

    def install(members):
        vm.put("/etc/offlet/tasks/rig.yaml", circuit(members, RECORD))

    vm(f"cp {LAB}/features.so {own}")
    members = MEMBERS | {"tick": member("emit", file=own)}
    install(members)
    assert "use `offletctl start rig`" in vm("offletctl start rig:goal", 1).err
    vm(f"{OPERATOR} offletctl start rig; offletctl set rig slope.acceleration=9")
    started = vm.status("rig")["started_ns"]

    members["goal"] = members["goal"].replace("a: 1", "a: 3")
    install(dict(reversed(members.items())))
    vm("systemctl reload offlet@rig || { journalctl -u offlet@rig; exit 1; }")

    members["goal"] = members["goal"].replace("a: 3", "a: 4")
    install(members | {"slope": members["slope"].replace("goal.out", "tick.calls")})
    assert "changed in more than its parameters" in vm("offletctl reload rig", 1).err
    install(members)
    for verb in ("reload", "restart"):
        assert f"use `offletctl {verb} rig`" in vm(f"offletctl {verb} rig:goal", 1).err
    before = vm.status("rig")
    assert (before["params"]["goal.a"], before["params"]["slope.acceleration"]) == (3, 0)

    install(dict(reversed(members.items())))
    vm(f"echo >>{own}; systemctl reload offlet@rig || {{ journalctl -u offlet@rig; exit 1; }}")
    report = vm.status("rig")
    assert (report["started_ns"], report["params"]["goal.a"]) == (started, 4)
    pairs = zip(before["tasks"], report["tasks"], strict=True)
    changed = [new["name"] for old, new in pairs if old["hyplet_digest"] != new["hyplet_digest"]]
    assert changed == ["rig:tick"]

    vm(f"{OPERATOR} offletctl restart rig")
    report = vm.status("rig")
    assert report["started_ns"] > started and report["params"]["goal.a"] == 4
    vm(f"{OPERATOR} offletctl stop rig:drive")
    assert vm("systemctl is-active offlet@rig", 3).out == "inactive\n"
    vm(f"offletctl reset rig; rm /etc/offlet/tasks/rig.yaml {own}")
