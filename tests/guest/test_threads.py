# SPDX-License-Identifier: MIT
"""Thread tasks obey the same rules as tasks on a held core."""

import pytest
from harness import CPUS, LAB, OPERATOR, START_DAEMON, VISITOR, guest, hyplet_task, source

THREAD = "rate: 50Hz\nruntime: thread"
TIMER = f"{THREAD}\nofflet: timer"
STRANGER = "/sys/module/offlet_rig/parameters/stranger"

# Suspends one thread of a process for as long as it lives, which no signal can do.
HOLD_THREAD = """
import ctypes, os, signal, sys
PTRACE_SEIZE, PTRACE_INTERRUPT, thread = 0x4206, 0x4207, int(sys.argv[1])
for request in (PTRACE_SEIZE, PTRACE_INTERRUPT):
    assert ctypes.CDLL(None).ptrace(request, thread, None, None) == 0
os.waitpid(thread, 0)
print("held", flush=True)
signal.pause()
"""


def motor(line, head=THREAD, params=""):
    """Keeps a line active while its parameter `left` is 1."""
    offlet = f"{{type: poller, outputs: {{out: {line}}}}}"
    return hyplet_task("features", "mirror", head, offlet, params)


def brake(line, head=THREAD, fails=False):
    """Keeps a line high, and high is safe too. So any edge is a mistake."""
    offlet = f"{{type: poller, outputs: {{out: {{line: {line}, safe: active}}}}}}"
    after = 1 if fails else 10**9
    return hyplet_task("mistakes", "stray_store", head, offlet, f"after: {after}")


def is_held(vm, line):
    return "offlet:" in vm(f"gpioinfo {line}").out


def await_level(vm, line, level):
    vm(f"await 'grep \"^{line} {level} \" /proc/offlet_rig'")


def outcome(vm, name):
    report = vm.status(name)
    return report["state"], (report["fault"] or {}).get("reason")


def test_a_thread_task_keeps_its_core(vm):
    vm.start("first", TIMER)
    for text, message in [
        (TIMER, "no core is free"),
        (f"cpu: 1\n{TIMER}", "CPU 1 has the thread task first"),
        ("rate: 10Hz\nofflet: timer", "no core is free"),
        ("cpu: 1\nrate: 10Hz\nofflet: timer", "CPU 1 has the thread task first"),
    ]:
        assert message in vm.run(text, status=1).err
    assert "thread task first" in vm("offletctl core hold 1", 1).err
    assert vm.offline() == ""

    vm(f"echo 0 >{CPUS}/cpu1/online; await '! kill -0 $(cat first.pid)'")
    assert outcome(vm, "first") == ("failed", "core")
    assert "held or offline" in vm.run(f"cpu: 1\n{TIMER}", status=1).err
    vm(f"echo 1 >{CPUS}/cpu1/online; offletctl reset first")


@guest(cpus=3)
def test_thread_tasks_that_start_together_get_a_core_each(vm):
    vm.put("one.yaml", TIMER)
    vm("""
        cp one.yaml two.yaml
        for name in one two; do offletctl run $name.yaml >/dev/null & echo $! >$name.pid; done
        await 'offletctl status one | grep running'; await 'offletctl status two | grep running'
    """)
    cores = {vm.status(name)["cpu"]: name for name in ("one", "two")}
    assert set(cores) == {1, 2}
    vm.signal(cores[1], "TERM")
    assert vm.run("rate: 100Hz\nofflet: timer").json["cpu"] == 1
    vm.signal(cores[2], "TERM")


@pytest.mark.parametrize("stream", [1, 2], ids=["stdout", "stderr"])
def test_set_and_stop_are_obeyed_while_output_is_blocked(vm, stream):
    prints = hyplet_task("features", "greet", THREAD, "{type: timer, toggle: RIG40}")
    vm.put("piped.yaml", motor("RIG40") if stream == 1 else prints)
    vm(f"""
        rm -f pipe; mkfifo pipe; sleep 1000 <pipe & echo $! >reader.pid
        {{ head -c 65536 /dev/zero >&{stream}; exec offletctl run piped.yaml --format csv; }} \\
            >/dev/null 2>&1 {stream}>pipe &
        echo $! >piped.pid; await "grep pipe_w /proc/$!/wchan"
    """)
    vm("offletctl set piped left=3 right=0")
    assert vm.status("piped")["params"]["left"] == 3
    vm("offletctl stop piped")
    assert (vm.rig("RIG40")[0], outcome(vm, "piped")[0]) == (0, "stopped")
    assert not is_held(vm, "RIG40")
    vm("kill $(cat reader.pid); await '! kill -0 $(cat piped.pid)'")


