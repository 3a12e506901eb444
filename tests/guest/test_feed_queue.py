# SPDX-License-Identifier: MIT
"""A feed's queue in the module and in threads. unit/test_feed_queue.c has the rules in detail."""

import pytest
from harness import LAB, OPERATOR, START_DAEMON, VISITOR, hyplet_task, online_hyplet

CAPACITY = 32768
THREAD = "rate: 100Hz\nruntime: thread"
HELD = "rate: 100Hz"
MOTOR = "{type: poller, outputs: {out: RIG40}}"


def fed(head, offlet="timer", each_call=0):
    """It takes no row until `each_call` is set, so no outcome depends on the guest's speed."""
    return hyplet_task("fed", "step", head, offlet, f"each_call: {each_call}")


def send(vm, task, steps):
    """Start a sender in the background, and wait until it says `ready`."""
    vm(
        f"rm -f sender.*; {{ feeder {task} {steps} >sender.out 2>sender.err &"
        " echo $! >sender.pid; wait $! && echo 0 || echo $?; } >sender.status 2>/dev/null &\n"
        "await 'grep ready sender.out || test -s sender.status'; grep ready sender.out"
    )


def senders_end(vm):
    status, _, message = vm("await 'test -s sender.status'; cat sender.{status,err}").out.partition(
        "\n"
    )
    return int(status), message


@pytest.mark.parametrize("head", [HELD, THREAD], ids=["held", "thread"])
def test_a_feed_pushes_back_loses_nothing_and_outlives_the_daemon(vm, head):
    total = 3 * CAPACITY + 7
    vm.start("fed", f"{fed(head)}feed: {{underrun: count}}")
    assert "permission denied" in vm(f"{VISITOR} feeder fed", 1).err
    send(vm, "fed", f"put={CAPACITY} say=ready put={total - CAPACITY} finish taken")
    assert "another sender" in vm(f"{OPERATOR} feeder fed", 1).err
    vm("await 'offletctl status fed | grep flowing'")
    assert vm.status("fed")["feed"] == {
        "state": "flowing",
        "columns": {"n": "long", "triple": "long"},
        "capacity": CAPACITY,
        "queued": CAPACITY,
        "least": CAPACITY,
        "taken": 0,
    }

    vm("offletctl set fed each_call=500; pkill offletd")
    assert senders_end(vm) == (0, "")
    vm(f"await '! pgrep offletd'; {START_DAEMON}; await 'offletctl status fed | grep running'")
    vm(f"{OPERATOR} feeder fed from={total} put=5 finish taken")
    report = vm.finish("fed")
    assert (report["state"], report["feed"]["state"]) == ("stopped", "finished")
    assert report["values"] == {"rows": total + 5, "wrong": 0, "span_ns": 0}


@pytest.mark.parametrize(
    ("head", "queue", "taken"),
    [
        (HELD, 100, 100),
        (THREAD, 100, 100),
        pytest.param("interrupt: {timer: 10ms}", 100, 100, marks=online_hyplet),
        (HELD, 101, 0),
    ],
    ids=["held", "thread", "online", "never-begun"],
)
def test_a_killed_sender_is_an_underrun_after_its_last_row(vm, head, queue, taken):
    vm.start("fed", f"{fed(head, MOTOR)}feed: {{queue: {queue}}}")
    send(vm, "fed", "put=100 say=ready pause")
    vm("await 'grep \"^RIG40 1 \" /proc/offlet_rig'; kill -KILL $(cat sender.pid)")
    senders_end(vm)
    assert "left without finishing" in vm("feeder fed", 1).err
    vm('offletctl set fed each_call=30; await "! kill -0 $(cat fed.pid)"')
    report = vm("cat fed.json").json
    assert (report["state"], report["fault"]["reason"]) == ("failed", "underrun")
    assert (report["underruns"], report["faults"], report["feed"]["least"]) == (1, 0, 0)
    assert report["values"] == {"rows": taken, "wrong": 0, "span_ns": 0}
    assert vm.rig("RIG40")[0] == 0
    vm("offletctl reset fed")


