# SPDX-License-Identifier: MIT
"""The Debian packages, in a guest that has never seen the checkout."""

import shutil
from pathlib import Path

import pytest
import upgrades
from harness import LONG, TIMER, USUAL_TARGET, guest, needs_debian_12
from labkit import apt, build, kernels, packages, releases, root
from labkit.paths import BUILD

# Other checkouts share /var/tmp, and may fill theirs while this one waits for its guest.
DEBS = Path(f"/var/tmp/offlet-debs-{BUILD.name}")
PYTHON_PACKAGE = "/usr/lib/python3/dist-packages/offlet"


@pytest.fixture
def debs(debian):
    shutil.rmtree(DEBS, ignore_errors=True)
    shutil.copytree(packages.of_last_commit(debian, USUAL_TARGET), DEBS)


@pytest.fixture
def debian():
    """The guest's release, for the tests that have no such parameter"""
    return 13


def on_debian(debian, kernel, **options):
    marks = [
        guest(
            debian=debian, kernel=kernel, bare=True, systemd=True, share=DEBS, alone=True, **options
        )
    ]
    if debian == 12:
        marks.append(needs_debian_12)
    return pytest.param(debian, marks=marks, id=f"debian{debian}")


def add_modules(vm):
    """Built on the PC, since DKMS would take many minutes here."""
    kernel = kernels.fetch(vm.machine.options.kernel, USUAL_TARGET)
    for name in ("hyplet.ko", "offlet_rig.ko"):
        shutil.copy(next(build.modules(kernel).rglob(name)), DEBS)
    vm(f"cp {DEBS}/*.ko /lib/modules/{kernel.release}/kernel/; depmod; modprobe offlet_rig")


def line_info(vm, name):
    return vm(f"gpioinfo | grep '\"{name}\"'").out


def start_brake(vm):
    """A thread task's unit. Its output is active, and so low, until it stops or fails."""
    offlet = "{type: poller, outputs: {out: {line: RIG40, active: low}}}"
    hyplet = "{file: pwm, params: {width_ns: 100000000}}"
    text = f"runtime: thread\nperiod: 100ms\nofflet: {offlet}\nhyplet: {hyplet}\n"
    vm.put("/etc/offlet/tasks/brake.yaml", text)
    vm("chgrp offlet /dev/gpiochip*; chmod g+rw /dev/gpiochip*; systemctl start offlet@brake")
    vm("await 'grep \"^RIG40 0 \" /proc/offlet_rig'")


def check_a_thread_reads_its_inputs(vm):
    vm.wire("RIG41 level 1", "RIG42 level 1")
    inputs = "a: {line: RIG41, bias: pull-up}, b: {line: RIG42, bias: pull-down, active: low}"
    vm.start("keys", f"runtime: thread\nrate: 20Hz\nofflet: {{type: poller, inputs: {{{inputs}}}}}")
    assert "pull-up" in line_info(vm, "RIG41") and "pull-down" in line_info(vm, "RIG42")
    assert vm.finish("keys")["values"] == {"a": 1, "b": 0}


def check_a_thread_keeps_its_output_safe(vm):
    start_brake(vm)
    assert "offlet:brake" in line_info(vm, "RIG40")
    vm("systemctl restart offletd; systemctl kill -s KILL offlet@brake")
    vm("await 'grep \"^RIG40 1 \" /proc/offlet_rig'")
    toggle = "runtime: thread\nrate: 20Hz\nofflet: {type: timer, toggle: %s}"
    assert "brake" in vm.run(toggle % "RIG40", status=1).err
    assert "did you mean RIG40?" in vm.run(toggle % "rig40", status=1).err
    vm("offletctl reset brake")
    assert "offlet:" not in line_info(vm, "RIG40")


def check_python_opens_a_task(vm, name, started_ns):
    """Debian 12 has Python 3.11, the oldest that the package supports."""
    program = f"import offlet; task = offlet.open('{name}'); task.set({{}}); task.read(timeout=0)"
    said = vm(f"python3 -c \"{program}; print(task.status()['started_ns'], offlet.__file__)\"").out
    assert said == f"{started_ns} {PYTHON_PACKAGE}/__init__.py\n"
    vm(f"test -e {PYTHON_PACKAGE}/py.typed")


