# SPDX-License-Identifier: MIT
"""What tells an operator of trouble: the journal, `status` beside systemctl, and the metrics."""

import json
import re

import pytest
from harness import LAB, OPERATOR, VISITOR, guest, hyplet_task, pc, source

pytestmark = guest(systemd=True)
INSTALLED = "/etc/offlet/tasks"
METRICS = "/var/lib/prometheus/node-exporter/offlet.prom"
# From the manual, since users copy them from there
IDS = dict(
    re.findall(r"(?m)^(\w[\w ]+), MESSAGE_ID=(\w+)$", source("docs/offletd.8.scd").read_text())
)
GOOD = f"{{rate: 10Hz, cpu: 1, hyplet: {{file: {LAB}/features.so, function: pair}}}}"
BAD = f"{{rate: 1kHz, cpu: 1, hyplet: {{file: {LAB}/mistakes.so, function: stray_store}}}}"


def entries(vm, selection):
    text = vm(f"journalctl --sync; journalctl -o json {selection}").out
    return [json.loads(line) for line in text.splitlines()]


def failures(vm, task):
    return entries(vm, f"-u offlet@{task} -p err MESSAGE_ID={IDS['A task has failed']}")


@pytest.mark.parametrize(
    ("name", "text", "fields"),
    [
        ("held", hyplet_task("mistakes", "stray_store"), {"RUNTIME": "offline"}),
        pytest.param(
            "threads",
            f"runtime: thread\ntasks:\n  good: {GOOD}\n  bad: {BAD}\n",
            {"RUNTIME": "thread", "MEMBER": "bad"},
            marks=pytest.mark.wide,
        ),
    ],
    ids=["held", "circuit on threads"],
)
def test_a_fault_is_one_entry_with_fields(vm, name, text, fields):
    vm.put(f"{INSTALLED}/{name}.yaml", text)
    vm(f"systemctl start offlet@{name} || true; await 'systemctl is-failed offlet@{name}'")
    fault = vm.status(name)["fault"]
    (entry,) = failures(vm, name)
    wanted = {"TASK": name, "REASON": "memory", "SYMBOL": "stray_store", "CPU": "1"}
    wanted |= fields | {"FILE": fault["file"], "LINE": str(fault["line"])}
    assert {key: entry.get(f"OFFLET_{key}") for key in wanted} == wanted
    assert entry["PRIORITY"] == "3" and "memory in stray_store() at " in entry["MESSAGE"]
    assert [other["MESSAGE"] for other in entries(vm, f"-t offlet-{name}")] == [entry["MESSAGE"]]
    vm(f"offletctl reset {name}")


def test_the_daemon_logs_cores_and_a_killed_task_once(vm):
    vm.put(f"{INSTALLED}/shot.yaml", f"tasks:\n  a: {GOOD}\n  b: {GOOD}\n")
    vm(
        "systemctl reset-failed; systemctl start offlet@shot; systemctl kill -s KILL offlet@shot\n"
        "await 'offletctl status shot | grep \"shot: failed\"'; systemctl restart offletd"
    )
    assert "shot: systemd shows no" not in vm("offletctl status shot", 1).out
    (entry,) = failures(vm, "shot")
    assert (entry["OFFLET_TASK"], entry["OFFLET_REASON"]) == ("shot", "killed")
    assert [
        (entry["MESSAGE_ID"], entry["MESSAGE"])
        for entry in entries(vm, "-u offletd -n 2 OFFLET_CPU=1 _COMM=offletd PRIORITY=6")
    ] == [
        (IDS["A core is taken"], "CPU 1 is taken from Linux, for a task"),
        (IDS["A core is returned"], "CPU 1 is returned to Linux"),
    ]

    vm("systemctl reset-failed; systemctl start offlet@typo || true")
    listing = vm(f"{VISITOR} offletctl status", 1).out
    assert "shot: systemd shows no failure" in listing and "`offletctl reset shot`" in listing
    assert "typo: offlet@typo.service has failed" in listing
    assert "offlet@typo.service has failed" in vm("offletctl status typo", 1).err
    assert "there is no task 'typo'" in vm("journalctl -u offlet@typo -p err").out

    refusal = vm(f"{OPERATOR} offletctl reset nobody typo shot", 1).err
    assert refusal.count("\n") == 1 and "there is no task 'nobody'" in refusal
    status = vm.status()
    assert status["failed_units"] == [] and "shot" not in [task["name"] for task in status["tasks"]]


def samples(text):
    pc("promtool check metrics", input=text.encode())
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    return {series.removeprefix("offlet_"): float(value) for series, value in lines}


def test_the_timer_writes_every_enabled_task_with_or_without_the_daemon(vm):
    vm.put(
        f"{INSTALLED}/up.yaml", hyplet_task("features", "pair", "rate: 10Hz", params="angle: 0.25")
    )
    vm(
        "systemctl reset-failed; systemctl --root=/ enable offlet@up offlet@down\n"
        "systemctl start offlet@up; systemctl start offlet-metrics.timer\n"
        f"await 'test -e {METRICS}'; systemctl stop offlet-metrics.timer"
    )
    found = samples(vm(f"{VISITOR} cat {METRICS}").out)
    common = {
        'task_enabled{task="up"}': 1,
        'task_enabled{task="down"}': 1,
        'task_running{task="up"}': 1,
        'task_running{task="down"}': 0,
        'task_state{task="up",state="running"}': 1,
        'task_state{task="down",state="stopped"}': 1,
    }
    wanted = common | {
        "daemon_up": 1,
        'value{task="up",name="real"}': 0.25,
        'param{task="up",name="left"}': 1,
        'core_state{cpu="1",state="held"}': 1,
        'core_tasks{cpu="1"}': 1,
    }
    assert {series: found.get(series) for series in wanted} == wanted
    assert 0 < found['core_admitted_load_ratio{cpu="1"}'] < 1
    assert 0 <= found['core_load_ratio{cpu="1"}'] <= 1

    found = samples(vm(f"systemctl stop offletd; {VISITOR} offletctl metrics").out)
    assert found["daemon_up"] == 0 and common.items() <= found.items()
    vm(
        "test $(systemctl is-active offletd) = inactive; systemctl stop offlet@up; rm /etc/systemd/system/*.wants/offlet@{up,down}.service"
    )