def test_a_frozen_task_is_made_safe_and_stays_so_when_it_thaws(vm):
    lines = "{a: RIG41, b: {line: RIG42, safe: active}, c: {line: RIG43, safe: hold}}"
    offlet = f"{{type: poller, outputs: {lines}}}"
    vm.start("ice", hyplet_task("features", "mirror", THREAD, offlet, "left: 5"))
    vm("kill -STOP $(cat ice.pid)")
    assert "suspended or frozen" in vm("offletctl set ice left=1", 1).err
    vm(f"{OPERATOR} offletctl stop ice")
    safe = [vm.rig(f"RIG{line}") for line in (41, 42, 43)]
    assert [level for level, *_ in safe] == [0, 1, 1]
    assert outcome(vm, "ice") == ("stopped", None)

    vm.signal("ice", "CONT")
    report = vm("cat ice.json").json
    assert (report["state"], report["params"]["left"]) == ("stopped", 5)
    assert [vm.rig(f"RIG{line}") for line in (41, 42, 43)] == safe


def test_a_stop_needs_no_bus_and_is_not_for_strangers(vm):
    no_bus = "DBUS_SYSTEM_BUS_ADDRESS=unix:path=/tmp/no-bus"
    vm.put("alone.yaml", motor("RIG44"))
    vm(f"{no_bus} offletctl run alone.yaml >/dev/null 2>alone.err & echo $! >alone.pid")
    await_level(vm, "RIG44", 1)
    vm("await 'grep \"if this process is killed\" alone.err'")
    assert "thread task alone" in vm("offletctl core hold 1", 1).err
    vm(f"{no_bus} {VISITOR} offletctl stop alone", 1)
    assert vm.rig("RIG44")[0] == 1
    vm(f"{no_bus} {OPERATOR} offletctl stop alone")
    assert vm.rig("RIG44")[0] == 0
    vm("await '! kill -0 $(cat alone.pid)'")

    vm.start("frozen", motor("RIG44"))
    vm(f"kill -STOP $(cat frozen.pid); {no_bus} {VISITOR} offletctl stop frozen", 1)
    assert vm.rig("RIG44")[0] == 1
    vm(f"{no_bus} offletctl stop frozen")
    assert vm.rig("RIG44")[0] == 0
    vm.signal("frozen", "KILL")
    assert outcome(vm, "frozen") == ("stopped", None)


def test_a_killed_task_is_made_safe_by_a_daemon_that_is_new_and_busy(vm):
    vm.start("victim", motor("RIG45"))
    vm(f"pkill -x offletd; await '! pgrep -x offletd'; {START_DAEMON}")
    vm("await 'offletctl status victim | grep running'")
    vm.put("hold.py", HOLD_THREAD)
    vm("python3 hold.py $(pgrep -x offletd) >held & echo $! >hold.pid; await 'grep held held'")
    assert vm.rig("RIG45")[0] == 1
    vm.signal("victim", "KILL")
    await_level(vm, "RIG45", 0)
    vm.signal("hold", "TERM")
    assert outcome(vm, "victim") == ("failed", "killed") and is_held(vm, "RIG45")
    vm("offletctl reset victim")
    assert not is_held(vm, "RIG45")


def test_a_failed_task_holds_its_outputs_until_that_task_runs_again(vm):
    vm("mkdir -p elsewhere")
    vm.run(brake("RIG46", fails=True), status=1, name="brake")
    before = vm.rig("RIG46")
    for name, text, message in [
        ("elsewhere/brake", brake("RIG47"), "another task named brake"),
        ("elsewhere/brake", brake("RIG47", "rate: 50Hz"), "another task named brake"),
        ("brake", brake("RIG46x"), "unknown line"),
        ("brake", brake("RIG46", "rate: 50Hz"), "offletctl reset brake"),
        ("brake", brake("RIG47", "rate: 50Hz\nmemory: 256KiB"), "memory"),
    ]:
        assert message in vm.run(text, status=1, name=name).err
        assert outcome(vm, "brake") == ("failed", "memory") and is_held(vm, "RIG46")

    vm("gpionotify --event released --format %E RIG46 >released & echo $! >notify.pid")
    vm.start("brake", brake("RIG46"))
    assert (vm.rig("RIG46"), vm("cat released").out) == (before, "")
    assert vm.status("brake")["faults"] == 1
    vm.finish("brake")
    vm("await 'grep released released'; kill $(cat notify.pid)")


