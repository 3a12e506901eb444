# SPDX-License-Identifier: MIT
"""Circuits in the module: their wires and lines, their one fate, the daemon, and their unit."""

import json

import pytest
from harness import LAB, ON_RISCV, OPERATOR, START_DAEMON, VISITOR, guest, online_hyplet, source
from labkit.counts import UNTHROTTLE

SERVICE, ROOT = "org.offlet.Offlet1", "/org/offlet/Offlet1"
MANAGER = f"busctl call {SERVICE} {ROOT} {SERVICE}.Manager"
NEVER = 10**12  # as a count of calls before a mistake
POLLED = {"rate": "200Hz"}
ONLINE = {"interrupt": {"timer": "5ms", "unguarded": True}}
# For a member that is there only to be unlike the others
ONLINE_IF_POSSIBLE = POLLED if ON_RISCV else ONLINE
# An edge that never comes, so that the member is never called
ASLEEP = {"interrupt": {"line": "POWER_KEY", "unguarded": True}}


def hyplet(file, function, **params):
    keys = {"file": f"{LAB}/{file}.so", "function": function, "params": params}
    return {"budget": "100us", "hyplet": keys}


def reads(line):
    return {"offlet": {"type": "poller", "inputs": {"closed": line}}}


def drives(line):
    return {"offlet": {"type": "poller", "outputs": {"out": line}}}


def circuit(members, **keys):
    """JSON is YAML too."""
    return json.dumps({"tasks": members, **keys}, indent=1)


def lamp(**keys):
    """RIG41 follows the parameter knob.left, unless RIG40 is high."""
    members = {
        "drive": POLLED
        | drives("RIG41")
        | hyplet("features", "mirror", left="knob.calls")
        | {"safe_if": ["switch.closed"]},
        "knob": POLLED | hyplet("features", "pair"),
        "switch": POLLED | reads("RIG40"),
    }
    for name, more in keys.items():
        members[name] = members.get(name, {}) | more
    return members


def fuse(mistake="stray_store", line="RIG42", when=POLLED):
    """A member that drives its line high, and makes its mistake once `after` is set to 0."""
    return when | drives(line) | hyplet("mistakes", mistake, after=NEVER)


def start(vm, members, **keys):
    vm.start("box", circuit(members, **keys))


def await_levels(vm, **levels):
    vm("\n".join(f"await \"grep '^{line} {n} ' /proc/offlet_rig\"" for line, n in levels.items()))


def await_value(vm, member, name, test):
    vm(f"await \"offletctl status box:{member} --json | jq -e '.values.{name} {test}'\"")


def await_end(vm):
    return vm("await '! kill -0 $(cat box.pid)'; cat box.json").json


def members_of(report):
    return {member["name"].partition(":")[2]: member for member in report["tasks"]}


def claimed_lines(vm):
    return vm("gpioinfo | awk '/offlet:/ { print $3 }'").out.replace('"', "").split()


def traces(vm):
    """All that a circuit could leave behind or disturb"""
    return vm("""
        grep '^RIG4. ' /proc/offlet_rig; gpioinfo; cat /sys/devices/system/cpu/offline
        grep -s '^box' /proc/offlet/tasks || true
        """).out


@pytest.fixture(autouse=True)
def open_switch(vm):
    vm.wire("RIG40 level 0")


@pytest.mark.quick
def test_wires_and_safe_if_reach_the_pins_and_members_share_a_line(vm):
    inverse = POLLED | reads({"line": "RIG40", "active": "low"})
    start(vm, lamp(inverse=inverse))
    await_levels(vm, RIG41=1)
    await_value(vm, "inverse", "closed", "== 1")
    vm("offletctl set box knob.left=0 knob.right=0")
    await_levels(vm, RIG41=0)
    vm("offletctl set box:knob left=1 right=1")
    await_levels(vm, RIG41=1)
    vm.wire("RIG40 level 1")
    await_levels(vm, RIG41=0)
    await_value(vm, "inverse", "closed", "== 0")
    vm.wire("RIG40 level 0")
    await_levels(vm, RIG41=1)

    report = vm.finish("box")
    members = members_of(report)
    assert list(members) == ["drive", "knob", "switch", "inverse"]
    assert {(member["state"], member["cpu"]) for member in members.values()} == {("stopped", 1)}
    assert len({member["started_ns"] for member in members.values()}) == 1
    assert members["knob"]["values"]["wrong"] == 0
    assert vm.rig("RIG41")[0] == 0 and claimed_lines(vm) == []


