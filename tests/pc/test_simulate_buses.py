# SPDX-License-Identifier: MIT
"""SPI and I2C in the simulator. sigrok's decoders say what was on the wires."""

from itertools import pairwise
from pathlib import Path

import pytest
from harness import pc, source
from simulated_buses import (
    DEVICES,
    i2c_messages,
    i2c_plant,
    recorded,
    spans_ns,
    spi_messages,
    spi_plant,
)
from test_simulate import capture, simulate

SPI = "type: spi, sck: SCK, mosi: MOSI, select: CS"
I2C = "type: i2c, scl: SCL, sda: SDA, address: 0x50"
READ = f"{I2C}, send: [2], receive: 2, fields: {{word: {{bit: 0, width: 16}}}}"
READ_ON_WIRE = "50w 02 50r 12 13-"
GOOD = ("ok", str(0x1213))


@pytest.fixture(scope="module")
def devices(tmp_path_factory):
    path = tmp_path_factory.mktemp("devices") / "devices.so"
    pc(f"hyplet-cc -o {path} -x c - -x none", input=DEVICES.encode())
    return path


@pytest.fixture(autouse=True)
def devices_are_here(own_directory, devices):
    Path("devices.so").write_bytes(devices.read_bytes())


def task(offlet, timing="period: 2ms"):
    return f"{timing}\nofflet: {{{offlet}}}\n"


def run(text, plant=None, options="--for 2ms", vcd=None, status=0):
    if plant:
        Path("plant.yaml").write_text(plant)
        options += " --plant plant.yaml"
    return simulate(text, vcd, f"--format csv --pins pins.vcd {options}", status)


def values(result):
    """Each row, less its time and its number"""
    return [tuple(row.values())[2:] for row in result.rows]


def failed(status):
    return (status, "")


def rests_released():
    return [changes[-1][1] for changes in recorded().values()] == [1, 1]


@pytest.mark.parametrize("mode", range(4))
def test_spi_sends_and_receives_in_each_mode(mode):
    offlet = (
        f"{SPI}, miso: MISO, mode: {mode}, clock: 200kHz, setup: [[0x81]], send: [0xa5, 0x01, 0x80],"
        "fields: {all: {bit: 0, width: 24}}"
    )
    result = run(task(offlet), spi_plant(f"mode: {mode}, answer: 0x5ac381ffffffffff"), "--for 4ms")
    assert values(result) == [("ok", str(0x5AC381))] * 2
    assert spi_messages("mosi", mode) == ["81", "a5 01 80", "a5 01 80"]
    assert spi_messages("miso", mode) == ["5a", "5a c3 81", "5a c3 81"]

    # A decoder can't tell mode 0 from 3, or 1 from 2, nor see data that changes too late.
    pins = recorded()
    assert (pins["sck"][0][1], pins["sck"][-1][1]) == (mode >> 1, mode >> 1)
    sampled_ns = [ns for ns, level in pins["sck"][1:] if level == (mode in (0, 3))]
    others_ns = [ns for ns, _ in pins["mosi"][1:] + pins["select"][1:]]
    assert min(abs(one - other) for one in sampled_ns for other in others_ns) == 2500


def test_spi_can_receive_after_it_has_sent():
    offlet = f"{SPI}, miso: MISO, clock: 200kHz, send: [0x9f], receive: 2"
    fields = "fields: {id: {bit: 0, width: 16}}"
    result = run(task(f"{offlet}, {fields}"), spi_plant("answer: 0x00ef401700000000"))
    assert values(result) == [("ok", str(0xEF40))]
    assert spi_messages() == ["9f 00 00"]


def test_spi_reads_a_capture_and_records_all_of_it():
    offlet = "type: spi, sck: SCK, miso: MISO, select: CS, clock: 100kHz, receive: 1"
    changes = [(0, 0, 0), (21, 0, 1), (41, 0, 0), (500.3, 0, 1), (500.4, 0, 0)]
    fields = "fields: {byte: {bit: 0, width: 8}}"
    result = run(task(f"{offlet}, {fields}"), vcd=capture(["MISO"], changes, 1000))
    assert values(result) == [("ok", str(0b01100000))]
    assert recorded()["miso"] == [(round(us * 1000), level) for us, _, level in changes]


