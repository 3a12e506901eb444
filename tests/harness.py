# SPDX-License-Identifier: MIT
"""What tests use to drive offlet, on the PC and in guests."""

import csv
import gzip
import importlib
import io
import json
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from labkit import checks, pin_trace
from labkit.paths import SOURCE
from labkit.targets import ARM64, RISCV64

# Tests that ask for equal options share one guest. `alone` is for those that spoil theirs.
guest = pytest.mark.guest

# `tools/lab torture` asks for the long forms, or for another kernel or machine than the usual one.
TORTURE = os.environ.get("OFFLET_TORTURE")
LONG = TORTURE == "long"
DEBUG = TORTURE == "debug"
USUAL_KERNEL = {"debug": "debug", "oldest": "6.1"}.get(TORTURE, "stock")
ON_RISCV = TORTURE == "riscv"
USUAL_TARGET = RISCV64 if ON_RISCV else ARM64
# The options that a test's guest has unless it asks for others
USUAL_GUEST = {}
if USUAL_KERNEL != "stock":
    USUAL_GUEST["kernel"] = USUAL_KERNEL
if ON_RISCV:
    USUAL_GUEST["machine"] = "rv-virt"
HYPLET_CC = f"hyplet-cc --guest={USUAL_TARGET.name}"

# `tools/lab torture riscv` leaves out a test with such a mark. These are the common reasons.
arm64_only = pytest.mark.arm64_only
online_hyplet = arm64_only("on RISC-V a hyplet runs only on a held hart")
routed_interrupt = arm64_only("on RISC-V no interrupt is routed to a held hart")
needs_debian_12 = arm64_only("Debian 12 has no riscv64")
old_release = arm64_only("the releases so far were for arm64 only")

HYPLET_ABI = int(re.search(r"define HYPLET_ABI (\d+)", (SOURCE / "kmod/uapi/abi.h").read_text())[1])

TASKS = "/usr/share/offlet/tasks"
LAB = "/usr/lib/offlet-lab"
TIMER = f"{TASKS}/timer-20khz.yaml"
CPUS = "/sys/devices/system/cpu"
SPAWN_DAEMON = "setsid offletd 2>>/var/log/offletd.log &"
START_DAEMON = (
    f"pgrep offletd >/dev/null || {SPAWN_DAEMON} await 'offletctl status --json | grep cores'"
)
OPERATOR = "setpriv --reuid operator --regid operator --init-groups"
VISITOR = "setpriv --reuid visitor --regid visitor --init-groups"
TRACE = Path("/var/tmp/offlet-pins.log")

# Polls instead of sleeping for a fixed time, so that no test depends on the PC's speed.
PRELUDE = """
await() { for _ in {1..1200}; do eval "$1" >/dev/null 2>&1 && return; sleep 0.1; done
          echo "never true: $1" >&2; return 1; }
set -e
"""


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


def expect(result, status, command):
    if status is not None:
        assert result.status == status, f"{command}\n{result.out[-3000:]}\n{result.err[-3000:]}"
    return result


def pc(command, status=0, **options):
    """Run a shell command on the PC, in the test's own directory."""
    done = subprocess.run(
        ["bash", "-c", command], capture_output=True, timeout=900, check=False, **options
    )
    texts = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    return expect(Result(done.returncode, *texts), status, command)


def source(path):
    return SOURCE / path


def import_numpy():
    """It comes with the PC's tools, which a new lab installs only after it has found its tests."""
    checks.prepare()
    importlib.invalidate_caches()
    return importlib.import_module("numpy")


def hyplet_task(name, function, head="rate: 1kHz", offlet="timer", params=""):
    """A task file for one of tests/hyplets, as installed in a guest."""
    hyplet = f"{{file: {LAB}/{name}.so, function: {function}, params: {{{params}}}}}"
    return f"{head}\nofflet: {offlet}\nhyplet: {hyplet}\n"


# Drives GPIO17 high for as long as it runs
HIGH = hyplet_task("features", "mirror", offlet="{type: poller, outputs: {out: GPIO17}}")


