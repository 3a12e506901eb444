# SPDX-License-Identifier: MIT
"""offletctl bench --loopback on a held core, with the rig as the jumper."""

import pytest
from harness import OPERATOR, VISITOR, guest

KNOBS = "/sys/module/offlet_rig/parameters"
STORE = "/var/lib/offlet/loopback"
# A load that does nothing, since under --icount Linux's work would pause the held core
BENCH = "offletctl bench --load 'sleep 1000' --loopback"
# Until the task has served ten deadlines
AWAIT_EDGES = "await 'grep \"^bench-loopback .* running [1-9][0-9]\" /proc/offlet/tasks'"


@pytest.fixture(autouse=True)
def jumper(vm):
    vm.wire("RIG41 follow RIG40 0")
    yield
    vm(f"echo 0 >{KNOBS}/read_ns; echo 0 >{KNOBS}/write_ns; rm -f {STORE}/*")


def check_all_is_given_back(vm):
    """The check after every test would wait, and reset a failed task. bench must need neither."""
    left = vm("gpioinfo | grep offlet: || true; ls -d offlet-bench-* 2>/dev/null || true")
    assert (left.out, vm.offline(), vm.rig("RIG40")[0]) == ("", "", 0)


def loopback_findings(doctor):
    return [check for check in doctor["checks"] if check["check"] == "loopback"]


def measure(vm):
    """Under --icount, Linux takes its turn between an edge and the look at it.

    While the task's process starts up it does so in half the cycles, which lasts about 15 ms. The
    run is long enough that the median is of the quiet part.
    """
    return vm(f"{BENCH} RIG40 RIG41 --for 40ms --json").json


@guest(icount=True)
def test_the_edge_is_timed_from_the_deadline_and_through_the_wire(vm):
    result = measure(vm)
    direct = result["loopback"]["runs"][0]
    vm.wire("RIG41 follow RIG40 20000")
    delayed = measure(vm)["loopback"]["runs"][0]
    print(direct, delayed)
    assert direct["edge_ns"]["samples"] + direct["missed"] == 40
    assert 0 < direct["edge_ns"]["p50"] < 250
    # Between two polls the offlet doesn't look, and a percentile may be 0.8% too high.
    assert 20_000 < delayed["edge_ns"]["p50"] < 20_500
    assert [check["verdict"] for check in loopback_findings(result["doctor"])] == ["ok", "ok"]


@guest(icount=True)
@pytest.mark.parametrize(("read_ns", "write_ns"), [(2000, 0), (0, 700)])
def test_a_slow_access_is_measured_and_doctor_warns_of_it(vm, read_ns, write_ns):
    vm(f"echo {read_ns} >{KNOBS}/read_ns; echo {write_ns} >{KNOBS}/write_ns")
    result = measure(vm)
    found = result["loopback"]
    print(found["in"], found["out"], found["runs"][0]["edge_ns"]["p50"])
    # The rig's own instructions add to each wait, and a wait ends only at a tick.
    assert read_ns < found["in"]["cost_ns"] < read_ns + 150
    assert write_ns < found["out"]["cost_ns"] < write_ns + 150
    assert 0 < found["runs"][0]["edge_ns"]["p50"] - read_ns - write_ns < 300

    findings = loopback_findings(result["doctor"])
    slow = "read" if read_ns else "write"
    assert [check["reason"].split()[1] for check in findings if check["remedy"]] == [slow]
    assert loopback_findings(vm(f"{VISITOR} offletctl doctor --json").json) == findings


def test_the_text_has_both_runs_and_says_when_admission_counts_too_little(vm):
    vm(f"echo 5000 >{KNOBS}/read_ns")
    lines = vm("offletctl bench --loopback RIG40 RIG41 --for 100ms").out.splitlines()
    assert [line.split()[0] for line in lines[4:7]] == ["LOAD", "idle", "loaded"]
    assert lines[8].startswith("WARN  loopback   a read with offlet-rig takes")
    assert "more than the 100ns that admission counts" in lines[8] and "`budget`" in lines[8]
    check_all_is_given_back(vm)