def test_a_refused_thread_run_leaves_a_failed_offline_task_as_it_was(vm):
    vm.run(brake("RIG48", "rate: 50Hz", fails=True), status=1, name="brake")
    for name, line, message in [
        ("brake", "RIG48x", "unknown line"),
        ("brake", "RIG48", "offletctl reset brake"),
        ("elsewhere/brake", "RIG49", "another task named brake"),
    ]:
        vm("mkdir -p elsewhere")
        assert message in vm.run(brake(line), status=1, name=name).err
        assert outcome(vm, "brake") == ("failed", "memory") and is_held(vm, "RIG48")


def test_a_signal_before_the_start_cancels_it_with_no_edge(vm):
    vm.put("late.yaml", f"{THREAD}\nofflet: {{type: timer, toggle: {{line: RIG50, safe: active}}}}")
    vm("""
        pkill -STOP -x offletd; offletctl run late.yaml >/dev/null 2>&1 &
        await "grep poll /proc/$!/wchan"; kill $!; pkill -CONT -x offletd; wait $!
    """)
    assert vm.rig("RIG50")[1] == 0


@pytest.mark.parametrize(
    "offlet", ["poller, inputs: {a: 'stranger:1'}", "timer, toggle: 'stranger:1'"]
)
def test_a_line_that_fails_fails_the_task_and_gives_no_false_row(vm, offlet):
    vm.wire("GPIO3 level 1")
    vm(f"echo 1 >{STRANGER}")
    vm.start(
        "gone", f"rate: 1kHz\nruntime: thread\nofflet: {{type: {offlet}}}", "--output gone.csv"
    )
    vm(f"echo 0 >{STRANGER}; await '! kill -0 $(cat gone.pid)'")
    assert outcome(vm, "gone") == ("failed", "device")
    levels = [row["a"] for row in vm("cat gone.csv").rows]
    assert levels == (["1"] if "inputs" in offlet else [])
    vm("offletctl reset gone")
    vm.wire("GPIO3 level 0")


def test_a_thread_task_of_the_last_release_is_listed_set_and_stopped(vm):
    vm.put("old.py", source("tests/programs/released_thread.py").read_text())
    vm("python3 old.py & await 'offletctl status old'; offletctl set old speed=-5")
    vm("await 'offletctl status old --json | jq -e \".params.speed == -5\"'")
    report = vm.status("old")
    assert (report["state"], report["cpu"], report["cycles"]) == ("running", 1, 77)
    assert "thread task old" in vm.run(f"cpu: 1\n{TIMER}", status=1).err
    assert "by an earlier release" in vm("offletctl trace old", 1).err
    vm("offletctl stop old")
    assert outcome(vm, "old") == ("stopped", None)


@guest(systemd=True)
def test_a_units_outputs_stay_held_while_it_or_the_daemon_restarts(vm):
    vm.put("/etc/offlet/tasks/lift.yaml", motor("RIG51"))
    vm("""
        chgrp offlet /dev/gpiochip*; chmod g+rw /dev/gpiochip*
        systemctl reset-failed; systemctl start offlet@lift
        gpionotify --event released --format %E RIG51 >released & echo $! >notify.pid
        systemctl restart offlet@lift
        systemctl restart offletd; systemctl kill -s KILL offlet@lift
    """)
    await_level(vm, "RIG51", 0)
    vm("systemctl restart offletd")
    assert outcome(vm, "lift") == ("failed", "killed")

    vm("systemctl reset-failed; systemctl start offlet@lift; systemctl freeze offlet@lift")
    assert (vm.rig("RIG51")[0], vm("cat released").out) == (1, "")
    vm("offletctl stop lift")
    assert vm.rig("RIG51")[0] == 0
    vm("""
        systemctl thaw offlet@lift || true
        await 'grep released released'; kill $(cat notify.pid)
        await 'systemctl show -p NFileDescriptorStore offletd | grep =0'
        chgrp root /dev/gpiochip*; chmod g-rw /dev/gpiochip*
    """)


def thread_circuit(lamp="RIG53", lamp_cpu=2):
    """A key, which two members read, stops a motor. The lamp's member fails when it is told to."""
    key = "{rate: 50Hz, offlet: {type: poller, inputs: {down: RIG54}}}"
    return f"""
runtime: thread
tasks:
  key: {key}
  same_key: {key}
  drive:
    rate: 50Hz
    budget: 2ms
    offlet: {{type: poller, outputs: {{out: RIG52}}}}
    hyplet: {{file: {LAB}/features.so, function: mirror}}
    safe_if: [key.down]
  pair:
    rate: 20Hz
    budget: 2ms
    hyplet: {{file: {LAB}/features.so, function: pair}}
  lamp:
    cpu: {lamp_cpu}
    rate: 50Hz
    offlet: {{type: poller, outputs: {{out: {lamp}}}}}
    hyplet: {{file: {LAB}/mistakes.so, function: stray_store, params: {{after: 1000000000}}}}
record: {{rate: 10Hz, values: [same_key.down, lamp.calls]}}
"""