def test_the_shipped_wheel_records_its_rows(vm):
    vm.put("wheel.yaml", source("examples/wheel.yaml").read_text())
    rows = vm(
        "offletctl run wheel.yaml --for 500ms --output rows.csv >/dev/null; cat rows.csv"
    ).rows
    assert list(rows[0]) == ["time_ns", "seq", "encoder.speed", "loop.out"]
    assert all(-1 <= float(row["loop.out"]) <= 1 for row in rows if row["loop.out"])
    assert any(row["loop.out"] for row in rows)


CLIENT = f"""
import dbus, json
bus = dbus.SystemBus()
root = bus.get_object("{SERVICE}", "{ROOT}")
manager = dbus.Interface(root, "{SERVICE}.Manager")
objects = root.GetManagedObjects(dbus_interface="org.freedesktop.DBus.ObjectManager")

def properties(path):
    return objects[path]["{SERVICE}.Task"]

def task(name):
    return dbus.Interface(bus.get_object("{SERVICE}", manager.GetTask(name)), "{SERVICE}.Task")

def set(name, params):
    try:
        return task(name).Set(params)
    except dbus.DBusException as error:
        return error.get_dbus_name().split(".")[-1] + ": " + error.get_dbus_message()

head = properties(manager.GetTask("box"))
print(json.dumps(dict(
    members=[properties(path)["Name"] for path in head["Members"]],
    members_of_a_member=properties(manager.GetTask("box:knob"))["Members"],
    listed=[report["name"] for report in json.loads(manager.Status(False))["tasks"]],
    answers=[
        set("box", {{"knob.left": 3, "knob.right": 3, "drive.right": 4}}),
        set("box", {{"knob.left": 5, "drive.left": 5}}),
        set("box", {{"knob.left": 5, "drve.right": 5}}),
        set("box", {{"knob.lefft": 5}}),
        set("box", {{"left": 5}}),
    ],
    params=json.loads(task("box").Report())["params"],
)))
"""


def test_a_circuit_and_its_members_are_objects_on_the_bus(vm):
    start(vm, lamp(talker=POLLED | hyplet("features", "greet")))
    vm.put("client.py", CLIENT)
    seen = vm(f"{OPERATOR} python3 client.py").json
    assert seen["members"] == ["box:drive", "box:knob", "box:switch", "box:talker"]
    assert (seen["members_of_a_member"], seen["listed"]) == ([], ["box"])
    done, *refusals = seen["answers"]
    assert done is None
    hints = ["wired to knob.calls", "mean 'drive'", "mean 'left'", "MEMBER.PARAMETER"]
    for refusal, hint in zip(refusals, hints, strict=True):
        assert refusal.startswith("InvalidArgument") and hint in refusal
    assert (seen["params"]["knob.left"], seen["params"]["drive.right"]) == (3, 4)

    prints = f"busctl call {SERVICE} {ROOT}/task/{{}} {SERVICE}.Task Prints"
    vm(f"await '{prints.format('box')} | grep \"talker: cycle 0\"'")
    assert '"cycle 0' in vm(prints.format("box_3atalker")).out
    stop = f"{MANAGER} StopTask s box:knob"
    vm(f"{VISITOR} {stop}", 1)
    vm(f"{OPERATOR} {stop}")
    assert {member["state"] for member in await_end(vm)["tasks"]} == {"stopped"}


@pytest.mark.parametrize(
    ("member", "reason"),
    [
        (fuse("stray_store"), "memory"),
        (fuse("endless"), "runaway"),
        pytest.param(fuse("stray_store", when=ONLINE), "memory", marks=online_hyplet),
    ],
    ids=["a fault", "a runaway", "a fault in an interrupt"],
)
def test_a_member_that_fails_is_named_and_makes_every_output_safe(vm, member, reason):
    brake = POLLED | drives({"line": "RIG43", "safe": "active"})
    brake |= hyplet("features", "mirror", left=0)
    start(vm, lamp(fuse=member, brake=brake, other=fuse(line="RIG44", when=ONLINE_IF_POSSIBLE)))
    await_levels(vm, RIG41=1, RIG42=1, RIG43=0, RIG44=1)
    # The circuit may end before every member has taken the set.
    vm("offletctl set box fuse.after=0", None)

    report = await_end(vm)
    assert [vm.rig(f"RIG{n}")[0] for n in (41, 42, 43, 44)] == [0, 0, 1, 0]
    assert claimed_lines(vm) == ["RIG41", "RIG42", "RIG43", "RIG44"]
    for told in (report, vm.status("box")):
        fault = told["fault"]
        assert (told["state"], fault["task"], fault["reason"]) == ("failed", "box:fuse", reason)
        assert fault["symbol"] == member["hyplet"]["function"]
        bystanders = [m for name, m in members_of(told).items() if name != "fuse"]
        assert {(m["state"], m["fault"]["reason"]) for m in bystanders} == {("failed", "circuit")}
    assert "box:fuse" in vm("cat box.err").out
    rival = json.dumps(POLLED | drives("RIG41") | hyplet("features", "mirror"))
    assert "task box has it" in vm.run(rival, status=1).err
    vm(f"{MANAGER} ResetTask s box:knob")
    assert claimed_lines(vm) == [] and "box" not in vm("cat /proc/offlet/tasks").out


