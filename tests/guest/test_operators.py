# SPDX-License-Identifier: MIT
"""D-Bus, permissions, and offletctl's views of a running task."""

import json
import xml.etree.ElementTree as ElementTree

import pytest
from harness import ON_RISCV, OPERATOR, TIMER, VISITOR, hyplet_task, pc, source

SERVICE, ROOT = "org.offlet.Offlet1", "/org/offlet/Offlet1"
PAIR = hyplet_task("features", "pair")


def interfaces(text):
    found = (
        node
        for node in ElementTree.fromstring(text).iter("interface")
        if SERVICE in node.get("name")
    )
    return {
        node.get("name"): ElementTree.canonicalize(ElementTree.tostring(node), strip_text=True)
        for node in found
    }


def test_the_installed_introspection_is_the_live_one(vm):
    vm.start("pair", PAIR)
    live = {}
    for path in ("", "/task/pair", "/core/1"):
        live |= interfaces(vm(f"busctl introspect --xml-interface {SERVICE} {ROOT}{path}").out)
    assert live == interfaces(vm(f"cat /usr/share/dbus-1/interfaces/{SERVICE}.xml").out)
    vm.finish("pair")


def test_properties_mirror_the_json(vm):
    report = vm.run(hyplet_task("mistakes", "endless"), "--json", 1).json
    call = f"busctl -j call {SERVICE} {ROOT}/task/task org.freedesktop.DBus.Properties GetAll s {SERVICE}.Task"
    properties = {
        name: value["data"] for name, value in vm(f"{VISITOR} {call}").json["data"][0].items()
    }
    for name in (
        "Name",
        "State",
        "Runtime",
        "Cpu",
        "Cycles",
        "Missed",
        "Overruns",
        "Runaways",
        "Faults",
        "Lost",
    ):
        assert properties[name] == report[name.lower()]
    fault = {key: value for key, value in report["fault"].items() if value is not None}
    assert {key: value["data"] for key, value in properties["Fault"].items()} == fault
    assert properties["Values"]["calls"]["data"] == 11
    assert properties["LatenessNs"]["max"]["data"] == report["lateness_ns"]["max"]


CLIENT = f"""
import dbus
bus = dbus.SystemBus()
root = bus.get_object("{SERVICE}", "{ROOT}")
objects = root.GetManagedObjects(dbus_interface="org.freedesktop.DBus.ObjectManager")
print(objects["{ROOT}/core/1"]["{SERVICE}.Core"]["Tasks"][0])
manager = dbus.Interface(root, "{SERVICE}.Manager")
task = dbus.Interface(bus.get_object("{SERVICE}", manager.GetTask("pair")), "{SERVICE}.Task")
for call in (lambda: task.Set(dict(left=7, right=7, angle=0.25)), lambda: task.Set(dict(up=1)),
             lambda: manager.GetTask("none"), lambda: manager.CreateTask("x.yaml", "rate: ["), task.Watch):
    try:
        print(type(call()).__name__)
    except dbus.DBusException as error:
        print(error.get_dbus_name().split(".")[-1])
"""


def test_a_python_client_gets_objects_and_named_errors(vm):
    vm.start("pair", PAIR)
    vm.put("client.py", CLIENT)
    assert vm(f"{VISITOR} python3 client.py").out.split() == [
        "pair",
        "AccessDenied",
        "AccessDenied",
        "NoSuchTask",
        "AccessDenied",
        "AccessDenied",
    ]
    assert vm(f"{OPERATOR} python3 client.py").out.split() == [
        "pair",
        "NoneType",
        "InvalidArgument",
        "NoSuchTask",
        "InvalidTask",
        "UnixFd",
    ]
    assert vm.finish("pair")["params"] == {"left": 7, "right": 7, "angle": 0.25}


