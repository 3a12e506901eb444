# SPDX-License-Identifier: MIT
"""`set --save`, through the daemon in its sandbox. tests/pc/test_saved_start.py has the misfits."""

import pytest
from harness import LAB, OPERATOR, VISITOR, guest, hyplet_task

pytestmark = guest(systemd=True)
INSTALLED, STORES = "/etc/offlet/tasks", "/var/lib/offlet/saved"
MEMBER = f"{{rate: 10Hz, hyplet: {{file: {LAB}/features.so, function: pair}}}}"


@pytest.fixture(autouse=True)
def nothing_stays_saved(vm):
    yield
    vm(f"rm -rf {STORES}/*")


def test_saved_values_outlast_a_restart_until_they_are_dropped(vm):
    vm.put(
        f"{INSTALLED}/tuned.yaml", hyplet_task("features", "pair", "rate: 10Hz", params="left: 2")
    )
    vm(
        f"systemctl start offlet@tuned; {OPERATOR} offletctl set --save tuned left=7 right=7 angle=0.1\n"
        "offletctl set tuned angle=3"
    )
    assert "saved     angle=0.1 (now 3)  left=7  right=7\n" in vm("offletctl status tuned").out
    vm("systemctl restart offlet@tuned")
    report = vm.status("tuned")
    assert report["params"] == report["saved_params"] == {"left": 7, "right": 7, "angle": 0.1}
    assert report["values"]["wrong"] == 0

    assert "group offlet" in vm(f"{VISITOR} offletctl unsave tuned", 1).err
    assert "'up' is not saved" in vm("offletctl unsave tuned right up", 1).err
    vm(f"{OPERATOR} offletctl unsave tuned left; systemctl reload offlet@tuned")
    assert vm.status("tuned")["params"] == {"left": 2, "right": 7, "angle": 0.1}
    vm("systemctl stop offlet@tuned; offletctl reset tuned")
    assert "Saved for tuned:  angle=0.1  right=7\n" in vm("offletctl status", None).out
    assert vm(f"{OPERATOR} offletctl unsave tuned; ls -A {STORES}").out == ""


def test_a_circuit_is_saved_whole_or_not_at_all(vm):
    vm.start("duo", f"runtime: thread\ntasks:\n  a: {MEMBER}\n  b: {MEMBER}\n")
    vm(
        "offletctl set --save duo a.left=3 b.left=4 & first=$!\n"
        "offletctl set --save duo:b angle=2; wait $first"
    )
    saved = {"a.left": 3, "b.left": 4, "b.angle": 2}
    vm("offletctl set --save duo a.left=5 b.up=5", 1)

    # The mount reaches the daemon's namespace. Its one page is taken by the copy of the store.
    vm(
        f"cp {STORES}/duo.json copy; mount -t tmpfs -o size=4k,mode=755 none {STORES}; cp copy {STORES}/duo.json"
    )
    full = vm("offletctl set --save duo a.left=5 b.left=5", 1).err
    read_only = vm(f"mount -o remount,ro {STORES}; offletctl set --save duo a.left=6", 1).err
    report = vm.status("duo")
    assert vm(f"ls -A {STORES}; umount {STORES}").out == "duo.json\n"
    assert "(No space left on device), so nothing was set or saved" in full
    assert "(Read-only file system), so nothing was set or saved" in read_only
    assert report["saved_params"] == saved and saved.items() <= report["params"].items()
    assert report["tasks"][1]["saved_params"] == {"left": 4, "angle": 2}

    assert vm("offletctl unsave duo:b; offletctl status --json", None).json["saved"] == [
        {"task": "duo", "origin": "/tmp/duo.yaml", "params": {"a.left": 3}, "error": None}
    ]
    for spoil, cause in [("s,/tmp,/root,", "belong to the file /root/duo.yaml"), ("1d", "damaged")]:
        command = f"sed -i {spoil} {STORES}/duo.json; offletctl set --save duo a.left=9"
        assert cause in vm(command, 1).err
    assert vm(f"offletctl unsave duo; ls -A {STORES}").out == ""
    vm.signal("duo", "INT")
