# SPDX-License-Identifier: MIT
"""The units, under real systemd."""

import pytest
from harness import OPERATOR, guest, hyplet_task

pytestmark = guest(systemd=True)


def install(vm, name, text):
    vm.put(f"/etc/offlet/tasks/{name}.yaml", text)


def show(vm, unit, name):
    return vm(f"systemctl show --value -p {name} {unit}").out.strip()


def test_a_task_is_ready_after_its_first_cycle_and_runs_unprivileged(vm):
    install(
        vm, "my-greet", hyplet_task("features", "greet", offlet="{type: timer, toggle: GPIO17}")
    )
    vm(f"{OPERATOR} offletctl start my-greet")
    assert vm.status("my-greet")["cycles"] > 0
    status = vm(f"cat /proc/{show(vm, 'offlet@my-greet', 'MainPID')}/status").out
    assert "Uid:\t990" in status and "CapBnd:\t0000000000000000" in status
    assert "worst lateness" in vm("systemctl status offlet@my-greet").out
    vm("await 'journalctl -u offlet@my-greet | grep \"cycle 0: 0.50\"'")
    vm(f"{OPERATOR} offletctl restart my-greet; {OPERATOR} offletctl stop my-greet")
    assert show(vm, "offlet@my-greet", "ActiveState") == "inactive" and vm.offline() == ""


def test_reload_applies_parameters_and_a_broken_file_changes_nothing(vm):
    install(vm, "pair", hyplet_task("features", "pair", params="angle: 3"))
    vm("systemctl start offlet@pair")
    started = vm.status("pair")["started_ns"]
    install(vm, "pair", hyplet_task("features", "pair", params="left: 5, right: 5"))
    vm("systemctl reload offlet@pair")
    for text in ("rate: [", hyplet_task("features", "pair", "rate: 2kHz", params="left: 9")):
        install(vm, "pair", text)
        vm("systemctl reload offlet@pair", 1)
    report = vm.status("pair")
    assert (report["state"], report["started_ns"], report["params"]) == (
        "running",
        started,
        {"left": 5, "right": 5, "angle": 0.5},
    )
    vm("systemctl stop offlet@pair")


def test_a_failed_task_fails_its_unit_which_takes_restart_and_onfailure(vm):
    install(
        vm,
        "bad",
        hyplet_task("mistakes", "endless", offlet="{type: poller, outputs: {out: GPIO17}}"),
    )
    units = "/etc/systemd/system"
    vm(f"mkdir {units}/offlet@bad.service.d")
    vm.put(
        f"{units}/offlet@bad.service.d/own.conf",
        "[Unit]\nOnFailure=alarm.service\nStartLimitBurst=2\nStartLimitIntervalSec=1h\n[Service]\nRestart=on-failure\n",
    )
    vm.put(f"{units}/alarm.service", "[Service]\nExecStart=touch /run/alarm\n")
    vm("systemctl daemon-reload; systemctl start offlet@bad || true")
    vm("await 'journalctl -u offlet@bad | grep \"too quickly\"'; await 'test -e /run/alarm'")
    assert vm.status("bad")["runaways"] == 2
    assert "runaway in endless()" in vm("journalctl -u offlet@bad").out
    assert vm("offletctl trace bad --format csv").rows[-1]["calls"] == "11"
    vm("offletctl reset bad")
    assert show(vm, "offlet@bad", "ActiveState") == "inactive"


def test_a_broken_file_fails_to_start_with_its_error_in_the_journal(vm):
    install(vm, "broken", "rate: 5mhz\nofflet: timer")
    assert "journalctl" in vm("offletctl start broken", 1).err
    vm("await 'journalctl -u offlet@broken | grep broken.yaml:1:7'")
    assert "/etc/offlet/tasks" in vm("offletctl start missing", 1).err


@pytest.mark.parametrize("action", ["restart", "kill -s KILL", "stop"])
def test_the_daemon_comes_and_goes_without_touching_a_task(vm, action):
    install(vm, "count", hyplet_task("features", "count"))
    vm("systemctl reset-failed; systemctl start offlet@count")
    before = vm.status("count")
    vm(f"systemctl {action} offletd; await 'offletctl status count'")
    after = vm.status("count")
    assert (after["state"], after["started_ns"], after["values"]["wrong"]) == (
        "running",
        before["started_ns"],
        0,
    )
    vm("systemctl stop offlet@count")
    assert vm.offline() == "" and show(vm, "offletd", "WatchdogUSec") == "2min"


def test_enabled_units_start_with_their_target(vm):
    install(vm, "boot", "cpu: 1\nrate: 1kHz\nofflet: timer")
    vm(
        "systemctl enable offlet@boot offlet-core@1; systemctl start multi-user.target; await 'offletctl status boot | grep running'"
    )
    vm("await 'systemctl is-active offlet-core@1'; systemctl disable --now offlet@boot")
    assert vm.offline() == "1"
    vm("systemctl disable --now offlet-core@1")
    assert vm.offline() == ""


def test_a_thread_task_runs_as_a_unit(vm):
    install(vm, "thread", "runtime: thread\nrate: 10Hz\nofflet: timer")
    vm("systemctl start offlet@thread")
    assert vm.status("thread")["runtime"] == "thread"
    vm("offletctl stop thread")
    assert show(vm, "offlet@thread", "Result") == "success"


def test_status_says_when_the_loaded_module_is_not_the_installed_one(vm):
    vm("offletctl core hold 1; cp $(modinfo -n hyplet) /run/hyplet.ko")
    vm("sed -i 's/srcversion=./srcversion=x/' $(modinfo -n hyplet)")
    assert "older than the installed one" in vm("offletctl status").out
    vm("offletctl core release 1; systemctl reset-failed; systemctl restart offletd")
    assert not vm.status()["module_outdated"]
    vm("cp /run/hyplet.ko $(modinfo -n hyplet); systemctl restart offletd")


def test_the_units_are_hardened(vm):
    for unit in ("offletd", "offlet@x", "offlet-core@1", "offlet-metrics"):
        vm(f"systemd-analyze security --threshold=30 {unit}.service")
