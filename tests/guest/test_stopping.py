# SPDX-License-Identifier: MIT
"""A stop reaches the pins whatever the daemon, the bus or an output is doing."""

import pytest
from harness import HIGH, HYPLET_ABI, OPERATOR, hyplet_task

TOGGLE = "rate: 20kHz\nofflet: {type: timer, toggle: RIG7}\n"
CRASH = hyplet_task("mistakes", "endless", offlet="{type: poller, outputs: {out: RIG7}}")


def is_claimed(vm, line):
    return "offlet:" in vm(f"gpioinfo {line}").out


def test_an_operator_stops_a_task_and_a_signal_ends_it_with_the_bus_silent(vm):
    vm.start("high", HIGH)
    result = vm(
        "bus=$(pgrep -x dbus-daemon); kill -STOP $bus; trap 'kill -CONT $bus' EXIT\n"
        f"{OPERATOR} offletctl stop high & stopper=$!\n"
        "await 'grep \"^high .* stopped\" /proc/offlet/tasks'\n"
        "pid=$(cat high.pid); kill $pid; wait $stopper; await '! kill -0 $pid'"
    )
    assert "its outputs are safe" in result.err and vm.edges()[-1][1] == 0
    assert vm("cat high.json").json["state"] == "stopped"


# With the daemon stopped, the request is still in its queue when the signal comes.
def test_a_signal_cancels_a_start_that_the_daemon_has_not_got_to(vm):
    vm.put("cancel.yaml", TOGGLE)
    before = vm.rig("RIG7")
    report = vm(
        "daemon=$(pgrep -x offletd); kill -STOP $daemon; trap 'kill -CONT $daemon' EXIT\n"
        'offletctl run cancel.yaml --json & await "grep poll /proc/$!/wchan"\n'
        "kill $!; wait $!"
    ).json
    assert (report["state"], report["cycles"]) == ("stopped", 0)
    assert "cancel" not in vm("offletctl status --all").out
    assert vm.rig("RIG7")[1] == before[1]


# Makes a task with no origin, as an earlier release did, runs a command, and leaves.
CLIENT = f"""
import dbus, os, sys
root = dbus.SystemBus().get_object("org.offlet.Offlet1", "/org/offlet/Offlet1")
manager = dbus.Interface(root, "org.offlet.Offlet1.Manager")
os.close(manager.CreateNamedTask({HYPLET_ABI}, "left", "", "left.yaml", open("left.yaml").read(), []).take())
os.system(sys.argv[1])
"""


def test_a_task_with_no_origin_is_not_reloaded_and_a_client_that_leaves_leaves_no_line(vm):
    vm.put("left.yaml", TOGGLE)
    result = vm("python3 - 'offletctl reload left.yaml'", stdin=CLIENT.encode())
    assert "earlier release" in result.err
    vm("await 'grep \"^left .* stopped 0\" /proc/offlet/tasks'")
    assert not is_claimed(vm, "RIG7")


def test_with_stdout_blocked_a_fault_has_its_place_and_a_signal_ends_the_process(vm):
    vm.put("stuck.yaml", CRASH)
    result = vm(
        "mkfifo full; exec 3<>full; rm full\n"
        "dd if=/dev/zero of=/dev/fd/3 bs=4k oflag=nonblock 2>/dev/null || true\n"
        "offletctl run stuck.yaml --format csv >&3 &\n"
        "await 'offletctl status stuck | grep \"in endless()\"'; kill $!; wait $!",
        1,
    )
    assert "runaway in endless()" in result.err and "nothing was reading" in result.err


def test_a_stalled_follower_of_logs_is_sent_nothing_and_counts_what_it_missed(vm):
    vm.start("chat", hyplet_task("features", "greet", params="right: 1000000000"))
    vm(
        "offletctl logs chat --follow >seen 2>missed & await 'test -s seen'; kill -STOP $!\n"
        "busctl call org.freedesktop.DBus /org/freedesktop/DBus org.freedesktop.DBus.Debug.Stats GetAllMatchRules >rules\n"
        "last() { offletctl logs chat --json | tail -1 | jq .seq; }; from=$(last)\n"
        "await '[ $(last) -gt $((from + 600)) ]'\n"
        "kill -CONT $!; await 'grep \"lines went by\" missed'; kill $!; wait $!"
    )
    assert "Printed" not in vm("cat rules").out
    vm.finish("chat")


@pytest.mark.parametrize(("failed", "other"), [("a/axis", "b/axis"), ("мотор", "насос")])
def test_only_the_task_that_failed_takes_its_outputs_over(vm, failed, other):
    vm("mkdir -p a b")
    vm.run(CRASH, status=1, name=failed)
    result = vm.run("rate: 1kHz\nofflet: timer", "--for 1ms", status=None, name=other)
    assert is_claimed(vm, "RIG7") and (result.status == 1) == (other == "b/axis")
    vm.run(TOGGLE, "--for 1ms", name=f"b/../{failed}")
    assert not is_claimed(vm, "RIG7")


def test_a_tasks_origin_is_where_its_file_really_is(vm):
    deep = "/".join(["d" * 200] * 6)
    vm.put("x.yaml", "rate: 1kHz\nofflet: timer\n")
    origins = vm(
        f"mkdir -p {deep}/a {deep}/b; cp x.yaml {deep}/a; cp x.yaml {deep}/b; ln -s x.yaml link.yaml\n"
        "origin() { offletctl run $1 --for 1ms --json | grep '\"origin\"'; }; offletctl core hold 1\n"
        f"origin link.yaml; origin /dev/stdin <x.yaml; origin {deep}/a/x.yaml; origin {deep}/b/x.yaml\n"
        "for more in '' '' '#'; do echo $more | cat x.yaml - | origin /dev/stdin; done\n"
        "offletctl core release 1"
    ).out.splitlines()
    linked, redirected, deep_a, deep_b, piped, piped_again, piped_other = origins
    assert linked == redirected and '"/tmp/x.yaml"' in linked
    assert deep_a != deep_b and piped == piped_again != piped_other
