# SPDX-License-Identifier: MIT
"""Parts of different releases, side by side. test_packages.py has the upgrade of whole packages."""

import frozen_builds
import pytest
import upgrades
from harness import HIGH, HYPLET_ABI, LAB, SPAWN_DAEMON, TIMER, USUAL_KERNEL, old_release, source
from labkit import kernels, releases

each_release = pytest.mark.parametrize("release", releases.RELEASES)
SLOW_HIGH = HIGH.replace("1kHz", "10Hz")
RESPAWN_DAEMON = f"{SPAWN_DAEMON} await 'offletctl status --json | grep cores'"
STOP_DAEMON = 'pid=$(pgrep -x offletd); kill $pid; await "! kill -0 $pid"'
# Turns the first digit of the installed file's srcversion into an x.
INSTALL_ANOTHER_MODULE = """
cp $(modinfo -n hyplet) hyplet.ko
at=$(grep -Fabom1 srcversion= hyplet.ko | cut -d: -f1)
printf srcversion=x | dd of=$(modinfo -n hyplet) bs=1 seek=$at conv=notrunc status=none
"""


@each_release
@old_release
def test_a_released_hyplet_runs_on_a_held_core(vm, release):
    built = frozen_builds.hyplet(
        release, source("tests/hyplets/all_services.c"), frozen_builds.GUEST
    )
    vm.put("/tmp/all_services.so", built.read_bytes())
    vm.wire("RIG1 level 1")
    vm.start(
        "released",
        "rate: 10Hz\nofflet: {type: poller, inputs: {in: RIG1}, outputs: {out: GPIO17}}\n"
        "hyplet: ./all_services.so",
    )
    vm("offletctl set released width_ns=2000000")
    vm("await 'offletctl logs released | grep \"width 2000000\"'")
    vm("await 'offletctl status released --json | jq -e \".values.set_ns > 0\"'")
    assert "gain 1.50" in vm("offletctl logs released").out
    report = vm.finish("released")
    values = report["values"]
    assert (values["input"], values["scaled"]) == (1, 1.5 * report["cycles"])
    assert report["started_ns"] < values["set_ns"] and report["started_ns"] < values["clock_ns"]
    assert report["extra_calls"] > 0 and [level for _, level in vm.edges()[-2:]] == [1, 0]


@each_release
@old_release
def test_a_released_program_runs_with_todays_library(vm, release):
    vm.put("/tmp/released", frozen_builds.program(release).read_bytes())
    assert vm("chmod +x released; echo | ./released on-request").out == "counted to 3\npassed\n"
    vm("./released serve >/dev/null 2>&1 & await './released ask'; kill $!")


@each_release
@old_release
def test_a_released_outside_offlet_runs_in_todays_module(vm, release):
    built = frozen_builds.outside_offlet(release, vm.machine.options.kernel)
    vm.put("/tmp/released.ko", built.read_bytes())
    vm.wire("RIG1 level 0")
    vm("modprobe hyplet; insmod released.ko")
    vm.start(
        "button", "rate: 1kHz\nofflet: {type: debounce, inputs: {button: RIG1}, settings: [3]}"
    )
    vm.wire("RIG1 level 1")
    vm("await 'offletctl status button | grep presses=1'")
    assert vm.finish("button")["values"] == {"level": 1, "presses": 1}
    vm("rmmod offlet_debounce")


@pytest.fixture(scope="session")
def last_release():
    """Its version, programs and modules. As a session's fixture it is built before a guest boots."""
    version = list(releases.RELEASES)[-1]
    modules = releases.modules(version, kernels.fetch(USUAL_KERNEL))
    return version, [*releases.programs(version).iterdir(), *modules.iterdir()]