@pytest.mark.parametrize("hz", [1000, 333_333, 1_000_000, 1_350_000, 3_000_000, 50_000_000])
def test_spis_clock_is_never_faster_than_asked_and_hardly_slower(hz):
    run(task(f"{SPI}, clock: {hz}Hz, send: [0x96]", "period: 10ms"), options="--for 1us")
    halves_ns = spans_ns("sck", 0) + spans_ns("sck", 1)
    assert len(halves_ns) == 15
    assert 5e8 / hz <= min(halves_ns) <= max(halves_ns) <= 5e8 / hz + 1


# The specification's least times for the clock's low and high, and for the bus to be free
@pytest.mark.parametrize(
    ("hz", "low_ns", "high_ns"),
    [(100_000, 4700, 4000), (333_333, 1300, 600), (400_000, 1300, 600), (1_000_000, 500, 260)],
)
def test_i2cs_clock_is_never_faster_than_asked(hz, low_ns, high_ns):
    run(task(f"{READ}, clock: {hz}Hz"))
    assert i2c_messages() == ["50w-"]
    rises_ns = [ns for ns, level in recorded()["scl"][1:] if level]
    periods_ns = [later - earlier for earlier, later in pairwise(rises_ns)]
    assert 1e9 / hz <= min(periods_ns) <= max(periods_ns) <= 1.03e9 / hz
    assert min(spans_ns("scl", 0)) >= low_ns
    assert min(spans_ns("scl", 1)) >= high_ns


def test_i2c_sets_up_writes_and_reads_after_a_repeated_start():
    result = run(task(f"{READ}, setup: [[3, 0xfe], [9, 1, 2]]"), i2c_plant(), "--for 4ms")
    assert values(result) == [("ok", str(0x12FE))] * 2
    assert i2c_messages() == ["50w 03 fe", "50w 09 01 02", *["50w 02 50r 12 fe-"] * 2]
    assert rests_released()


@pytest.mark.parametrize(
    ("keys", "messages"),
    [
        ("send: [7, 8]", ["50w 07 08"] * 2),
        ("receive: 2", ["50r 10 11-", "50r 12 13-"]),
        ("receive: 1", ["50r 10-", "50r 11-"]),
    ],
)
def test_i2c_may_only_write_or_only_read(keys, messages):
    assert values(run(task(f"{I2C}, {keys}"), i2c_plant(), "--for 4ms")) == [("ok",)] * 2
    assert i2c_messages() == messages


def test_i2c_moves_64_bytes_each_way():
    data = [(37 * i + 5) % 256 for i in range(63)]
    fields = "fields: {first: {bit: 0, width: 8}, last: {bit: 504, width: 8}}"
    offlet = f"{I2C}, send: {[0, *data]}, receive: 64, {fields}"
    result = run(task(offlet, "period: 20ms"), i2c_plant())
    assert values(result) == [("ok", str(0x10 + 63), str(0x10 + 126))]
    read = bytes(range(0x10 + 63, 0x10 + 127))
    assert i2c_messages() == [f"50w 00 {bytes(data).hex(' ')} 50r {read.hex(' ')}-"]


def test_a_bus_with_nothing_on_it_needs_no_capture():
    rows = pc(f"offletctl simulate {source('tasks/mpu6050.yaml')} --for 10ms --format csv").rows
    assert [tuple(row.values())[2:4] for row in rows] == [failed("no_ack")] * 10


def test_a_capture_pulls_the_wire_too():
    """The address is acknowledged, and the answer's first two bits are pulled low."""
    offlet = f"{I2C}, receive: 1, fields: {{byte: {{bit: 0, width: 8}}}}"
    vcd = capture(["SDA"], [(0, 0, 1), (99, 0, 0), (130, 0, 1)], 1000)
    assert values(run(task(offlet), vcd=vcd)) == [("ok", str(0x3F))]
    assert i2c_messages() == ["50r 3f-"]


