# SPDX-License-Identifier: MIT
"""Starting, restarting and stopping units when things are awkward."""

import shlex

import pytest
from harness import HIGH, LAB, guest, hyplet_task

pytestmark = guest(systemd=True)
UNITS = "/etc/systemd/system"
INSTALLED = "/etc/offlet/tasks"
RESTARTING = "[Unit]\nStartLimitIntervalSec=0\n[Service]\nRestart=always\n"
HUNG = """[Unit]
After=offlet@drive.service
Requires=offlet@drive.service
[Service]
ExecStart=sleep infinity
KillSignal=SIGCONT
TimeoutStopSec=infinity
"""
CALL = "busctl call org.offlet.Offlet1 /org/offlet/Offlet1 org.offlet.Offlet1.Manager"


def show(vm, unit, name):
    return vm(f"systemctl show --value -p {name} {shlex.quote(unit)}").out.strip()


@pytest.fixture
def drive(vm):
    """A task that drives GPIO17 high and that systemd always restarts, and a unit that needs it."""
    if vm(f"test -e {UNITS}/hung.service", None).status:
        vm.put(f"{INSTALLED}/drive.yaml", HIGH)
        vm(f"mkdir {UNITS}/offlet@drive.service.d")
        vm.put(f"{UNITS}/offlet@drive.service.d/own.conf", RESTARTING)
        vm.put(f"{UNITS}/hung.service", HUNG)
        vm("systemctl daemon-reload")
    yield
    vm("await 'systemctl is-active offlet@drive | grep -x inactive'")
    assert vm.status("drive")["state"] == "stopped" and show(vm, "offlet@drive", "NRestarts") == "0"
    assert all(level == 0 for _, level in vm.edges()[-1:])


def test_stop_waits_for_neither_a_hung_dependent_nor_a_frozen_unit(vm, drive):
    vm("systemctl start hung; systemctl freeze offlet@drive")
    assert vm.edges()[-1][1] == 1
    vm("offletctl stop drive")
    assert vm.edges()[-1][1] == 0
    # The stop hasn't waited for systemd either, which may only now begin on the dependent.
    vm("await 'systemctl is-active hung | grep -x deactivating'")
    vm("systemctl kill -s KILL hung; await 'systemctl is-failed hung'; systemctl reset-failed hung")


def test_a_stop_that_systemd_never_hears_of_is_not_undone(vm, drive):
    vm("systemctl start offlet@drive; echo drive >/proc/offlet/stop")


def test_a_stop_during_the_start_holds(vm, drive):
    vm(
        f"{CALL} StartTask s drive\n"
        "until grep -E '^drive .* (starting|running)' /proc/offlet/tasks; do :; done\n"
        f"{CALL} StopTask s drive"
    )


def test_a_restart_keeps_its_lines_and_a_stop_or_a_refusal_lets_them_go(vm):
    vm.put(f"{INSTALLED}/kept.yaml", HIGH)
    vm(
        "systemctl start offlet@kept\n"
        "stdbuf -oL gpionotify --banner --event released GPIO17 >events 2>&1 & echo $! >notify.pid\n"
        "await 'grep Watching events'\n"
        "systemctl restart offlet@kept; offletctl restart kept; systemctl stop offlet@kept\n"
        "if gpioinfo GPIO17 | grep offlet:; then exit 1; fi\n"
        "await 'grep released events'; kill $(cat notify.pid)"
    )
    assert vm("cat events").out.count("released") == 1
    vm(f"systemctl start offlet@kept; echo 'rate: [' >{INSTALLED}/kept.yaml")
    assert "kept.yaml:" in vm("offletctl restart kept", 1).err
    vm("await '! gpioinfo GPIO17 | grep offlet:'")


def test_a_task_with_a_period_of_an_hour_starts(vm):
    vm.put(f"{INSTALLED}/init.yaml", "period: 1h\nofflet: timer")
    vm("test -e /init; offletctl start init")
    assert vm.status("init")["state"] == "running"
    vm("offletctl stop init")


@pytest.mark.parametrize(
    ("file", "start"),
    [
        ("left-front wheel.YAML", 'systemctl start "offlet@$name"'),
        ("мотор-1.yml", 'systemctl start "offlet@$(systemd-escape "$name")"'),
        ("очень длинное имя " * 7 + ".yaml", 'offletctl start "$name"'),
    ],
    ids=["space", "escaped", "long"],
)
def test_any_file_is_driven_by_its_name(vm, file, start):
    vm.put(f"{INSTALLED}/{file}", hyplet_task("features", "pair", params="left: 2"))
    report = vm(
        f"name={shlex.quote(file.rpartition('.')[0])}; {start}\n"
        'offletctl start "$name"; offletctl set "$name" right=7; offletctl reload "$name"\n'
        'offletctl set "$name" angle=3; offletctl status "$name" --json; offletctl stop "$name"'
    ).json
    assert report["params"] == {"left": 2, "right": 1, "angle": 3}
    assert vm("systemctl list-units --no-legend --state=active,activating 'offlet@*'").out == ""


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (f"cp {LAB}/features.so /tmp; ln -sf /tmp/features.so own.so", "PrivateTmp"),
        (f"rm -f own.so; install -m 600 {LAB}/features.so own.so", "runs as the user offlet"),
    ],
    ids=["tmp", "mode"],
)
def test_a_hyplet_that_the_unit_cannot_read_is_explained(vm, prepare, cause):
    vm.put(
        f"{INSTALLED}/own.yaml",
        "rate: 1kHz\nofflet: timer\nhyplet: {file: ./own.so, function: pair}",
    )
    vm(f"cd {INSTALLED}; {prepare}; offletctl check own")
    assert cause in vm("offletctl start own", 1).err