@pytest.mark.parametrize(
    ("head", "signal", "message"),
    [
        (HELD, "INT", "has stopped"),
        (HELD, "KILL", "process died"),
        (THREAD, "KILL", "process died"),
    ],
    ids=["held-stopped", "held-killed", "thread-killed"],
)
def test_a_blocked_sender_hears_that_its_task_has_ended(vm, head, signal, message):
    vm.start("fed", fed(head))
    send(vm, "fed", f"put={CAPACITY} say=ready put=1")
    vm.signal("fed", signal)
    status, said = senders_end(vm)
    assert status == 1 and message in said
    assert "not running" in vm("await '! offletctl status fed | grep running'; feeder fed", 1).err
    vm("offletctl reset fed")


@pytest.mark.wide
def test_offletctl_feed_leaves_a_thread_task_that_is_stopped_while_suspended(vm):
    vm.start("fed", fed(THREAD))
    said = vm(
        """printf 'n,triple\\n0,0\\n' | offletctl feed fed 2>feed.err & sender=$!
        await 'offletctl status fed | grep finished'
        kill -STOP $(cat fed.pid); offletctl stop fed; wait $sender || cat feed.err""",
        seconds=45,
    ).out
    assert "took 0 of the rows" in said and "has ended before its feed did" in said
    vm("kill -CONT $(cat fed.pid) || true; await '! kill -0 $(cat fed.pid)'; offletctl reset fed")


def circuit(*members):
    member = f"{{rate: 100Hz, budget: 1ms, hyplet: {{file: {LAB}/fed.so}}}}"
    lines = [f"  {name}: {member}\n" for name in members]
    return f"tasks:\n  clock: {{rate: 10Hz, offlet: timer}}\n{''.join(lines)}"


def test_of_several_feeds_in_a_circuit_one_must_be_named(vm):
    vm.start("two", circuit("left", "right"))
    assert "name one of two:left, two:right" in vm("feeder two", 1).err
    assert "two:clock has no feed" in vm("feeder two:clock", 1).err
    vm("feeder two:right put=4 finish taken")
    metrics = vm("offletctl stats two --format prometheus").out
    assert 'offlet_feed_taken_rows_total{task="two:right"} 4\n' in metrics
    assert 'offlet_feed_info{task="two:left",state="waiting",columns="n, triple"} 1\n' in metrics
    assert vm.finish("two")["feed"] is None


def test_a_circuits_name_means_its_one_feed(vm):
    vm.start("one", circuit("left"))
    vm("feeder one put=3 finish taken")
    line = "feed      left: finished (n, triple)  queued 0 of 32768  taken 3"
    assert line in vm("offletctl status one").out
    assert "UNDERRUNS" in vm("offletctl status").out
    bus, path = "org.offlet.Offlet1", "/org/offlet/Offlet1/task/one"
    feed = vm(f"busctl --json=short get-property {bus} {path} {bus}.Task Feed").json["data"]
    assert (feed["taken"]["data"], list(feed["columns"]["data"])) == (3, ["n", "triple"])

    vm('feeder one from=3 put=1; await "! kill -0 $(cat one.pid)"')
    fault = vm("cat one.json").json["fault"]
    assert (fault["reason"], fault["task"]) == ("underrun", "one:left")


def test_a_loop_plays_on_while_its_process_is_suspended(vm):
    vm.put("wave.csv", "value\n0.5\n-1\n2\n")
    vm.start(
        "loop", f"{HELD}\nofflet: timer\nhyplet: player\nfeed: {{file: wave.csv, repeat: true}}"
    )
    assert "repeats its own file" in vm("feeder loop", 1).err
    vm("kill -STOP $(cat loop.pid)")
    goal = vm.status("loop")["feed"]["taken"] + 10
    vm(
        f"await \"offletctl status loop --json | jq -e '.feed.taken > {goal}'\"; kill -CONT $(cat loop.pid)"
    )
    report = vm.finish("loop")
    assert (report["feed"]["state"], report["feed"]["taken"]) == ("looping", report["cycles"])
    assert report["values"]["out"] == [0.5, -1, 2][(report["cycles"] - 1) % 3]
