# SPDX-License-Identifier: MIT
"""--feed and the `feed` key: which task gets which file, and when its run ends."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import pc
from test_sigterm import PATIENCE_S, await_sleep
from test_simulate import pulses
from test_thread_circuits import NO_REAL_TIME

PLAYER = "rate: 1kHz\nhyplet: player\n"
TWO_PLAYERS = """tasks:
  a: {rate: 1kHz, hyplet: player%s}
  b: {rate: 1kHz, hyplet: player}
  sum: {rate: 1kHz, hyplet: {file: mix, params: {a: a.out, b: b.out, gain_b: 100}}}
record: {rate: 1kHz, values: [sum.out]}
"""


def write_rows(path, values):
    Path(path).write_text("".join(f"{value}\n" for value in ["value", *values]))


def offletctl(verb, task, options="", status=0):
    Path("task.yaml").write_text(task)
    return pc(f"offletctl {verb} task.yaml {options}", status)


def played(result, column="out"):
    return [float(row[column]) for row in result.rows]


@pytest.mark.parametrize("count", [1, 3, 4, 5, 1000])
def test_a_simulation_ends_when_its_feed_has_run_out(count):
    write_rows("rows.csv", range(count))
    task = PLAYER + "feed: {queue: 4}"
    report = offletctl("simulate", task, "--feed rows.csv --json --output out.csv").json
    assert played(pc("cat out.csv")) == list(range(count))
    assert (report["state"], report["cycles"], report["underruns"]) == ("stopped", count + 1, 0)


PULSER = """#include <offlet/hyplet.h>
HYP_OUTPUT(out);
HYP_FEED(long, delay_ns);

