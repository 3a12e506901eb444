# SPDX-License-Identifier: MIT
"""libofflet. The scenarios are in tests/programs/embed.c."""

import pytest
from harness import CPUS, OPERATOR, VISITOR, guest, needs_debian_12
from labkit.paths import BUILD


@pytest.mark.parametrize(
    "scenario",
    [
        "periodic",
        "section",
        "locking",
        "signals",
        "analyser",
        "slot",
        "discard unmap",
        "discard advise",
    ],
)
def test_scenario(vm, scenario):
    assert vm(f"embed {scenario}", seconds=120).out == "passed\n"


@pytest.mark.wide
@pytest.mark.parametrize(
    "kernel",
    [
        pytest.param("6.1", marks=[guest(kernel="6.1", share=BUILD), needs_debian_12]),
        pytest.param("stock", marks=guest(share=BUILD, kernel="stock")),
    ],
)
def test_a_file_on_a_disk_is_not_shared_with_a_hyplet(vm, kernel):
    assert vm(f"embed file {BUILD}/mapped").out == "passed\n"


def test_all_waiters_wake_and_prints_are_expanded(vm):
    assert vm("embed waiting", seconds=120).out == "woken at 42, 2.5\npassed\n"


def test_an_rpc_runs_once_when_the_client_before_died_with_a_question_unserved(vm):
    assert vm("rpc orphan", seconds=120).out == "passed\n"


@guest(cpus=3)
def test_a_lock_works_between_two_held_cores(vm):
    assert vm("embed locking 2").out == "passed\n"


def test_a_dropped_core_stays_held_for_the_next_program(vm):
    vm("embed paper; await '! grep running /proc/offlet/tasks'")
    assert vm.offline() == "1" and vm.status()["tasks"] == []
    vm("embed paper; offletctl core release 1")


def test_the_task_dies_with_its_process_whoever_has_the_descriptor(vm):
    vm("embed orphan", 137)
    vm(f"await 'grep -x 0-1 {CPUS}/online'; pkill embed")
    assert vm.status("orphan")["state"] == "stopped"


def test_an_injected_hyplet_runs_on_until_stopped(vm):
    vm("embed inject")
    report = vm.status("injected")
    assert (report["state"], report["injected"]) == ("running", True)
    vm(f"await '[ $(offletctl status injected --json | jq .cycles) -gt {report['cycles']} ]'")
    assert "call_ns" in vm("offletctl trace injected --format csv").rows[0]
    vm("offletctl stop injected")
    assert vm.offline() == ""


def test_the_example_runs_for_a_member_of_the_group_only(vm):
    assert vm(f"{OPERATOR} embedded").out.startswith("counted to 1000\n")
    assert "group offlet" in vm(f"{VISITOR} embedded", 1).err