def test_a_capture_that_has_none_of_the_lines_gets_a_warning():
    result = run(task(READ), vcd=capture(["sda0"], [(0, 0, 1)], 1000))
    assert "in.vcd has no signal 'SDA'" in result.err
    assert values(result) == [failed("no_ack")]


def test_a_controller_is_refused():
    result = run(task("type: i2c, bus: i2c1, address: 0x50, receive: 1"), status=1)
    assert "i2c1, which can't be simulated; give the bus's lines" in result.err


def test_an_open_drain_output_reads_low_while_anyone_pulls_it():
    lines = "inputs: {seen: W}, outputs: {out: {line: W, drive: open-drain, safe: active}}"
    text = task(f"type: poller, {lines}", "rate: 1kHz")
    vcd = capture(["W"], [(0, 0, 1), (1500, 0, 0), (3500, 0, 1)], 5000)
    assert values(run(text, options="", vcd=vcd)) == [("1",), ("0",), ("1",)]
    assert recorded() == {"out": [(0, 1), (1_500_000, 0), (3_500_000, 1)]}
    assert values(run(text.replace("safe: active", "safe: inactive"), vcd=vcd)) == [("0",)]


@pytest.mark.parametrize("active", ["high", "low"])
def test_the_two_pin_form_reads_back_its_wire(active):
    """With `active: low`, the output pulls the wire through a transistor."""
    pins = f"scl: C, scl_in: SCL, sda: {{line: D, active: {active}}}, sda_in: SDA"
    offlet = READ.replace("scl: SCL, sda: SDA", pins)
    assert values(run(task(offlet), i2c_plant("stretch_ns: 30000"))) == [GOOD]
    pins = recorded()
    assert list(pins) == ["scl", "sda", "sda_in", "scl_in"]
    assert pins["sda"][-1][1] == (active == "high")
    assert len(pins["sda"]) < len(pins["sda_in"])


def test_a_push_pull_clock_needs_no_input():
    offlet = READ.replace("scl: SCL", "scl: {line: SCL, drive: push-pull}")
    plant = i2c_plant().replace("scl_out: {line: SCL", "scl_out: {line: UNUSED")
    assert values(run(task(offlet), plant)) == [GOOD]


def test_a_device_may_stretch_the_clock():
    assert values(run(task(READ), i2c_plant("stretch_ns: 200000"))) == [GOOD]
    assert i2c_messages() == [READ_ON_WIRE]
    assert sum(ns >= 200_000 for ns in spans_ns("scl", 0)) == 4
    assert min(spans_ns("scl", 1)) == 5000


@pytest.mark.parametrize(("stretch_us", "first"), [(290, GOOD), (320, failed("timeout"))])
def test_stretching_has_a_time_out_and_the_bus_recovers(stretch_us, first):
    plant = i2c_plant(f"stretch_ns: {stretch_us * 1000}")
    options = "--for 4ms --set 1.9ms:plant:stretch_ns=0"
    assert values(run(task(f"{READ}, timeout: 300us"), plant, options)) == [first, GOOD]
    assert rests_released()


def test_by_default_a_clock_that_is_held_costs_no_cycle():
    result = run(task(READ), i2c_plant("stretch_ns: 1000000000"), "--for 6ms")
    assert values(result) == [failed("timeout"), failed("bus_stuck"), failed("bus_stuck")]
    assert "missed 0  overruns 0" in result.err


@pytest.mark.parametrize(("clocks", "first"), [(1, GOOD), (9, GOOD), (10, failed("bus_stuck"))])
def test_a_stuck_bus_gets_up_to_nine_clocks(clocks, first):
    result = run(task(READ), i2c_plant(f"hold_clocks: {clocks}"), "--for 4ms")
    assert values(result) == [first, GOOD]


