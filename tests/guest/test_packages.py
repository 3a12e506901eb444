# SPDX-License-Identifier: MIT
"""The Debian packages, in a guest that has never seen the checkout."""

import shutil
from pathlib import Path

import pytest
import upgrades
from harness import LONG, TIMER, guest
from labkit import build, kernels, packages, releases

DEBS = Path("/var/tmp/offlet-debs")


@pytest.fixture(scope="session")
def debs():
    shutil.rmtree(DEBS, ignore_errors=True)
    shutil.copytree(packages.of_last_commit(), DEBS)


@guest(bare=True, systemd=True, share=DEBS, alone=True)
def test_install_run_reinstall_and_remove(debs, vm):
    vm("command -v offletctl", 1)
    kernel = kernels.fetch("stock")
    module = next(build.modules(kernel).rglob("hyplet.ko"))
    vm(f"cp {shutil.copy(module, DEBS)} /lib/modules/{kernel.release}/kernel/")
    vm(f"depmod; dpkg -i {DEBS}/offlet_*.deb {DEBS}/libofflet*.deb")
    vm(f"cp {TIMER} /etc/offlet/tasks/; systemctl start offlet@timer-20khz")
    started = vm.status("timer-20khz")["started_ns"]

    vm(f"dpkg -i {DEBS}/offlet_*.deb")
    report = vm.status("timer-20khz")
    assert (report["state"], report["started_ns"]) == ("running", started) and len(vm.edges()) > 100

    vm("offletctl core hold 1; dpkg --remove offlet")
    assert vm.offline() == "" and vm.edges()[-1][1] == 0
    assert "offlet:" not in vm("gpioinfo").out


def install_through_dkms(vm, directory):
    """Everything runs but the compiler, which takes many minutes here and has a test of its own."""
    # DKMS may append arguments for make, which `true` swallows.
    vm.put("/etc/dkms/offlet.conf", f'MAKE[0]="cp {directory}/hyplet.ko . && true"\n')
    vm(f"dpkg -i {directory}/*.deb", seconds=1800)


@pytest.fixture(scope="session", params=releases.RELEASES)
def release(request, debs):
    """An earlier version. Its packages and modules are in that folder of DEBS, and today's in DEBS."""
    kernel, old = kernels.fetch("stock"), DEBS / request.param
    shutil.copytree(releases.debs(request.param), old)
    shutil.copytree(releases.modules(request.param, kernel), old, dirs_exist_ok=True)
    shutil.copy(next(build.modules(kernel).rglob("hyplet.ko")), DEBS)
    return request.param


def start_units(vm):
    """Two that run, each on its own core, and one that has failed."""
    for name, cpu, lines in [
        ("motor", 1, {"input": "GPIO4", "output": "GPIO17"}),
        ("fan", 2, {"input": "GPIO25", "output": "GPIO18"}),
        ("brake", 1, {"input": "GPIO26", "output": "GPIO22"}),
    ]:
        vm.put(f"/etc/offlet/tasks/{name}.yaml", upgrades.PULSES.format(cpu=cpu, **lines))
    vm("systemctl start offlet@motor offlet@fan offlet@brake; systemctl kill -s KILL offlet@brake")


# Compiling under emulation takes too long for CI, and so does a whole upgrade.
if LONG:
    WITH_DKMS = {
        "bare": True,
        "systemd": True,
        "share": DEBS,
        "alone": True,
        "extra_packages": ("dkms", "linux-headers-arm64"),
    }

    @guest(**WITH_DKMS)
    def test_dkms_builds_the_module(debs, vm):
        vm(f"dpkg -i {DEBS}/offlet*.deb", seconds=3600)
        assert "installed" in vm("dkms status").out
        assert vm(f"offletctl run {TIMER} --for 100ms --json").json["cycles"] > 0

    @guest(cpus=3, **WITH_DKMS)
    def test_upgraded_packages_leave_units_running_and_stoppable(release, vm):
        install_through_dkms(vm, DEBS / release)
        for path in upgrades.build_for_guest(release):
            shutil.copy(path, DEBS)
        vm(f"cp {DEBS}/all_services.so /etc/offlet/tasks/; cp {DEBS}/released .")
        start_units(vm)
        upgrades.start_program(vm)
        before = vm.status("motor")

        install_through_dkms(vm, DEBS)
        assert f"offlet/{upgrades.VERSION}" in vm("dkms status").out
        upgrades.check_the_task_runs_on(vm, release, before)
        upgrades.check_only_old_programs_get_tasks(vm)
        assert vm.status("brake")["fault"]["reason"] == "killed"
        assert "offlet:brake" in vm("gpioinfo").out

        vm("offletctl reset brake; offletctl stop motor")
        assert vm.offline() == "2" and vm.edges()[-1][1] == 0
        assert "offlet:brake" not in vm("gpioinfo").out

        vm("offletctl core hold 1; systemctl restart offlet@fan")
        assert vm.status("fan")["state"] == "running" and vm.offline() == "1-2"
        upgrades.check_the_module_is_todays(vm, DEBS / release / "offlet_debounce.ko")
        vm("offletctl stop fan; offletctl core release 1")
        assert vm.offline() == ""