@online_hyplet
def test_an_edge_wakes_one_member_while_another_polls_its_line(vm):
    members = {
        "level": POLLED | reads("POWER_KEY"),
        "key": ASLEEP | drives("RIG42") | hyplet("handlers", "count"),
        "tally": POLLED | hyplet("features", "pair", left="key.calls"),
        "fuse": fuse(line="RIG44"),
    }
    start(vm, members)
    await_levels(vm, RIG44=1)
    vm.machine.monitor("system_powerdown")
    await_levels(vm, RIG42=1)
    await_value(vm, "tally", "calls", "== 1")
    # No further edge comes to tell `key` of the failure.
    vm("offletctl set box fuse.after=0", None)
    assert await_end(vm)["fault"]["task"] == "box:fuse"
    assert vm.rig("RIG42")[0] == 0
    vm("offletctl reset box")


# This keeps Linux's only core, so it uses nothing but the shell's own commands, which never sleep.
HOG = """
count_high() {
    high=0
    while read -r line level rest; do
        case $line in RIG42 | RIG43) high=$((high + level)) ;; esac
    done </proc/offlet_rig
}
echo RIG40 level 1 >/sys/module/offlet_rig/parameters/wire
IFS=. read -r began rest </proc/uptime
while count_high; IFS=. read -r now rest </proc/uptime; [ $high != 0 ]; do
    [ $((now - began)) -lt 10 ] || break
done
echo $high
"""


@guest(alone=True)
@online_hyplet
def test_a_failed_circuit_is_made_safe_while_no_worker_can_run(vm):
    """The held core can set neither pin: one is an online member's, the other a faulty offlet's."""
    vm("modprobe offlet_misfit")
    faulty = {"type": "faulting", "inputs": {"go": "RIG40"}, "outputs": {"out": "RIG43"}}
    key = ASLEEP | drives("RIG42") | hyplet("handlers", "count")
    start(vm, {"key": key, "faulty": POLLED | {"offlet": faulty}})
    await_levels(vm, RIG43=1)
    vm.machine.monitor("system_powerdown")
    await_levels(vm, RIG42=1)

    vm.put("hog.sh", HOG)
    # Linux has two ways to give ordinary threads a turn beside a real-time one.
    still_high = vm(f"""
        {UNTHROTTLE}
        mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
        fair_share=/sys/kernel/debug/sched/fair_server/cpu0/runtime
        if [ -e $fair_share ]; then echo 0 >$fair_share; fi
        chrt --fifo 99 sh hog.sh
        """)
    assert int(still_high.out) == 0
    assert await_end(vm)["fault"]["task"] == "box:faulty"
    vm("offletctl reset box")


@online_hyplet
def test_wires_run_to_and_from_a_member_in_an_interrupt(vm):
    relay = ONLINE | hyplet("handlers", "grind", turns="knob.calls")
    start(vm, lamp(relay=relay, tally=POLLED | hyplet("features", "pair", left="relay.calls")))
    vm("offletctl set box knob.left=7 relay.busy_ns=9")
    vm("await \"offletctl status box:relay --json | jq -e '.params.turns == 7'\"")
    await_value(vm, "tally", "calls", "> 10")
    relay = members_of(vm.finish("box"))["relay"]
    assert (relay["runtime"], relay["state"], relay["params"]["busy_ns"]) == (
        "online",
        "stopped",
        9,
    )

    timed = vm.run(circuit(lamp(relay=ONLINE | hyplet("handlers", "nothing"))), name="box").json
    assert {member["state"] for member in timed["tasks"]} == {"stopped"}


