# SPDX-License-Identifier: MIT
"""The stock pid gives what LinuxCNC's own does, cycle for cycle.

This needs no guest. It is in their lane because the other runs under SCHED_IDLE, from which
LinuxCNC can't start its ordinary thread without a privilege.
"""

import random
import re

import pytest
from hosted import Hosted
from labkit import linuxcnc

CYCLES = 600

# The outputs are in the thousands, since halsampler prints only six decimals.
TUNINGS = [
    {"p": 20, "i": 900, "d": 0.01, "feed_forward": 0, "limit": 2250},
    {"p": 5, "i": 300, "d": 0, "feed_forward": 8, "limit": 1500},
    {"p": 0, "i": 2000, "d": 0, "feed_forward": 0, "limit": 1000},
    {"p": 12, "i": 0, "d": 0.2, "feed_forward": -3, "limit": 2000},
    {"p": 7, "i": 150, "d": 0.05, "feed_forward": 2, "limit": 0},
]
THEIR_NAMES = {
    "p": "Pgain",
    "i": "Igain",
    "d": "Dgain",
    "feed_forward": "FF0",
    "limit": "maxoutput",
}
INPUTS = ["command", "feedback", "enable"]


def seeded_inputs(seed):
    """A command that jumps, a noisy feedback that lags it, and spells of being disabled."""
    chance = random.Random(seed)
    command, feedback, rows = 50.0, 0.0, []
    off = {start + n for start in chance.sample(range(1, CYCLES), 4) for n in range(start % 13 + 1)}
    for cycle in range(CYCLES):
        if chance.random() < 0.03:
            command = round(chance.uniform(-200, 200), 3)
        feedback = round(feedback + (command - feedback) / 12 + chance.gauss(0, 3), 3)
        rows.append((command, feedback, int(cycle not in off)))
    return rows


def hal_commands():
    count = len(TUNINGS)
    yield "loadrt threads name1=servo period1=1000000"
    yield f"loadrt streamer depth={CYCLES + 1} cfg={'ffb' * count}"
    yield f"loadrt pid num_chan={count}"
    yield f"loadrt sampler depth={CYCLES + 1} cfg={'ff' * count}"
    yield "addf streamer.0 servo"
    for n, tuning in enumerate(TUNINGS):
        yield f"addf pid.{n}.do-pid-calcs servo"
        # By default its error is the command of the cycle before, less this cycle's feedback.
        yield f"setp pid.{n}.error-previous-target 0"
        for name, number in tuning.items():
            yield f"setp pid.{n}.{THEIR_NAMES[name]} {number}"
        for k, pin in enumerate(INPUTS):
            yield f"net {pin}{n} streamer.0.pin.{3 * n + k} pid.{n}.{pin}"
        for k, pin in enumerate(["output", "error"]):
            yield f"net {pin}{n} pid.{n}.{pin} sampler.0.pin.{2 * n + k}"
    yield "addf sampler.0 servo"
    yield "loadusr -w halstreamer inputs.txt"
    yield "start"
    yield f"loadusr -w halsampler -n {CYCLES}"


@pytest.fixture(scope="module")
def theirs():
    """For each cycle, each tuning's output and error."""
    cycles = zip(*map(seeded_inputs, range(len(TUNINGS))), strict=True)
    inputs = "".join(" ".join(str(x) for row in rows for x in row) + "\n" for rows in cycles)
    printed = linuxcnc.halrun("\n".join(hal_commands()) + "\n", {"inputs.txt": inputs})
    assert "non-realtime" in printed
    rows = [line.split() for line in printed.splitlines() if re.fullmatch(r"[-\d. ]+", line)]
    assert len(rows) == CYCLES, printed
    return [[float(word) for word in row] for row in rows]


@pytest.mark.parametrize("n", range(len(TUNINGS)))
def test_pid_agrees_with_linuxcnc(theirs, n):
    pid = Hosted("pid", period_ns=1e6, **TUNINGS[n])
    for inputs, row in zip(seeded_inputs(n), theirs, strict=True):
        out = pid.cycle(**dict(zip(INPUTS, inputs, strict=True)))
        assert [out, pid["error"]] == pytest.approx(row[2 * n : 2 * n + 2], abs=1e-6)

    outputs = [row[2 * n] for row in theirs]
    # The inputs reach both limits, and spend time between them.
    if limit := TUNINGS[n]["limit"]:
        assert min(outputs.count(limit), outputs.count(-limit)) > 5
        assert sum(0 < abs(output) < limit for output in outputs) > 50