def test_anyone_may_read_status_and_only_the_group_may_do_more(vm):
    vm.start("pair", PAIR)
    assert "running" in vm(f"{VISITOR} offletctl status && {VISITOR} offletctl stats pair").out
    for words in (
        f"run {TIMER}",
        "stop pair",
        "set pair left=2",
        "logs pair",
        "watch pair",
        "core hold 1",
        "reset pair",
        "stats pair --reset",
    ):
        assert "group offlet" in vm(f"{VISITOR} offletctl {words}", 1).err
    vm(f"{OPERATOR} offletctl stop pair")
    assert vm(f"{OPERATOR} offletctl run {TIMER} --for 10ms --json").json["state"] == "stopped"
    vm(f"{OPERATOR} cat /dev/hyplet", 1)


def test_everyone_hears_states_and_only_the_group_hears_prints(vm):
    listen = f'dbus-monitor --system "type=signal,interface={SERVICE}.Task"'
    vm(f"{VISITOR} {listen} >visitor.log 2>/dev/null &")
    vm(f"{OPERATOR} {listen} >operator.log 2>/dev/null &")
    vm("await 'grep NameAcquired visitor.log && grep NameAcquired operator.log'")
    vm.run(hyplet_task("features", "greet"))
    vm(
        "await 'grep stopped visitor.log && grep stopped operator.log && grep Printed operator.log'; pkill dbus-monitor"
    )
    assert "Printed" not in vm("cat visitor.log").out


def test_a_flooding_client_and_a_stopped_watcher_stall_nobody(vm):
    vm.start("rows", hyplet_task("features", "emit"))
    call = f"call {SERVICE} {ROOT} {SERVICE}.Manager Status b 1"
    assert "rows" in vm(f"{VISITOR} busctl {call}").out
    # Each request that is sent adds a line to `sent`.
    flood = f"while busctl --expect-reply=no {call}; do echo; done"
    vm(f"""
        : >sent; {VISITOR} sh -c '{flood}' >>sent 2>/dev/null &
        offletctl watch rows >seen & await 'grep time_ns seen'; kill -STOP $!
        await '[ $(wc -l <sent) -ge 3 ]'
        offletctl set rows left=2; offletctl status
        so_far=$(wc -l <sent); await '[ $(wc -l <sent) -gt $so_far ]'
        pkill -u visitor; pkill -KILL -f '^offletctl watch'
    """)
    assert vm.finish("rows")["lost"] == 0


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_watch_shows_rows_until_the_task_ends(vm, runtime):
    vm.start("rows", hyplet_task("features", "emit", f"rate: 200Hz\nruntime: {runtime}"))
    before = int(vm("date +%s%N").out)
    vm(
        "offletctl watch rows --json --clock realtime >seen & await '[ $(wc -l <seen) -gt 20 ]'; offletctl stop rows; wait $!"
    )
    rows = [json.loads(line) for line in vm("cat seen").out.splitlines()]
    assert [row["seq"] for row in rows] == list(range(rows[0]["seq"], vm.status("rows")["cycles"]))
    assert all(row["calls"] == row["seq"] + 1 for row in rows)
    assert before < rows[-1]["time_ns"] < int(vm("date +%s%N").out)


def test_dropped_rows_show_as_a_gap_and_in_lost(vm):
    vm.start("rows", hyplet_task("features", "emit", "rate: 20kHz"), "--output rows.csv")
    vm(
        "kill -STOP $(cat rows.pid); await 'offletctl status rows | grep \"lost [1-9]\"'; kill -CONT $(cat rows.pid)"
    )
    vm("await \"awk -F, 'NR > 1 && \\$2 != NR - 2 { gap = 1 } END { exit !gap }' rows.csv\"")
    report = vm.finish("rows")
    assert int(vm("wc -l <rows.csv; rm rows.csv").out) - 1 + report["lost"] == report["cycles"]


def test_a_full_disk_stops_the_task_cleanly(vm):
    vm("mkdir small; mount -t tmpfs -o size=16k none small")
    result = vm.run(hyplet_task("features", "emit", "rate: 5kHz"), "--output small/rows.csv", 1)
    assert "No space left" in result.err and vm.status("task")["state"] == "stopped"
    vm("umount small")


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_stats_can_be_followed_and_reset(vm, runtime):
    vm.start("timer", f"rate: 100Hz\nofflet: timer\nruntime: {runtime}")
    assert len(vm("offletctl stats timer --follow --json | head -2").out.splitlines()) == 2
    before = vm("offletctl stats timer --reset --json").json
    pc("promtool check metrics", input=vm("offletctl stats timer --format prometheus").out.encode())
    after = vm.finish("timer")
    assert after["lateness_ns"]["samples"] <= after["cycles"] - before["cycles"]