CANNOT_START = {
    "a busy line": (POLLED | reads("RIG45"), "squatter has it"),
    "no such core": ({"cpu": 9, "offlet": "timer"} | POLLED, "there is no CPU 9"),
    "no room": ({"rate": "max"} | hyplet("features", "count"), "can't share"),
    "no core for a guard": (
        {"interrupt": {"timer": "5ms"}} | hyplet("handlers", "nothing"),
        "'last' runs on Linux's cores",
    ),
    "no memory": (POLLED | {"memory": "256KiB"} | hyplet("features", "count"), "box:last: "),
    "no driver": (
        {"interrupt": {"irq": 999, "unguarded": True}} | hyplet("handlers", "nothing"),
        "on RISC-V a hyplet can't" if ON_RISCV else "box:last: no driver handles interrupt 999",
    ),
}


def test_if_a_member_cannot_start_no_pin_moves_and_nothing_is_left(vm):
    # Each of these lines would move if it were set safe, or made an input.
    members = {
        "held": fuse(line={"line": "RIG42", "safe": "active"}),
        "online": fuse(line={"line": "RIG43", "safe": "active"}, when=ONLINE_IF_POSSIBLE),
        "reader": POLLED | reads("RIG44"),
    }
    vm("""
        gpioset -t0 RIG42=0 RIG43=0 RIG44=1; gpioset -z -C squatter RIG45=0
        offletctl reset box 2>/dev/null || true
        """)
    before = traces(vm)
    for case, (last, message) in CANNOT_START.items():
        assert message in vm.run(circuit(members | {"last": last}), status=1, name="box").err, case
        assert traces(vm) == before, case
    vm("pkill gpioset; await '! pgrep gpioset'; gpioset -t0 RIG44=0")


def test_a_rerun_takes_over_a_failed_circuits_outputs_only_once_it_starts(vm):
    def run(first, second, **more):
        members = {"first": first, "second": second} | more
        return vm.run(circuit(members), "--for 20s --json", status=1, name="box")

    def blown(line):
        return POLLED | drives(line) | hyplet("mistakes", "stray_store", after=0)

    assert run(blown("RIG42"), fuse(line="RIG43")).json["fault"]["task"] == "box:first"
    before = traces(vm)
    brake = fuse(line={"line": "RIG42", "safe": "active"})
    last, message = CANNOT_START["no driver"]
    assert message in run(brake, POLLED | reads("RIG43"), last=last).err
    assert traces(vm) == before and vm.status("box")["fault"]["task"] == "box:first"

    # The members change lines. The blame goes to this run's culprit, and the counts carry over.
    report = run(fuse(line="RIG43"), blown("RIG44")).json
    assert (report["fault"]["task"], report["faults"]) == ("box:second", 2)
    assert claimed_lines(vm) == ["RIG43", "RIG44"]
    vm("offletctl reset box")


def test_a_killed_process_fails_its_whole_circuit(vm):
    start(vm, lamp(other=fuse(when=ONLINE_IF_POSSIBLE)))
    await_levels(vm, RIG41=1, RIG42=1)
    vm.signal("box", "KILL")
    await_levels(vm, RIG41=0, RIG42=0)
    vm('await "offletctl status box --json | jq -e \'.state == \\"failed\\"\'"')
    fault = vm.status("box")["fault"]
    assert (fault["task"], fault["reason"]) == ("box", "killed")
    assert claimed_lines(vm) == ["RIG41", "RIG42"]
    vm("offletctl reset box")


def test_a_new_daemon_adopts_a_running_circuit_and_one_that_failed_meanwhile(vm):
    kill_daemon = "pkill -KILL offletd; await '! pgrep offletd'"
    start(vm, lamp(probe=POLLED | reads("RIG46") | {"trust_gpio_driver": True}))
    await_levels(vm, RIG41=1)
    before, edges = vm.status("box"), vm.rig("RIG41")[1]
    vm(f"{kill_daemon}; {START_DAEMON}")
    after = vm.status("box")
    assert (after["state"], after["started_ns"]) == ("running", before["started_ns"])
    assert list(members_of(after)) == list(members_of(before)) and vm.rig("RIG41")[1] == edges
    vm("offletctl set box knob.left=3")
    await_value(vm, "knob", "calls", "== 3")

    vm(kill_daemon)
    vm.wire("RIG46 broken 5")
    await_levels(vm, RIG41=0)
    vm("await \"grep '^box .* failed' /proc/offlet/tasks\"")
    vm.wire("RIG46 level 0")
    vm(START_DAEMON)
    await_end(vm)
    fault = vm.status("box")["fault"]
    assert (fault["task"], fault["reason"], vm.offline()) == ("box:probe", "device", "")
    vm("offletctl reset box")


