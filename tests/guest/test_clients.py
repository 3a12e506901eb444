# SPDX-License-Identifier: MIT
"""<offlet/client.h>. The scenarios are in tests/programs/supervise.c."""

import json

import pytest
from harness import LAB, OPERATOR, SPAWN_DAEMON, VISITOR, online_hyplet

SUPERVISED = f"{LAB}/supervised.so"
# With so much grace, a pause of the emulator is no runaway.
LONE = f"rate: 500Hz\ngrace: 500ms\nofflet: timer\nhyplet: {SUPERVISED}\n"
CIRCUIT = f"""
tasks:
  one: {{rate: 500Hz, grace: 500ms, hyplet: {SUPERVISED}}}
  two: {{rate: 10Hz, grace: 500ms, hyplet: {{file: {SUPERVISED}, params: {{any: one.seen}}}}}}
  dog: {{rate: 10Hz, grace: 500ms, hyplet: {{file: watchdog, params: {{timeout_ns: 1e12}}}}}}
"""
THREAD = "runtime: thread\n"
ONLINE = f"interrupt: {{timer: 2ms}}\nhyplet: {SUPERVISED}\n"
wide = pytest.mark.wide


def scenario(vm, words, user="", stdin=""):
    """The lines that it printed."""
    *lines, last = vm(
        f"{user} supervise {words}", stdin=stdin.encode(), seconds=45
    ).out.splitlines()
    assert last == "passed"
    return lines


@pytest.mark.parametrize(
    ("text", "part"),
    [
        pytest.param(LONE, "job", id="held"),
        pytest.param(THREAD + CIRCUIT, "job:one", id="thread-member"),
        pytest.param(ONLINE, "job", id="online", marks=[wide, online_hyplet]),
        pytest.param(CIRCUIT, "job:one", id="held-member", marks=wide),
        pytest.param(THREAD + LONE, "job", id="thread", marks=wide),
    ],
)
def test_a_client_sets_follows_and_sees_its_run_end(vm, text, part):
    vm.start("job", text)
    for name in ("sets", "crowd", "losses", "restart"):
        scenario(vm, f"{name} {part}")
    vm.signal("job", "INT")


@pytest.mark.parametrize("runtime", ["", pytest.param(THREAD, marks=wide)], ids=["held", "thread"])
def test_a_client_feeds_every_row_and_an_abandoned_feed_is_an_underrun(vm, runtime):
    vm.start(
        "job", f"{runtime}rate: 100Hz\ngrace: 500ms\nofflet: timer\nhyplet: {LAB}/counted_feed.so"
    )
    scenario(vm, "feed job")
    assert vm("cat before.json").json["underruns"] == 0
    vm("await '! kill -0 $(cat job.pid)'")
    report = vm.status("job")
    # The 10 rows of the abandoned feed never began.
    assert report["underruns"] == 1 and report["values"] == {"taken": 79990, "wrong": 0}


def test_a_client_has_the_answers_and_the_rights_of_offletctl(vm):
    vm.start("job", CIRCUIT)
    vm("await 'offletctl status job:dog | grep expired=1'")
    assert scenario(vm, "show job:one", OPERATOR)[-2:] == ["set", "follows"]
    vm("await 'offletctl status job:dog | grep expired=0'")

    vm("offletctl set job one.left=4 one.right=4 two.gain=-0.125")
    vm("await 'offletctl status job --json | grep \"two.any.: 4\"'")
    report = vm.status("job")
    assert report["state"] == "running", report["fault"]
    *answers, may_set, may_follow = scenario(vm, "show job", OPERATOR)
    status, values, params = map(json.loads, answers)
    assert list(status) == list(report) and status["started_ns"] == report["started_ns"]
    assert params == report["params"]
    assert values == {
        f"{member['name'].removeprefix('job:')}.{name}": value
        for member in report["tasks"]
        for name, value in member["values"].items()
    } | {"two.set_ns": values["two.set_ns"]}
    assert may_set == "set" and may_follow.startswith("circuit job records nothing")

    *answers, may_set, may_follow = scenario(vm, "show job:one", VISITOR)
    assert json.loads(answers[1])["seen"] == 4
    assert json.loads(answers[2]) == report["tasks"][0]["params"]
    assert may_set == may_follow and "root and the group offlet" in may_set

    mistakes = "one.left=-1\none.left=1.5\none.gain=nan\none.lfet=1\ntwo.any=1\nleft=1\n"
    mistakes += "one.left=1 one.left=2\n"
    by_offletctl = vm(
        "while read words; do ! offletctl set job $words; done", stdin=mistakes.encode()
    ).err
    by_library = scenario(vm, "refusals job", stdin=mistakes)
    assert [f"offletctl: {line}" for line in by_library] == by_offletctl.splitlines()

    task = "org.offlet.Offlet1 /org/offlet/Offlet1/task/job org.offlet.Offlet1.Task"
    assert "different versions" in vm(f"busctl call {task} Connect ut 1000 0", 1).err
    # Descriptors in unread replies can stall the daemon, so only the group gets one.
    for user, count in ((VISITOR, 0), (OPERATOR, 1)):
        assert vm(f"{user} busctl call {task} Describe ut 4 0").out.startswith(f"ahay {count} ")

    vm(
        f"{VISITOR} supervise outlive job >seen & await 'grep open seen'; offletctl stop job; wait $!"
    )
    assert scenario(vm, "unopened job") == ["ESRCH task job is not running; start it first"]


def test_a_clients_rows_have_readings_as_offletctl_writes_them(vm):
    vm.wire("RIG2 level 0")
    vm.start(
        "sonars",
        """
        tasks:
          wall: {period: 100ms, offlet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24}}
          void: {period: 100ms, offlet: {type: ultrasonic, trigger: RIG3, echo: RIG2}}
        record: {rate: 20Hz, values: [wall.distance_mm, void.status, void.distance_mm]}
        """,
        "--output sonars.jsonl",
    )
    vm("await 'grep no_echo sonars.jsonl | grep \"wall.distance_mm.:[0-9]\"'")
    rows = [json.loads(line) for line in scenario(vm, "rows sonars")]
    vm.finish("sonars")
    written = [json.loads(line) for line in vm("cat sonars.jsonl").out.splitlines()]
    assert rows == written[rows[0]["seq"] :][:3]
    assert (rows[0]["void.status"], rows[0]["void.distance_mm"]) == ("no_echo", None)


@wide
def test_a_client_of_a_frozen_thread_task_is_told_so_and_sees_it_stopped(vm):
    vm.start("job", THREAD + LONE)
    scenario(vm, "frozen job")
    vm("await '! kill -0 $(cat job.pid)'")


@wide
@pytest.mark.parametrize(
    ("text", "user", "seen"),
    [(LONE, VISITOR, "open down up"), (LONE, OPERATOR, "open"), (THREAD + LONE, OPERATOR, "open")],
    ids=["visitor", "held", "thread"],
)
def test_a_clients_handle_outlasts_the_daemon(vm, text, user, seen):
    vm.start("job", text)
    said = vm(
        f"""{user} supervise outlive job >seen & client=$!; await 'grep open seen'
        pid=$(pgrep -x offletd); kill $pid; await "! kill -0 $pid"; sleep 0.5
        {SPAWN_DAEMON} await 'offletctl status job | grep running'
        await '[ "$(echo $(cat seen))" = "{seen}" ]'
        kill -0 $client; offletctl stop job; wait $client; cat seen"""
    )
    assert said.out.split() == [*seen.split(), "passed"]
