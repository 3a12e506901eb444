# SPDX-License-Identifier: MIT
"""The example NEC sender, as sigrok reads its carrier, and as nec does behind a receiver."""

from itertools import pairwise

import pytest
from harness import source
from infrared import frame, read_by_sigrok
from test_simulate import pulses, simulate

KEY = "address: 0x40, command: 0x10"


def example(name):
    return source(f"examples/{name}.yaml").read_text()


@pytest.mark.parametrize("rate", ["10Hz", "1kHz"])
def test_sigrok_reads_a_key_its_repeat_and_the_key_of_a_set(rate):
    task = example("nec-sender").replace("repeats: 0", "repeats: 1").replace("1kHz", rate)
    sets = "--set 20ms:command=0xa7 --set 20ms:address=3 --set 20ms:repeats=0"
    report = simulate(task, options=f"--for 500ms --json --pins pins.vcd {sets}").json
    assert read_by_sigrok() == [*frame(0x40, 0x10), "Repeat code", *frame(3, 0xA7)]
    assert report["values"] == {"keys": 2}


def test_the_carrier_is_38_khz_with_a_duty_of_a_third():
    report = simulate(example("nec-sender"), options="--for 100ms --json --pins pins.vcd").json
    starts, widths = zip(*pulses("led"), strict=True)
    periods = [after - before for before, after in pairwise(starts) if after - before < 500]
    assert len(starts) == 342 + 33 * 22 and len(periods) == len(starts) - 34
    assert periods == pytest.approx([1e6 / 38000] * len(periods), abs=0.1)
    assert widths == pytest.approx([1e6 / 38000 / 3] * len(widths), abs=0.1)
    assert report["extra_calls"] < len(starts) / 10


def read_by_nec(key, for_ms):
    task = example("nec-link").replace(KEY, key)
    plant = source("examples/ir-receiver.yaml")
    rows = simulate(task, options=f"--plant {plant} --for {for_ms}ms --format csv").rows
    return [tuple(int(value) for value in list(row.values())[2:]) for row in rows[1:]]


@pytest.mark.parametrize(("address", "command"), [(0x40, 0x10), (0, 0xFF), (0x1234, 0)])
def test_nec_reads_a_key_and_its_repeat_through_a_receiver(address, command):
    seen = read_by_nec(f"address: {address}, command: {command}", 201)
    assert seen == [(address, command, 0, 0), (address, command, 1, 0)]


@pytest.mark.parametrize("hz", [30000, 56000])
def test_the_receiver_ignores_another_carrier(hz):
    assert read_by_nec(f"{KEY}, carrier_hz: {hz}", 101) == [(0, 0, 0, 0)]
