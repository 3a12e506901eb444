# SPDX-License-Identifier: MIT
"""The Debian packages, in a guest that has never seen the checkout."""

import shutil
from pathlib import Path

import frozen_builds
import pytest
from harness import LONG, TIMER, guest, pc, source
from labkit import build, kernels, packages, releases
from labkit.paths import SOURCE

DEBS = Path("/var/tmp/offlet-debs")
VERSION = source("kmod/VERSION").read_text().strip()

# A second held core lets one task stop, and give its core back, while another runs on.
BARE = {"bare": True, "systemd": True, "share": DEBS, "cpus": 3}
WITH_DKMS = BARE | {"alone": True, "extra_packages": ("dkms", "linux-headers-arm64")}

PULSES = """cpu: {cpu}
rate: 10Hz
budget: 200us
offlet: {{type: poller, inputs: {{in: {input}}}, outputs: {{out: {output}}}}}
hyplet: ./services.so
"""


@pytest.fixture(scope="session")
def debs(tmp_path_factory):
    """Built from a clone, so that a file which git doesn't have is missed."""
    clone = tmp_path_factory.mktemp("clone")
    pc(f"git -c safe.directory='*' clone -q file://{SOURCE} {clone}")
    shutil.rmtree(DEBS, ignore_errors=True)
    DEBS.mkdir()
    return [Path(shutil.copy(deb, DEBS)) for deb in packages.build(clone)]


@pytest.fixture(scope="session", params=releases.RELEASES if LONG else list(releases.RELEASES)[-1:])
def release(request, debs):
    """An earlier version, whose packages and modules are then in DEBS under that name."""
    built = releases.build(request.param, kernels.fetch("stock"))
    shutil.copytree(built, DEBS / request.param, dirs_exist_ok=True)
    return request.param


def test_lintian_finds_no_error(debs):
    assert [deb.name.split("_")[0] for deb in debs] == [
        "libofflet-dev",
        "libofflet1",
        "offlet-dkms",
        "offlet",
    ]
    pc(f"lintian --fail-on error {DEBS}/*.deb")


def offer_todays_module():
    shutil.copy(next(build.modules(kernels.fetch("stock")).rglob("hyplet.ko")), DEBS)


def install_without_dkms(vm, directory):
    vm(f"cp {directory}/hyplet.ko /lib/modules/$(uname -r)/kernel/; depmod")
    vm(f"dpkg -i {directory}/offlet_*.deb {directory}/libofflet*.deb")


def install_with_dkms(vm, directory):
    """All but the compiler runs, which takes minutes here and has a test of its own."""
    vm.put("/etc/dkms/offlet.conf", f'MAKE[0]="cp {directory}/hyplet.ko ."\n')
    vm(f"dpkg -i {directory}/*.deb", seconds=900)


def purge(vm):
    vm("rm /etc/offlet/tasks/*; dpkg --purge offlet offlet-dkms libofflet-dev libofflet1")
    vm("[ ! -e /sys/module/hyplet ] || await 'rmmod hyplet'; systemctl reset-failed")


@guest(**BARE)
def test_install_run_reinstall_and_remove(debs, vm):
    vm("command -v offletctl", 1)
    offer_todays_module()
    install_without_dkms(vm, DEBS)
    vm(f"cp {TIMER} /etc/offlet/tasks/; systemctl start offlet@timer-20khz")
    started = vm.status("timer-20khz")["started_ns"]

    vm(f"dpkg -i {DEBS}/offlet_*.deb")
    report = vm.status("timer-20khz")
    assert (report["state"], report["started_ns"]) == ("running", started) and len(vm.edges()) > 100

    vm("offletctl core hold 1; dpkg --remove offlet")
    assert vm.offline() == "" and vm.edges()[-1][1] == 0
    assert "offlet:" not in vm("gpioinfo").out
    purge(vm)


