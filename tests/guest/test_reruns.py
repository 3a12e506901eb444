# SPDX-License-Identifier: MIT
"""A failed task's outputs, and the run that comes after it."""

import pytest
from harness import guest, hyplet_task, routed_interrupt
from test_interrupts import DEVICE, UNBIND_RTC, task

BRAKES = "outputs: {a: {line: RIG30, safe: active}, b: {line: RIG31, safe: active}}"


def brake(wiring, after, head=""):
    offlet = f"{{type: poller, {wiring}}}"
    return hyplet_task("mistakes", "stray_store", f"rate: 1kHz\n{head}", offlet, f"after: {after}")


def held(vm):
    lines = vm("gpioinfo RIG30 RIG31").out.splitlines()
    return ["output" in line and "offlet:task" in line for line in lines]


@pytest.mark.parametrize(
    "wiring",
    ["outputs: {a: RIG30}", "inputs: {a: {line: RIG30, bias: pull-up}}"],
    ids=["another safe level", "an input"],
)
def test_a_rerun_takes_over_only_once_it_starts(vm, wiring):
    vm.run(brake(BRAKES, 0), status=1)
    before = vm.status("task"), vm.rig("RIG30"), vm.rig("RIG31")

    assert "memory" in vm.run(brake(wiring, 10**9, "memory: 256KiB"), status=1).err
    after = vm.status("task"), vm.rig("RIG30"), vm.rig("RIG31")
    assert held(vm) == [True, True]
    assert after[1:] == before[1:]
    for key in ("state", "cycles", "faults", "started_ns"):
        assert after[0][key] == before[0][key]

    assert vm.run(brake(wiring, 10**9)).json["faults"] == 1
    assert held(vm) == [False, False]
    vm("offletctl reset task")


@guest(alone=True)
@routed_interrupt
def test_lockdown_forbids_a_routed_interrupts_register_write(vm):
    vm(f"""
        {UNBIND_RTC}
        mount -t securityfs none /sys/kernel/security
        echo integrity >/sys/kernel/security/lockdown
        """)
    assert "locked down" in vm.run(task(DEVICE), status=1).err
    assert vm.offline() == ""