long step(long now_ns, long a, long b, long c)
{
    if (hyp_take()) {
        hyp_output_at(now_ns + delay_ns, out);
        hyp_output_at(now_ns + delay_ns + 100000, 0);
    }
    return 0;
}
"""


def test_the_edges_of_the_last_row_are_made_before_the_end():
    pc("hyplet-cc -o pulser.so -x c - -x none", input=PULSER.encode())
    Path("rows.csv").write_text("delay_ns\n50000000\n")
    task = "rate: 1kHz\nofflet: {type: poller, outputs: {out: A}}\nhyplet: ./pulser.so"
    offletctl("simulate", task, "--feed rows.csv --pins pins.vcd")
    assert pulses("out") == [(50000, 100)]


def test_a_duration_outranks_the_feed_and_rows_that_are_left_get_a_warning():
    write_rows("rows.csv", range(10))
    result = offletctl("simulate", PLAYER, "--feed rows.csv --for 50ms --json")
    assert (result.json["cycles"], result.json["underruns"], result.err) == (50, 0, "")
    result = offletctl("simulate", PLAYER, "--feed rows.csv --for 4ms --json")
    assert "task task ended before rows.csv did, and took 4 of its rows" in result.err


@pytest.mark.parametrize(("underrun", "state"), [("fail", "failed"), ("count", "stopped")])
def test_a_bad_row_is_an_underrun_after_all_the_rows_before_it(underrun, state):
    write_rows("rows.csv", [*range(3000), "oops", 7])
    task = PLAYER + f"feed: {{file: rows.csv, underrun: {underrun}, queue: 100}}"
    result = offletctl("simulate", task, "--json --output out.csv", 1)
    assert played(pc("cat out.csv")) == list(range(3000))
    assert (result.json["state"], result.json["underruns"]) == (state, 1)
    assert "rows.csv:3002:1: 'oops' in column 'value'" in result.err.splitlines()[-1]


def test_a_loop_is_found_beside_its_task_file_and_the_option_replaces_it():
    Path("sub").mkdir()
    write_rows("sub/rows.csv", [1, 2, 3])
    write_rows("rows.csv", [8, 9])
    Path("sub/task.yaml").write_text(PLAYER + "feed: {file: rows.csv, repeat: true}")
    command = "offletctl simulate sub/task.yaml --format csv"
    assert played(pc(f"{command} --for 7ms")) == [1, 2, 3, 1, 2, 3, 1]
    assert played(pc(f"cat rows.csv | {command} --for 3ms --feed -")) == [8, 9, 8]
    assert "nothing says when to end" in pc(command, 1).err


def test_a_loop_is_checked_whole_and_has_a_limit():
    task = PLAYER + "feed: {file: rows.csv, repeat: true}"
    write_rows("rows.csv", [*range(5000), "oops"])
    result = offletctl("simulate", task, "--for 1ms", 1)
    assert result.out == "" and "rows.csv:5002:1: 'oops'" in result.err

    Path("rows.csv").write_text("value\n" + "1\n" * 2**21)
    assert offletctl("simulate", task, "--for 1ms --json").json["feed"]["capacity"] == 2**21
    result = pc("(echo value; yes 1) | offletctl simulate task.yaml --for 1ms --feed -", 1)
    assert f"standard input:{2**21 + 2}:1: the loop is over 16 MiB" in result.err


def test_members_get_their_own_files_and_the_longest_ends_the_run():
    write_rows("a=1.csv", [1, 2])
    write_rows("b.csv", [1, 2, 3])
    options = "--feed a=a=1.csv --feed b=b.csv --format csv"
    result = offletctl("simulate", TWO_PLAYERS % "", options)
    assert played(result, "sum.out") == [101, 202, 302, 302]
    # A plain file goes to the member that has none.
    task = TWO_PLAYERS % ", feed: {file: b.csv, repeat: true}"
    result = offletctl("simulate", task, "--feed ./a=1.csv --format csv")
    assert played(result, "sum.out") == [101, 202, 203]


@pytest.mark.parametrize(
    ("task", "options", "error"),
    [
        (TWO_PLAYERS % "", "--feed rows.csv", "several members take a feed (a, b); write it as"),
        (TWO_PLAYERS % "", "--feed c=rows.csv", "there is no member 'c'; the circuit has a, b, s"),
        (TWO_PLAYERS % "", "--feed sum=rows.csv", "the member sum takes no feed"),
        (TWO_PLAYERS % "", "--feed a=- --feed b=-", "standard input is wanted twice"),
        (PLAYER, "--feed - --input -", "standard input is wanted twice"),
        (PLAYER, "--feed rows.csv --feed rows.csv", "task is given two files"),
        (PLAYER, "--feed missing.csv", "can't open missing.csv: No such file"),
        (PLAYER, "--feed .", ". is a folder"),
        (PLAYER, "--feed rows.csv --output rows.csv", "rows.csv is already read or written"),
        ("rate: 1kHz\nhyplet: mix", "--feed rows.csv", "task takes no feed"),
    ],
)
def test_a_wrong_option_is_refused(task, options, error):
    write_rows("rows.csv", [1])
    assert error in offletctl("simulate", task, options, 1).err
    assert Path("rows.csv").read_text() == "value\n1\n"


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("hyplet: player\nfeed: bad.csv", "3:7: error: bad.csv:50002:1: 'oops' in column 'value'"),
        ("hyplet: player\nfeed: {file: none.csv}", "3:14: error: can't open none.csv"),
        ("hyplet: mix\nfeed: {underrun: count}", "3:7: error: the hyplet mix takes no feed"),
        ("offlet: timer\nfeed: bad.csv", "3:7: error: only a hyplet can take a feed"),
        ("hyplet: player\nfeed: {repeat: true}", "3:16: error: there is nothing to repeat"),
        ("hyplet: player\nfeed: {file: pipe, repeat: true}", "3:14: error: pipe is a pipe or a"),
        ("hyplet: player\nfeed: {file: bad.csv, repeat: true, queue: 9}", "3:44: error: a feed th"),
        ("hyplet: player\nfeed: {underrun: ignore}", "3:18: error: "),
        ("hyplet: player\nfeed: {queue: 0}", "3:15: error: "),
    ],
)
def test_check_reads_the_key_and_all_of_its_file(keys, error):
    write_rows("bad.csv", [*range(50000), "oops"])
    os.mkfifo("pipe")
    assert f"task.yaml:{error}" in offletctl("check", f"rate: 1kHz\n{keys}\n", status=1).err


def test_check_leaves_a_pipe_alone():
    os.mkfifo("pipe")
    assert "task.yaml: ok" in offletctl("check", PLAYER + "feed: pipe").out


def test_check_warns_of_a_queue_that_lasts_under_30_ms():
    said = offletctl("check", PLAYER + "feed: {queue: 29}").err
    assert "warning: at a row a cycle the queue lasts only 29" in said and "30 rows or more" in said
    assert offletctl("check", PLAYER + "feed: {queue: 30}").err == ""


def test_each_key_changes_the_fingerprint():
    write_rows("a.csv", [1])
    write_rows("b.csv", [1])
    keys = [
        "file: a.csv",
        "file: b.csv",
        "file: a.csv, repeat: true",
        "underrun: count",
        "queue: 9",
    ]
    tasks = [PLAYER, *(f"{PLAYER}feed: {{{key}}}" for key in keys)]
    prints = {offletctl("simulate", task, "--for 1ms --json").json["fingerprint"] for task in tasks}
    assert len(prints) == len(tasks)


def start(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(["bash", "-c", command], text=True, **pipes)


def test_a_simulation_that_waits_for_a_pipe_hears_a_signal():
    Path("task.yaml").write_text(PLAYER + "feed: {queue: 1}")
    with start("exec offletctl simulate task.yaml --feed - --json") as process:
        # More than a pipe holds, so the simulation is under way when the write returns.
        process.stdin.write("value\n" + "1\n" * 40000)
        process.stdin.flush()
        await_sleep(process)
        process.terminate()
        assert process.wait(PATIENCE_S) == 0
        report = json.load(process.stdout)
    assert (report["state"], report["underruns"]) == ("stopped", 0)


@pytest.fixture
def run():
    """The start of a command that runs task.yaml on an ordinary thread, with no daemon."""
    Path("plain.c").write_text(NO_REAL_TIME)
    pc("cc -shared -fPIC -o plain.so plain.c")
    return (
        "exec unshare --net env DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/no-bus "
        "LD_PRELOAD=$PWD/plain.so offletctl run task.yaml"
    )


THREAD = "runtime: thread\n" + PLAYER


def test_a_run_ends_with_its_feed_or_at_a_bad_row(run):
    Path("task.yaml").write_text(THREAD)
    write_rows("rows.csv", range(50))
    assert played(pc(f"{run} --feed rows.csv --format csv")) == list(range(50))

    write_rows("rows.csv", [*range(50), "oops"])
    result = pc(f"{run} --feed rows.csv --format csv", 1)
    assert played(result) == list(range(50))
    assert "failed: underrun" in result.err and "rows.csv:52:1" in result.err.splitlines()[-1]

    assert "standard input:1:1: no header" in pc(f"echo 1 | {run} --feed -", 1).err


def test_a_run_plays_a_slow_pipe_as_it_comes_and_hears_a_signal_meanwhile(run):
    Path("task.yaml").write_text(THREAD + "feed: {queue: 1, underrun: count}")
    with start(f"{run} --feed - --format jsonl") as process:
        try:
            for value in range(3):
                print(json.dumps({"value": value}), file=process.stdin, flush=True)
                assert json.loads(process.stdout.readline())["out"] == value
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 0
        assert "ended before standard input did, and took 3 of its rows" in process.stderr.read()