def start_on_release(vm, release):
    """Two units, a failed task, a hypRPC server, and a program that waits to run a hyplet."""
    services = source("tests/hyplets/services.c")
    shutil.copy(frozen_builds.hyplet(release, services, frozen_builds.GUEST), DEBS)
    shutil.copy(frozen_builds.program(release), DEBS)
    vm(f"cp {DEBS}/services.so /etc/offlet/tasks/; cp {DEBS}/released .")
    vm.put("/etc/offlet/tasks/motor.yaml", PULSES.format(cpu=1, input="GPIO4", output="GPIO17"))
    vm.put("/etc/offlet/tasks/fan.yaml", PULSES.format(cpu=2, input="GPIO25", output="GPIO18"))
    vm.put("/etc/offlet/tasks/brake.yaml", PULSES.format(cpu=1, input="GPIO26", output="GPIO22"))
    vm("systemctl start offlet@motor offlet@fan offlet@brake; systemctl kill -s KILL offlet@brake")
    vm("./released serve >/dev/null 2>&1 & echo $! >server.pid; await './released ask'")
    vm("mkfifo requests; ./released on-request <>requests >answers 2>&1 & echo $! >program.pid")
    assert ask_program(vm) == "counted to 3"


def ask_program(vm):
    """What the program says when it is told to run a hyplet."""
    return vm(
        "lines=$(wc -l <answers); echo >requests\n"
        "await '[ $(wc -l <answers) -gt $lines ]'; tail -1 answers"
    ).out.strip()


def loaded_version(vm):
    return vm("cat /sys/module/hyplet/version").out.strip()


def check_the_task_runs_on(vm, before):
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


def check_upgrade(vm, release, install):
    old = DEBS / release
    offer_todays_module()
    install(vm, old)
    start_on_release(vm, release)
    before = vm.status("motor")

    install(vm, DEBS)
    version = "busctl get-property org.offlet.Offlet1 /org/offlet/Offlet1 org.offlet.Offlet1.Manager Version"
    assert VERSION in vm(version).out
    assert loaded_version(vm) == release and vm.status()["module_outdated"]
    check_the_task_runs_on(vm, before)
    assert ask_program(vm) == "counted to 3"
    vm("./released ask")
    refusal = vm(f"offletctl run {TIMER} --for 10ms", 1).err
    assert "while tasks run on it (fan, motor, products); stop them all" in refusal

    assert vm.status("brake")["fault"]["reason"] == "killed"
    assert "offlet:brake" in vm("gpioinfo").out
    vm.signal("server", "TERM")
    vm("offletctl reset brake; offletctl stop motor")
    assert vm.offline() == "2" and vm.edges()[-1][1] == 0
    assert "offlet:brake" not in vm("gpioinfo").out
    vm("offletctl core hold 1; offletctl core release 1")
    assert vm.offline() == "2"

    vm("offletctl core hold 1; systemctl restart offlet@fan")
    assert loaded_version(vm) == VERSION and not vm.status()["module_outdated"]
    assert vm.status("fan")["state"] == "running" and vm.offline() == "1-2"
    assert "restart the program" in ask_program(vm)
    vm.signal("program", "TERM")
    # The very file that was built against the old module, so its symbols' versions must match too.
    vm(
        f"insmod {old}/offlet_debounce.ko; grep debounce /proc/offlet/offlets; rmmod offlet_debounce"
    )
    vm("offletctl stop fan; offletctl core release 1; rm requests")
    assert vm.offline() == ""


@guest(**BARE)
def test_an_upgrade_leaves_tasks_running_and_stoppable(release, vm):
    check_upgrade(vm, release, install_without_dkms)
    purge(vm)


# Compiling under emulation takes too long for CI, and so does unpacking the compiler.
if LONG:

    @guest(**WITH_DKMS)
    def test_dkms_builds_the_module(debs, vm):
        vm(f"dpkg -i {DEBS}/offlet*.deb", seconds=3600)
        assert "installed" in vm("dkms status").out
        assert vm(f"offletctl run {TIMER} --for 100ms --json").json["cycles"] > 0

    @guest(**WITH_DKMS)
    def test_an_upgrade_through_dkms(release, vm):
        check_upgrade(vm, release, install_with_dkms)
        assert f"offlet/{VERSION}" in vm("dkms status").out