@pytest.mark.parametrize("debian", [on_debian(12, "6.1"), on_debian(13, "stock")])
def test_install_run_reinstall_and_remove(debs, vm, debian):
    """The thread tasks' pins go through libgpiod 1.6 on Debian 12, and through 2 on Debian 13."""
    assert vm("cat /etc/debian_version").out.startswith(f"{debian}.")
    vm("command -v offletctl", 1)
    add_modules(vm)
    vm(f"dpkg -i {DEBS}/offlet_*.deb {DEBS}/libofflet*.deb {DEBS}/python3-offlet_*.deb")
    assert vm("stat -c '%a %G' /var/lib/offlet/loopback").out == "2775 offlet\n"
    check_a_thread_reads_its_inputs(vm)
    check_a_thread_keeps_its_output_safe(vm)

    vm(f"cp {TIMER} /etc/offlet/tasks/; systemctl start offlet@timer-20khz")
    assert vm.offline() == "1"
    started = vm.status("timer-20khz")["started_ns"]
    daemon = vm("pgrep offletd").out
    check_python_opens_a_task(vm, "timer-20khz", started)

    vm(f"dpkg -i {DEBS}/offlet_*.deb")
    assert vm("pgrep offletd").out != daemon
    report = vm.status("timer-20khz")
    assert (report["state"], report["started_ns"]) == ("running", started) and len(vm.edges()) > 100

    vm("offletctl core hold 1; dpkg --remove offlet")
    assert vm.offline() == "" and vm.edges()[-1][1] == 0
    assert "offlet:" not in vm("gpioinfo").out
    vm("dpkg --purge offlet python3-offlet; test ! -e /var/lib/offlet")
    # Python would take a folder that was left behind for the package.
    vm(f"test ! -e {PYTHON_PACKAGE}")


@pytest.mark.wide
@needs_debian_12
@pytest.mark.parametrize("debian", [on_debian(13, "stock")])
def test_debian_13s_packages_replace_debian_12s(debs, vm):
    """As on a machine that has just moved to Debian 13, and still has the older libgpiod."""
    old = shutil.copytree(packages.of_last_commit(12), DEBS / "12")
    with apt.archive("arm64", root.OLD_SUITE) as archive:
        shutil.copy(*archive.download(["libgpiod2"]), old)
    add_modules(vm)
    vm(f"dpkg -i {old}/offlet_*.deb {old}/lib*.deb")
    start_brake(vm)
    started = vm.status("brake")["started_ns"]

    vm(f"dpkg --refuse-downgrade -i {DEBS}/offlet_*.deb {DEBS}/libofflet*.deb")
    assert vm("dpkg-query -W offlet").out.endswith("+deb13\n")
    report = vm.status("brake")
    assert (report["state"], report["started_ns"]) == ("running", started)
    # The units have moved from /lib to /usr/lib, and the new run takes over the old one's request.
    vm("systemctl restart offlet@brake")
    vm("await 'grep \"^RIG40 0 \" /proc/offlet_rig'; systemctl stop offlet@brake")
    assert vm.rig("RIG40")[0] == 1


def install_through_dkms(vm, directory):
    """Everything runs but the compiler, which takes many minutes here and has a test of its own."""
    # DKMS may append arguments for make, which `true` swallows.
    vm.put("/etc/dkms/offlet.conf", f'MAKE[0]="cp {directory}/hyplet.ko . && true"\n')
    vm(f"dpkg -i {directory}/*.deb", seconds=1800)


@pytest.fixture(params=releases.RELEASES)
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
    DKMS = ("dkms", "linux-headers-arm64")

    @pytest.mark.parametrize(
        "debian",
        [on_debian(12, "6.1", extra_packages=DKMS), on_debian(13, "stock", extra_packages=DKMS)],
    )
    def test_dkms_builds_the_module(debs, vm):
        vm(f"dpkg -i {DEBS}/offlet*.deb", seconds=3600)
        assert "installed" in vm("dkms status").out
        assert vm(f"offletctl run {TIMER} --for 100ms --json").json["cycles"] > 0

    @guest(cpus=3, bare=True, systemd=True, share=DEBS, alone=True, extra_packages=DKMS)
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