@pytest.mark.parametrize("line", [1, 2], ids=["scl", "sda"])
def test_a_line_held_low_gives_a_status_until_it_is_let_go(line):
    options = f"--for 8ms --set 1ms:plant:holds={line} --set 5.9ms:plant:holds=0"
    result = run(task(READ), i2c_plant(), options)
    assert values(result) == [GOOD, failed("bus_stuck"), failed("bus_stuck"), GOOD]


@pytest.mark.parametrize("from_us", [20, 105, 160, 210, 260, 410, 480])
def test_data_that_sticks_low_in_mid_transfer_gives_no_value(from_us):
    """From then on it looks like acknowledgements and zeros."""
    result = run(task(READ), i2c_plant(), f"--for 2ms --set {from_us}us:plant:holds=2")
    assert values(result) == [failed("bus_stuck")]


def test_a_transfer_that_was_cut_off_is_cleared_by_the_next():
    """The time-out leaves the device in the middle of a byte of zeros."""
    options = "--for 6ms --set 2.25ms:plant:stretch_ns=500000 --set 3ms:plant:stretch_ns=0"
    offlet = f"{READ}, timeout: 100us, setup: [[2, 0, 7]]"
    result = run(task(offlet), i2c_plant(), options)
    assert values(result) == [failed("timeout"), ("ok", "7"), ("ok", "7")]


@pytest.mark.parametrize(("frame", "message"), [(1, "50w-"), (2, "50w 05-"), (3, "50w 05 06-")])
def test_a_refused_byte_ends_the_transfer_with_a_stop(frame, message):
    offlet = READ.replace("[2]", "[5, 6, 7]")
    assert values(run(task(offlet), i2c_plant(f"refuses: {frame}"))) == [failed("no_ack")]
    assert i2c_messages() == [message]
    assert rests_released()


def test_a_device_that_comes_back_is_set_up_again():
    options = "--for 10ms --set 3ms:plant:absent=1 --set 7ms:plant:absent=0"
    result = run(task(f"{READ}, setup: [[8, 1], [9, 2]]"), i2c_plant(), options)
    assert values(result) == [GOOD, failed("no_ack"), failed("no_ack"), GOOD, GOOD]
    setup = ["50w 08 01", "50w 09 02"]
    assert i2c_messages() == [*setup, READ_ON_WIRE, "50w-", "50w-", *setup, *[READ_ON_WIRE] * 2]


def test_a_device_is_left_alone_while_it_settles():
    options = "--for 12ms --set 7ms:plant:absent=1 --set 9ms:plant:absent=0"
    result = run(task(f"{READ}, setup: [[8, 1]], settle: 5ms"), i2c_plant(), options)
    assert [int(row["time_ns"]) // 1_000_000 for row in result.rows] == [6, 8, 10, 12, 14, 16]
    assert values(result) == [GOOD, *[failed("no_ack")] * 4, GOOD]
    assert i2c_messages() == ["50w 08 01", READ_ON_WIRE, "50w-", "50w 08 01", READ_ON_WIRE]


def test_an_spi_device_is_absent_if_a_bit_is_not_as_expected():
    fields = "fields: {zero: {bit: 0, width: 1, expect: 0}, count: {bit: 1, width: 7}}"
    offlet = f"{SPI}, miso: MISO, clock: 200kHz, setup: [[0x11]], send: [0x22], {fields}"
    options = f"--for 8ms --set 3ms:plant:answer=-1 --set 5ms:plant:answer={5 << 56}"
    result = run(task(offlet), spi_plant(), options)
    assert list(result.rows[0]) == ["time_ns", "seq", "status", "count"]
    assert values(result) == [("ok", "0"), failed("no_ack"), ("ok", "5"), ("ok", "5")]
    assert spi_messages() == ["11", "22", "22", "11", "22", "22"]


@pytest.mark.parametrize("end_us", [1, 300])
def test_a_transfer_under_way_is_finished_at_the_end(end_us):
    assert values(run(task(READ), i2c_plant(), f"--for {end_us}us")) == [GOOD]
    assert i2c_messages() == [READ_ON_WIRE]
