# SPDX-License-Identifier: MIT
"""The Debian packages, in a guest that has never seen the checkout."""

import shutil
from pathlib import Path

import pytest
from harness import LONG, TIMER, guest, pc
from labkit import build, kernels, packages
from labkit.paths import SOURCE

DEBS = Path("/var/tmp/offlet-debs")


@pytest.fixture(scope="session")
def debs(tmp_path_factory):
    """Built from a clone, so that a file which git doesn't have is missed."""
    clone = tmp_path_factory.mktemp("clone")
    pc(f"git -c safe.directory='*' clone -q file://{SOURCE} {clone}")
    shutil.rmtree(DEBS, ignore_errors=True)
    DEBS.mkdir()
    return [Path(shutil.copy(deb, DEBS)) for deb in packages.build(clone)]


def test_lintian_finds_no_error(debs):
    assert [deb.name.split("_")[0] for deb in debs] == [
        "libofflet-dev",
        "libofflet1",
        "offlet-dkms",
        "offlet",
    ]
    pc(f"lintian --fail-on error {DEBS}/*.deb")


@guest(bare=True, systemd=True, share=DEBS, alone=True)
def test_install_run_upgrade_and_remove(debs, vm):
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


# Compiling under emulation takes too long for CI.
if LONG:

    @guest(
        bare=True,
        systemd=True,
        share=DEBS,
        alone=True,
        extra_packages=("dkms", "linux-headers-arm64"),
    )
    def test_dkms_builds_the_module(debs, vm):
        vm(f"dpkg -i {DEBS}/offlet*.deb", seconds=3600)
        assert "installed" in vm("dkms status").out
        assert vm(f"offletctl run {TIMER} --for 100ms --json").json["cycles"] > 0