def test_a_core_takes_48_tasks_and_a_circuit_32_members(vm):
    def timers(count):
        return {f"t{n}": {"rate": "10Hz", "offlet": "timer"} for n in range(count)}

    # Each circuit's head counts as one.
    start(vm, timers(32), cpu=1)
    assert "already has 48 tasks" in vm.run(circuit(timers(15), cpu=1), status=1).err
    assert len(vm.run(circuit(timers(14), cpu=1)).json["tasks"]) == 14
    assert all(member["cycles"] for member in vm.finish("box")["tasks"])


@guest(cpus=3)
def test_members_on_two_cores_share_wires_conditions_and_a_fate(vm):
    there = {"cpu": 1}
    twins = {"rate": "2kHz"} | hyplet("features", "twins") | there
    judge = {"rate": "1900Hz"} | hyplet("features", "pair", left="twins.calls", right="twins.seen")
    members = lamp(knob=there, switch=there, fuse=fuse() | there, twins=twins, judge=judge)
    start(vm, members)
    assert vm.offline() == "1-2"
    await_levels(vm, RIG41=1, RIG42=1)
    vm.wire("RIG40 level 1")
    await_levels(vm, RIG41=0)
    vm.wire("RIG40 level 0")
    await_levels(vm, RIG41=1)
    await_value(vm, "judge", "calls", "> 500")
    vm("offletctl set box fuse.after=0 drive.right=2", None)

    report = await_end(vm)
    members = members_of(report)
    assert (report["fault"]["task"], vm.rig("RIG41")[0], vm.offline()) == ("box:fuse", 0, "")
    assert (members["twins"]["cpu"], members["judge"]["cpu"]) == (1, 2)
    assert members["judge"]["values"]["wrong"] == 0
    assert len({member["started_ns"] for member in members.values()}) == 1
    vm("offletctl reset box")

    greedy = lamp(knob={"cpu": 0}, switch={"cpu": 1}, drive={"cpu": 2})
    assert "box.yaml:" in vm.run(circuit(greedy), status=1, name="box").err
    assert vm.offline() == ""


@guest(cpus=3)
@online_hyplet
def test_a_runaway_in_an_interrupt_ends_its_circuit(vm):
    start(vm, lamp(fuse=fuse("endless", when={"interrupt": {"timer": "5ms"}})))
    await_levels(vm, RIG41=1, RIG42=1)
    vm("offletctl set box fuse.after=0", None)
    fault = await_end(vm)["fault"]
    assert (fault["task"], fault["reason"]) == ("box:fuse", "runaway")
    assert (vm.rig("RIG41")[0], vm.rig("RIG42")[0]) == (0, 0)
    vm("offletctl reset box")


@guest(systemd=True)
def test_a_circuit_is_one_unit(vm):
    def show(name):
        return vm(f"systemctl show --value -p {name} offlet@box").out.strip()

    vm.put("/etc/offlet/tasks/box.yaml", circuit(lamp(fuse=fuse())))
    vm(f"systemctl reset-failed; {OPERATOR} offletctl start box")
    first = vm.status("box")
    assert show("ActiveState") == "active" and all(member["cycles"] for member in first["tasks"])
    vm("systemctl restart offletd")
    assert vm.status("box")["started_ns"] == first["started_ns"]

    vm("""
        stdbuf -oL gpionotify --banner --event released RIG41 >events 2>&1 & echo $! >notify.pid
        await 'grep Watching events'
        systemctl restart offlet@box
        """)
    assert vm.status("box")["started_ns"] > first["started_ns"]
    vm("offletctl stop box:drive; await 'grep released events'; kill $(cat notify.pid)")
    assert vm("cat events").out.count("released") == 1
    assert (show("ActiveState"), claimed_lines(vm), vm.offline()) == ("inactive", [], "")

    vm("systemctl start offlet@box; offletctl set box fuse.after=0 || true")
    vm("await 'systemctl is-failed offlet@box'; await 'journalctl -u offlet@box | grep box:fuse'")
    assert "box:fuse" in show("StatusText") and claimed_lines(vm) == ["RIG41", "RIG42"]
    vm("offletctl reset box; rm /etc/offlet/tasks/box.yaml")
    assert (show("ActiveState"), claimed_lines(vm)) == ("inactive", [])