def test_an_operator_measures_beside_another_task_and_the_report_opens_again(vm):
    vm("systemd-tmpfiles --create offlet.conf")
    vm.start("other", "cpu: 1\nrate: 2kHz\nofflet: {type: timer, toggle: RIG42}")
    command = f"{OPERATOR} {BENCH} RIG40 RIG41 --for 100ms --json"
    assert "join the group that owns /dev/gpiochip" in vm(command, 1).err
    assert "line RIG42 is busy: task other has it" in vm(f"{BENCH} RIG42 RIG41", 1).err
    assert "--cpu picks or shares a core" in vm(f"{BENCH} RIG40 RIG41", 1).err

    result = vm(
        f"""
        trap 'chmod o-rw /dev/gpiochip*' EXIT; chmod o+rw /dev/gpiochip*
        {VISITOR} {BENCH} RIG40 RIG41 --cpu 1 2>visitor.err && exit 1
        {command} --cpu 1 >board.json; cat board.json
        """
    ).json
    assert "permission denied" in vm("cat visitor.err").out
    assert result["doctor"]["loopbacks"] == [result["loopback"]]
    assert vm("offletctl stats board.json --json").json["tasks"] == result["tasks"]
    assert vm.status("other")["state"] == "running"
    vm.finish("other")


@pytest.mark.parametrize(
    ("wiring", "message"),
    [
        ("level 0", "RIG41 stayed low while RIG40 was high; put a jumper between them"),
        ("level 1", "RIG41 stayed high while RIG40 was low; put a jumper between them"),
    ],
    ids=["no jumper", "stuck"],
)
def test_a_line_that_does_not_follow_ends_the_run_at_once(vm, wiring, message):
    vm.wire(f"RIG41 {wiring}")
    result = vm(f"{BENCH} RIG40 RIG41 --for 1h", 1)
    assert message in result.err and result.out == ""
    check_all_is_given_back(vm)


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (f"echo RIG41 level 0 >{KNOBS}/wire", "RIG41 stopped following RIG40 at edge"),
        ("kill -KILL $(pgrep -P $!)", "the task's process was ended by a signal"),
    ],
    ids=["jumper pulled", "task killed"],
)
def test_trouble_in_the_middle_leaves_nothing_behind(vm, trouble, message):
    script = f"""
        {BENCH} RIG40 RIG41 --for 1h &
        {AWAIT_EDGES}
        {trouble}; wait $!
        """
    assert message in vm(script, 1).err
    check_all_is_given_back(vm)


def test_ctrl_c_shows_what_was_measured_and_keeps_none_of_it(vm):
    # As on a terminal, the signal goes to the whole process group.
    script = f"""
        set -m; {BENCH} RIG40 RIG41 --for 1h --json &
        {AWAIT_EDGES}
        kill -INT -- -$!; wait $!
        """
    result = vm(script)
    assert "a signal cut the measurements short" in result.err
    assert [run["loaded"] for run in result.json["loopback"]["runs"]] == [False]
    assert result.json["doctor"]["loopbacks"] == []
    check_all_is_given_back(vm)


def test_wrong_lines_are_refused_before_anything_moves(vm):
    edges = vm.rig("RIG40")[1]
    for lines, message in {
        "RIG40 RIG40": "RIG40 and RIG40 are the same line",
        "RIG40 offlet-rig:59": "RIG40 and offlet-rig:59 are the same line",
        "RIG40 rig41": "unknown line rig41; did you mean RIG41?",
        "RIG40 $'\\e[31m'": "unknown line \\x1b[31m",
    }.items():
        assert message in vm(f"{BENCH} {lines}", 1).err
    assert vm.rig("RIG40")[1] == edges


def test_an_unknown_driver_must_be_trusted(vm):
    command = f"{BENCH} RIG40 stranger:1"
    result = vm(
        f"""
        trap 'echo 0 >{KNOBS}/stranger' EXIT; echo 1 >{KNOBS}/stranger
        {command} || {command} --trust-gpio-driver
        """,
        1,
    )
    refusal, _, verdict = result.err.splitlines()
    assert "add --trust-gpio-driver" in refusal and "stranger:1 stayed low" in verdict