class Vm:
    def __init__(self, machine):
        self.machine = machine

    def __call__(self, command, status=0, stdin=b"", seconds=400):
        out, err = io.BytesIO(), io.BytesIO()
        code = self.machine.run(
            f"{PRELUDE}cd /tmp\n{command}", out.write, err.write, seconds, stdin
        )
        texts = (text.getvalue().decode(errors="replace") for text in (out, err))
        return expect(Result(code, *texts), status, command)

    def put(self, path, content):
        data = content.encode() if isinstance(content, str) else content
        self(f"gunzip >{shlex.quote(path)}", stdin=gzip.compress(data))

    def run(self, text, options="--for 200ms --json", status=0, name="task"):
        return self(
            f"cat >{name}.yaml; offletctl run {name}.yaml {options}", status, stdin=text.encode()
        )

    def start(self, name, text, options=""):
        """Run a task in the background, until its first cycle.

        For an interrupt or a circuit, which may have none, wait only for the start.
        """
        cycle = "" if re.search(r'interrupt|\btasks"?:', text) else " [1-9]"
        ready = f"grep '^{name} .* running{cycle}' /proc/offlet/tasks"
        if "runtime: thread" in text:
            ready = f"offletctl status {name} | grep -A3 running | grep 'cycles  *[1-9]'"
        self(
            f"cat >{name}.yaml; offletctl run {name}.yaml --json {options} >{name}.json 2>{name}.err &"
            f"echo $! >{name}.pid\n"
            f'await "{ready} || ! kill -0 $!"\n'
            f"kill -0 $! || {{ cat {name}.err >&2; exit 1; }}",
            stdin=text.encode(),
        )

    def signal(self, name, signal):
        self(f'pid=$(cat {name}.pid); kill -{signal} $pid; await "! kill -0 $pid"')

    def finish(self, name):
        self.signal(name, "INT")
        return self(f"cat {name}.json").json

    def status(self, name=""):
        return self(f"offletctl status {name} --json", None).json

    def offline(self):
        return self(f"cat {CPUS}/offline").out.strip()

    def wire(self, *wires):
        self("".join(f"echo {w} >/sys/module/offlet_rig/parameters/wire\n" for w in wires))

    def rig(self, line):
        """A line's level, its edges, and its last high time."""
        return tuple(map(int, self(f"grep '^{line} ' /proc/offlet_rig").out.split()[1:]))

    def edges(self):
        """What QEMU itself has seen GPIO17 do: (seconds, level) for each change."""
        return pin_trace.edges(TRACE.read_text())

    def check_nothing_is_left(self):
        """No task runs, and once failures are reset no core is held and no line is claimed."""
        # This follows nearly every test, and to start a program in a guest is slow. So bash reads.
        self(
            """
            has() { [[ -e /proc/offlet/$1 && $'\\n'$(</proc/offlet/$1) =~ $2 ]]; }
            a_core=$'\\n[0-9]'
            await '! has tasks " (starting|running) "'
            if has tasks " failed "; then
                for task in $(awk '$3 == "failed" && $1 !~ /:/ { print $1 }' /proc/offlet/tasks); do
                    offletctl reset $task
                done
            fi
            await '! has cores "$a_core"'
            if gpioinfo | grep offlet:; then exit 1; fi
            """
        )

    def remove_files(self):
        """A job in the background empties its output only once it has begun.

        So the next test could find what it awaits in an old file of the same name.
        """
        self(
            """
            files=()
            for file in /tmp/*; do [[ ! -f $file ]] || files+=("$file"); done
            [[ ${#files[@]} = 0 ]] || rm -f "${files[@]}"
            """
        )

    def check_kmemleak(self):
        """An object is reported once it is five seconds old, and unchanged since the last scan."""
        leaks = self(
            """
            mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
            rmmod offlet_debounce offlet_misfit 2>/dev/null || true
            [ ! -e /sys/module/hyplet ] || await 'rmmod hyplet'
            cd /sys/kernel/debug; echo scan >kmemleak; sleep 6; echo scan >kmemleak; cat kmemleak
            """
        )
        assert leaks.out == ""
        self.machine.check_kernel()
