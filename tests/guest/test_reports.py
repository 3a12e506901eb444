# SPDX-License-Identifier: MIT
"""Call times, the worst cycles and a core's load, from a running task to each of their readers."""

import re
import xml.dom.minidom

import pytest
from harness import VISITOR, hyplet_task
from test_operators import ROOT, SERVICE

EACH_RUNTIME = pytest.mark.parametrize("runtime", ["offline", "thread"])


def task(runtime):
    return hyplet_task("features", "emit", f"rate: 100Hz\nbudget: 1ms\nruntime: {runtime}")


def properties(vm, path, interface):
    call = f"{SERVICE} {ROOT}/{path} org.freedesktop.DBus.Properties GetAll s {SERVICE}.{interface}"
    return plain(vm(f"{VISITOR} busctl -j call {call}").json["data"][0])


def plain(members):
    return {name: value["data"] for name, value in members.items()}


@EACH_RUNTIME
def test_a_running_task_shows_its_calls_its_causes_and_its_cores_load(vm, runtime):
    vm.start("busy", task(runtime))
    status = vm.status()
    (core,) = status["cores"] + status["thread_cores"]
    assert core in status["cores" if runtime == "offline" else "thread_cores"]
    assert (core["cpu"], core["tasks"]) == (1, ["busy"]) and 0 < core["load"] <= 1
    # The budget is a tenth of the period, and a step costs under a microsecond.
    assert 0.1 < core["admitted_load"] < 0.1001
    if runtime == "offline":
        mirrored = properties(vm, "core/1", "Core")
        assert mirrored["AdmittedLoad"] == core["admitted_load"] and mirrored["Load"] > 0
    text = vm("offletctl status; offletctl status busy").out
    assert re.search(r"(?m)^1 +(held|linux) +1 +<?[\d.]+% +10\.0%", text)
    assert re.search(r"(?s)worst [\d.]+\w+, \w.*calls: p99 \S+, max \S+, of 1ms\n", text)

    assert ">busy: " in vm("offletctl watch busy --for 50ms --format svg").out

    before = vm("offletctl stats busy --reset --json --require 'calls.max>0ns'").json
    after = vm.finish("busy")
    assert (
        before["call_ns"]["samples"] + (after["call_ns"] or {"samples": 0})["samples"]
        <= (after["cycles"])
    )
    last_ns = max(cycle["time_ns"] for cycle in before["worst"])
    assert all(cycle["time_ns"] > last_ns for cycle in after["worst"])
    assert vm.status()["thread_cores"] == []


def test_a_run_is_judged_and_plotted_and_dbus_mirrors_its_report(vm):
    options = "--for 200ms --json --output rows.svg --require 'cycles>0' --require 'max>1h'"
    result = vm.run(task("offline"), options, 1)
    report = result.json
    assert re.findall("fails '(.*?)'", result.err) == ["max>1h"] and report["state"] == "stopped"
    plot = xml.dom.minidom.parseString(vm("cat rows.svg").out).toxml()
    assert f"task: {report['cycles']} row" in plot and ">calls<" in plot

    mirrored = properties(vm, "task/task", "Task")
    assert plain(mirrored["CallNs"]) == pytest.approx(report["call_ns"])
    assert [plain(cycle) for cycle in mirrored["Worst"]] == [
        {key: value for key, value in cycle.items() if value is not None}
        for cycle in report["worst"]
    ]
    assert report["worst"][0]["lateness_ns"] == report["lateness_ns"]["max"]
