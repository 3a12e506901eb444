# SPDX-License-Identifier: MIT
"""The steps that the quick upgrade in test_versions.py shares with the whole one in test_packages.py."""

import frozen_builds
from harness import TIMER, source

VERSION = source("kmod/VERSION").read_text().strip()

PULSES = """cpu: {cpu}
rate: 10Hz
budget: 200us
offlet: {{type: poller, inputs: {{in: {input}}}, outputs: {{out: {output}}}}}
hyplet: ./all_services.so
"""


def build_for_guest(release):
    """all_services.so for PULSES, and the program `released`."""
    services = source("tests/hyplets/all_services.c")
    return [
        frozen_builds.hyplet(release, services, frozen_builds.GUEST),
        frozen_builds.program(release),
    ]


def start_program(vm, environment=""):
    """It keeps the library that it starts with, and runs a hyplet whenever it is asked to."""
    vm(
        f"mkfifo requests; {environment} ./released on-request <>requests >answers 2>&1 & echo $! >program.pid"
    )
    assert ask_program(vm) == "counted to 3"


def ask_program(vm):
    """What the program says when it is told to run a hyplet."""
    return vm(
        "lines=$(wc -l <answers); echo >requests\n"
        "await '[ $(wc -l <answers) -gt $lines ]'; tail -1 answers"
    ).out.strip()


def loaded_version(vm):
    return vm("cat /sys/module/hyplet/version").out.strip()


def check_the_task_runs_on(vm, release, before):
    manager = "org.offlet.Offlet1 /org/offlet/Offlet1 org.offlet.Offlet1.Manager"
    assert VERSION in vm(f"busctl get-property {manager} Version").out
    assert loaded_version(vm) == release and vm.status()["module_outdated"]
    after = vm.status("motor")
    same = ["state", "started_ns", "cpu", "period_ns", "budget_ns", "params", "fingerprint"]
    assert [after[key] for key in same] == [before[key] for key in same]
    assert after["cycles"] > before["cycles"] and after["values"]["pulses"] > before["cycles"]
    assert after["lateness_ns"]["max"] >= before["lateness_ns"]["max"]

    edges = len(vm.edges())
    vm("offletctl set motor width_ns=2000000")
    vm("await 'offletctl logs motor | grep \"width 2000000\"'")
    rows = vm("offletctl watch motor --for 1s --format csv").rows
    assert rows and all(float(row["scaled"]) == 1.5 * int(row["pulses"]) for row in rows)
    assert len(vm.edges()) > edges
    vm("offletctl stats motor --reset")
    stats = vm("offletctl stats motor --json").json
    assert stats["lateness_ns"]["samples"] <= stats["cycles"] - after["cycles"]


def check_only_old_programs_get_tasks(vm):
    assert ask_program(vm) == "counted to 3"
    refusal = vm(f"offletctl run {TIMER} --for 10ms", 1).err
    assert "while tasks run on it" in refusal and "motor" in refusal


def check_the_module_is_todays(vm, old_offlet):
    assert loaded_version(vm) == VERSION and not vm.status()["module_outdated"]
    assert "restart the program" in ask_program(vm)
    vm.signal("program", "TERM")
    # The very file that was built against the old module, so its symbols' versions must match too.
    vm(f"insmod {old_offlet}; grep debounce /proc/offlet/offlets; rmmod offlet_debounce")
    vm("rm requests")