@old_release
def test_the_last_releases_task_runs_on_under_todays_daemon(last_release, vm):
    release, files = last_release
    vm("mkdir old")
    for path in files:
        vm.put(f"/tmp/old/{path.name}", path.read_bytes())
    for path in upgrades.build_for_guest(release):
        vm.put(f"/tmp/{path.name}", path.read_bytes())
    vm(
        f"""{STOP_DAEMON}; chmod +x released; install -D -t /usr/local/bin old/offletd old/offletctl
        cp $(modinfo -n hyplet) hyplet.ko; cp old/hyplet.ko $(modinfo -n hyplet); {RESPAWN_DAEMON}"""
    )
    vm.start("motor", upgrades.PULSES.format(cpu=1, input="GPIO4", output="GPIO17"))
    old_library = "LD_LIBRARY_PATH=/tmp/old"
    upgrades.start_program(vm, old_library)
    vm(
        f"{old_library} ./released serve >/dev/null 2>&1 & echo $! >server.pid; await './released ask'"
    )
    before = vm.status("motor")
    assert "EOPNOTSUPP the running offletd is of an older" in vm("supervise unopened motor").out

    vm("rm /usr/local/bin/offlet{d,ctl}; cp hyplet.ko $(modinfo -n hyplet)")
    vm(f"{STOP_DAEMON}; {RESPAWN_DAEMON}")
    vm("./released ask")
    vm.signal("server", "TERM")
    upgrades.check_the_task_runs_on(vm, release, before)
    assert vm("supervise show motor").out.count("hyplet.ko is of another version") == 2
    assert "of another version" in vm("offletctl trace motor", 1).err
    upgrades.check_only_old_programs_get_tasks(vm)

    vm('offletctl stop motor; await "! kill -0 $(cat motor.pid)"')
    assert vm.offline() == "" and vm.edges()[-1][1] == 0
    assert vm(f"offletctl run {TIMER} --for 10ms --json").json["cycles"] > 0
    upgrades.check_the_module_is_todays(vm, "old/offlet_debounce.ko")


def test_a_module_of_an_unknown_abi_gives_up_its_tasks_and_cores(vm):
    unknown = f"LD_PRELOAD={LAB}/unknown_abi.so"
    vm.start("brake", SLOW_HIGH.replace("GPIO17", "GPIO18"))
    vm.signal("brake", "KILL")
    vm.run("tasks: {a: &t {rate: 10Hz, offlet: timer}, b: *t}", name="duo")
    vm.start("motor", SLOW_HIGH)
    vm(f"{STOP_DAEMON}; {unknown} {RESPAWN_DAEMON}")

    tasks = {task["name"]: task for task in vm.status()["tasks"]}
    assert (tasks["motor"]["state"], tasks["motor"]["cpu"]) == ("running", 1)
    assert tasks["motor"]["cycles"] > 0 and "another version" in tasks["motor"]["description"]
    assert (tasks["brake"]["state"], tasks["brake"]["fault"]["reason"]) == ("failed", "unknown")
    assert [member["name"] for member in vm.status("duo")["tasks"]] == ["duo:a", "duo:b"]
    for verb in (
        "set motor left=0",
        "watch motor",
        "trace motor",
        "stats motor --reset",
        "reload motor.yaml",
    ):
        assert "another version" in vm(f"offletctl {verb}", 1).err
    assert "another version" in vm("supervise unopened motor").out
    assert "of offlet-dkms" in vm(f"offletctl run {TIMER}", 1).err

    # From here on another module is installed, and only the failed task's outputs keep this one.
    vm(INSTALL_ANOTHER_MODULE)
    assert "while tasks run on it (motor)" in vm(f"offletctl run {TIMER}", 1).err
    vm('offletctl stop motor; await "! kill -0 $(cat motor.pid)"')
    assert vm.offline() == "" and vm.edges()[-1][1] == 0
    assert "failed tasks' outputs (brake)" in vm(f"offletctl run {TIMER}", 1).err
    assert "offlet:brake" in vm("gpioinfo").out
    vm("cp hyplet.ko $(modinfo -n hyplet)")

    vm("offletctl core hold 1; offletctl core release 1")
    assert vm.offline() == ""
    vm(f"offletctl core hold 1; {STOP_DAEMON}; {unknown} offletd --release-all")
    assert vm.offline() == "" and "offlet:" not in vm("gpioinfo").out
    vm(f"[ ! -e /sys/module/hyplet ]; {RESPAWN_DAEMON}")


def test_an_offletctl_of_another_abi_gets_no_descriptor(vm):
    manager = "org.offlet.Offlet1 /org/offlet/Offlet1 org.offlet.Offlet1.Manager"
    call = f"CreateNamedTask 'ussssa(tu)' {HYPLET_ABI + 1} t /t.yaml t.yaml '{{rate: 1Hz, offlet: timer}}' 0"
    assert "different versions" in vm(f"busctl call {manager} {call}", 1).err


def test_an_idle_module_is_replaced_for_the_next_task_and_kept_cores_stay_held(vm):
    loaded = "cat /sys/module/hyplet/srcversion"
    vm(f"offletctl core hold 1; {INSTALL_ANOTHER_MODULE}")
    assert vm(f"offletctl run {TIMER} --for 10ms --json").json["cycles"] > 0
    assert vm(loaded).out.startswith("x") and vm.status()["cores"][0]["kept"]
    vm(
        f"cp hyplet.ko $(modinfo -n hyplet); offletctl core release 1; offletctl run {TIMER} --for 10ms"
    )
    assert not vm(loaded).out.startswith("x")
