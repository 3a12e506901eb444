# SPDX-License-Identifier: MIT
"""Verbs end on SIGTERM, whatever they are waiting for."""

import json
import os
import pty
import select
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

# Only a hang takes this long.
PATIENCE_S = 60
HEADER = b"$timescale 1 us $end $var wire 1 ! A $end $enddefinitions $end\n"


@pytest.fixture
def start():
    """Starts offletctl, with a system bus that never answers."""
    Path("poller.yaml").write_text("rate: 1kHz\nofflet: {type: poller, inputs: {a: A}}\n")
    Path("timer.yaml").write_text("rate: 20kHz\nofflet: {type: timer, toggle: A}\n")
    env = os.environ | {"DBUS_SYSTEM_BUS_ADDRESS": "unix:path=bus"}
    with ExitStack() as stack:
        bus = stack.enter_context(socket.socket(socket.AF_UNIX))
        bus.bind("bus")
        bus.listen()

        def spawn(words, **streams):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
            process = stack.enter_context(
                subprocess.Popen(["offletctl", *words.split()], env=env, **pipes)
            )
            stack.callback(process.kill)
            return process

        yield spawn


def await_sleep(process):
    for _ in range(100 * PATIENCE_S):
        if Path(f"/proc/{process.pid}/stat").read_text().split()[2] == "S":
            return
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    pytest.fail("it never blocked")


def test_a_blocked_verb_ends(start):
    os.mkfifo("silent.json")
    os.mkfifo("unread")
    commands = [
        "check silent.json",
        "simulate poller.yaml --input -",
        "simulate timer.yaml --for 1000h --quiet --pins -",
        "simulate timer.yaml --for 1s --output unread",
        "stats silent.json",
        "stats --follow --output out.txt",
        "status",
        "watch timer",
    ]
    processes = [start(command) for command in commands]
    for process in processes:
        await_sleep(process)
        process.terminate()
    for process in processes:
        assert process.wait(PATIENCE_S) in (0, 1, -signal.SIGTERM)
    assert not Path("out.txt").exists()


def test_a_simulation_that_waits_for_its_capture_still_reports(start):
    process = start("simulate poller.yaml --input - --json")
    process.stdin.write(HEADER + b"#0 0!\n#1500 1!\n#5500 0!\n#70")
    process.stdin.flush()
    await_sleep(process)
    process.terminate()
    assert process.wait(PATIENCE_S) == 0
    report = json.load(process.stdout)
    assert (report["state"], report["cycles"], report["values"]) == ("stopped", 6, {"a": 1})


def test_a_long_simulation_shows_progress_on_a_terminal(start):
    ours, theirs = pty.openpty()
    process = start("simulate timer.yaml --for 1000h --json", stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal:
        while b"%)" not in shown:
            assert select.select([terminal], [], [], PATIENCE_S)[0]
            shown += terminal.read(100)
        process.terminate()
        assert process.wait(PATIENCE_S) == 0
        assert shown.startswith(b"simulated ") and (shown + terminal.read(999)).endswith(
            b"\r\033[K"
        )
    assert json.load(process.stdout)["state"] == "stopped"