def test_fail_over_stops_at_the_first_later_cycle(vm):
    report = vm(f"offletctl run {TIMER} --for 24h --fail-over 1ns --json", 1).json
    assert report["fault"]["reason"] == "late" and report["faults"] == 0
    assert (
        sum(bucket["count"] for bucket in report["lateness_ns"]["histogram"] if bucket["to_ns"] > 1)
        == 1
    )


def test_a_terminal_gets_progress_and_colour(vm):
    script = f"import pty; pty.spawn('offletctl run {TIMER} --for 1.5s'.split())"
    out = vm(f'TERM=linux python3 -c "{script}"').out
    assert "%)" in out and "worst lateness" in out and "\033[32m" in out


def test_logs_can_be_followed(vm):
    vm.start("greet", hyplet_task("features", "greet", "rate: 10Hz", params="right: 0"))
    vm(
        "offletctl logs greet --follow >seen & offletctl set greet right=1000000; await '[ $(wc -l <seen) -gt 5 ]'; offletctl stop greet; wait $!"
    )
    assert vm("cat seen").out == vm("cat greet.err").out


def test_a_line_printed_as_following_begins_shows_once(vm):
    vm.start("timer", "rate: 10Hz\nofflet: timer")
    add = "busctl call org.offlet.Offlet1 /org/offlet/Offlet1/task/timer org.offlet.Offlet1.Task AddPrints as 1"
    # The stopped daemon finds the line, and then the request for the lines so far.
    # The bus shows a monitor each call as it passes the call on.
    vm(f"""
        : >calls; dbus-monitor --system type=method_call,destination={SERVICE} >>calls & monitor=$!
        await 'grep NameLost calls'
        pkill -STOP offletd
        {add} first & await 'grep member=AddPrints calls'
        offletctl logs timer --follow >seen & await 'grep member=PrintsFrom calls'
        pkill -CONT offletd; await 'grep first seen'; {add} second; await 'grep second seen'
        kill $monitor; offletctl stop timer; wait $!
    """)
    assert vm("cat seen").out == "first\nsecond\n"


def test_lines_that_are_ambiguous_or_unsafe_are_refused(vm):
    text = source("tasks/timer-20khz.yaml").read_text()
    chip = "offlet-rig-board" if ON_RISCV else "9030000.pl061"
    assert vm.run(text.replace("GPIO17", f"{chip}:0")).json["cycles"] > 0
    vm("echo 1 >/sys/module/offlet_rig/parameters/stranger")
    assert f"write {chip}:0 or stranger:0" in vm.run(text, status=1).err
    unsafe = text.replace("GPIO17", "stranger:1")
    assert "not known to be safe" in vm.run(unsafe, status=1).err
    assert (
        "not known to be safe"
        in vm("offletctl check task.yaml && offletctl check --lines task.yaml", 1).err
    )
    assert vm.run("trust_gpio_driver: true\n" + unsafe).json["cycles"] > 0
    vm("echo 0 >/sys/module/offlet_rig/parameters/stranger")


def test_bench_gives_the_whole_table(vm):
    result = vm("offletctl bench --for 100ms --json").json
    assert result["doctor"] == vm("offletctl doctor --json").json
    reports = result["tasks"]
    cells = {(report["rate_hz"], report["loaded"], report["runtime"]) for report in reports}
    assert cells == {
        (hz, loaded, runtime)
        for hz in (1000, 2000, 10000, 20000)
        for loaded in (False, True)
        for runtime in ("offline", "thread")
    }
    vm("await '! pgrep offletctl'")


def test_the_daemon_gets_no_huge_page(vm):
    """Whether it would have got one depends on where its tables happen to lie."""
    assert vm("grep THP_enabled /proc/$(pgrep offletd)/status").out.split() == ["THP_enabled:", "0"]