@guest(cpus=3)
def test_a_thread_circuit_drives_lines_and_obeys_the_daemon(vm):
    assert "unknown line" in vm.run(thread_circuit("RIG53x"), status=1, name="cart").err
    assert vm.rig("RIG52")[1] == 0 and not is_held(vm, "RIG52")
    assert "cart" not in vm("offletctl status", None).out

    vm.start("cart", thread_circuit())
    await_level(vm, "RIG52", 1)
    assert [member["cpu"] for member in vm.status("cart")["tasks"]] == [1, 1, 1, 1, 2]
    assert "thread task cart" in vm("offletctl core hold 2", 1).err
    vm.wire("RIG54 level 1")
    await_level(vm, "RIG52", 0)
    assert vm("offletctl watch cart:same_key --for 200ms --format csv").rows[-1]["down"] == "1"
    vm.wire("RIG54 level 0")
    await_level(vm, "RIG52", 1)

    vm("offletctl set cart pair.left=7 pair.right=7 drive.right=3")
    params = vm.status("cart")["params"]
    assert [params[key] for key in ("pair.left", "pair.right", "drive.right")] == [7, 7, 3]
    vm("offletctl stats cart --reset; offletctl set cart:lamp after=0 || true")
    vm("await '! kill -0 $(cat cart.pid)'")
    report = vm.status("cart")
    assert (report["state"], report["fault"]["task"]) == ("failed", "cart:lamp")
    assert vm.status("cart:pair")["values"]["wrong"] == 0
    for line in ("RIG52", "RIG53"):
        assert vm.rig(line)[0] == 0 and is_held(vm, line)

    vm.start("cart", thread_circuit())
    await_level(vm, "RIG52", 1)
    await_level(vm, "RIG53", 1)
    vm.signal("cart", "KILL")
    await_level(vm, "RIG52", 0)
    await_level(vm, "RIG53", 0)
    assert outcome(vm, "cart") == ("failed", "killed")
    assert vm.status("cart:lamp")["faults"] == 1
    vm("offletctl reset cart")
    assert not is_held(vm, "RIG53")


def test_a_thread_circuit_interrupts_a_slower_hyplet_under_sched_fifo(vm):
    """The fast member gets to its fault only if it runs on beside the slow one's endless call."""
    text = f"""
runtime: thread
tasks:
  fast:
    rate: 50Hz
    budget: 1ms
    hyplet: {{file: {LAB}/mistakes.so, function: stray_store, params: {{after: 10}}}}
  slow:
    rate: 10Hz
    budget: 10ms
    grace: 1s
    hyplet: {{file: {LAB}/mistakes.so, function: endless, params: {{after: 0}}}}
"""
    report = vm.run(text, "--json", status=1, name="race").json
    slow = report["tasks"][1]
    assert (report["fault"]["task"], report["fault"]["reason"]) == ("race:fast", "memory")
    assert (slow["values"]["calls"], slow["fault"]["reason"]) == (1, "circuit")
    vm("offletctl reset race")


@guest(systemd=True)
def test_a_thread_circuit_is_a_unit_that_outlasts_the_daemon(vm):
    vm.put("/etc/offlet/tasks/cart.yaml", thread_circuit(lamp_cpu=1))
    vm("""
        chgrp offlet /dev/gpiochip*; chmod g+rw /dev/gpiochip*
        systemctl reset-failed; systemctl start offlet@cart; systemctl restart offletd
        offletctl set cart drive.right=3
    """)
    report = vm.status("cart")
    assert (report["state"], report["params"]["drive.right"]) == ("running", 3)
    assert {member["cpu"] for member in report["tasks"]} == {1}
    await_level(vm, "RIG52", 1)
    vm("""
        offletctl stop cart; rm /etc/offlet/tasks/cart.yaml
        await 'systemctl show -p NFileDescriptorStore offletd | grep =0'
        chgrp root /dev/gpiochip*; chmod g-rw /dev/gpiochip*
    """)
    assert vm.rig("RIG52")[0] == 0 and not is_held(vm, "RIG52")
