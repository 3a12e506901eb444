# SPDX-License-Identifier: MIT
"""A bus's fields, hyplet and safe_if in the simulator, and members that share one."""

import random
import re
from pathlib import Path

import pytest
from harness import pc
from simulated_buses import DEVICES, i2c_messages, i2c_plant, recorded, spi_messages, spi_plant
from test_simulate import capture
from test_simulate_buses import I2C, READ, READ_ON_WIRE, SPI, run, task, values

USERS = """
HYP_PARAM(long, whole, 0);
HYP_PARAM(double, real, 0);
HYP_PARAM(double, divisor, 1);
HYP_PARAM(long, fault_at_ns, -1);
HYP_VALUE(long, number);
HYP_VALUE(double, ratio);

long knob(long now_ns, long a, long b, long extra)
{
    if (now_ns == fault_at_ns)
        *(volatile long *)8 = 0;
    number = whole, ratio = real / divisor;
    return 0;
}

/* It reads on from where its last byte says. */
long follow_links(long now_ns, long status, long count, long extra)
{
    hyp_print("%ld: %ld bytes, from %ld", status, count, (long)hyp_received()[0]);
    if (fault_at_ns >= 0 && now_ns >= fault_at_ns)
        *(volatile long *)8 = 0;
    if (status == HYP_OK)
        hyp_to_send()[0] = hyp_received()[count - 1];
    return 0;
}
"""

DAC = f"{SPI}, clock: 100kHz, send: [0x30, 0], fields: {{code: {{bit: 4, width: 12, from: knob.number}}}}"


@pytest.fixture(scope="module")
def hyplets(tmp_path_factory):
    path = tmp_path_factory.mktemp("hyplets") / "devices.so"
    pc(f"hyplet-cc -o {path} -x c - -x none", input=(DEVICES + USERS).encode())
    return path


@pytest.fixture(autouse=True)
def hyplets_are_here(own_directory, hyplets):
    Path("devices.so").write_bytes(hyplets.read_bytes())


def hyplet(function, params=""):
    return f"hyplet: {{file: ./devices.so, function: {function}, params: {{{params}}}}}"


def knob(params="", timing="period: 2ms"):
    return f"{{{timing}, {hyplet('knob', params)}}}"


def member(offlet, more="", timing="period: 2ms"):
    return f"{{{timing}, offlet: {{{offlet}}}, {more}}}"


def circuit(record="", **members):
    listed = "".join(f"  {name}: {text}\n" for name, text in members.items())
    recording = f"record: {{period: 2ms, values: [{record}]}}\n" if record else ""
    return f"{recording}tasks:\n{listed}"


def random_field(rng, first_bit, bits):
    """Its bit, width, sign and order"""
    is_little = bits >= 8 and rng.random() < 0.4
    width = 8 * rng.randint(1, min(8, bits // 8)) if is_little else rng.randint(1, min(64, bits))
    bit = first_bit + rng.randint(0, bits - width)
    return bit, width, width == 64 or rng.random() < 0.5, is_little


def field_keys(bit, width, is_signed, is_little):
    return f"bit: {bit}, width: {width}, signed: {is_signed}, little_endian: {is_little}"


def number_in(data, bit, width, is_signed, is_little):
    number = int.from_bytes(data) >> 8 * len(data) - bit - width & (1 << width) - 1
    if is_little:
        number = int.from_bytes(number.to_bytes(width // 8), "little")
    return number - (1 << width) * (is_signed and number >> width - 1)


@pytest.mark.parametrize("seed", range(3))
def test_fields_of_any_place_width_sign_and_order_are_read(seed):
    rng = random.Random(seed)
    data = rng.randbytes(12)
    fields = [
        (3, 64, True, False),
        (5, 64, True, True),
        (33, 63, False, False),
        (95, 1, True, False),
    ]
    fields += [random_field(rng, 0, 96) for _ in range(27)]
    listed = ", ".join(f"f{i}: {{{field_keys(*field)}}}" for i, field in enumerate(fields))
    offlet = f"{I2C}, setup: [{[0, *data]}], send: [0], receive: 12, fields: {{{listed}}}"
    (row,) = run(task(offlet), i2c_plant()).rows
    assert [int(row[f"f{i}"]) for i in range(31)] == [number_in(data, *field) for field in fields]


@pytest.mark.parametrize("seed", range(3))
def test_fields_of_any_place_width_sign_and_order_are_sent_and_clamped(seed):
    rng = random.Random(seed)
    data = rng.randbytes(63)
    fields = [(3, 64, True, True), (73, 63, False, False)]
    fields += [random_field(rng, 72 * i, 72) for i in range(2, 7)]
    numbers = [0, -1, 1, 100, -100, 70000, -(2**40), 2**63 - 1, 1 - 2**63]
    listed = ", ".join(
        f"f{i}: {{{field_keys(*field)}, from: knob.number}}" for i, field in enumerate(fields)
    )
    text = circuit(knob=knob(), bus=member(f"{SPI}, send: {list(data)}, fields: {{{listed}}}"))
    sets = " ".join(f"--set {2 * i}ms:knob.whole={n}" for i, n in enumerate(numbers))
    run(text, options=f"--for {2 * len(numbers)}ms {sets}")

    untouched = (
        (1 << 504) - 1 - sum((1 << width) - 1 << 504 - bit - width for bit, width, *_ in fields)
    )
    for number, message in zip(numbers, spi_messages(member="bus."), strict=True):
        sent = bytes.fromhex(message)
        assert int.from_bytes(sent) & untouched == int.from_bytes(data) & untouched
        for bit, width, is_signed, is_little in fields:
            limit = 1 << width - is_signed
            clamped = max(-limit * is_signed, min(limit - 1, number))
            assert number_in(sent, bit, width, is_signed, is_little) == clamped


def test_scale_and_offset_make_a_double():
    fields = (
        "celsius: {bit: 0, width: 16, signed: true, scale: 0.00294118, offset: 36.53},"
        "shifted: {bit: 8, width: 8, offset: -0.5}, upturned: {bit: 16, width: 8, scale: -0.25}"
    )
    offlet = f"{I2C}, setup: [[0, 0xf0, 0x60, 3]], send: [0], receive: 3, fields: {{{fields}}}"
    (row,) = run(task(offlet), i2c_plant()).rows
    assert float(row["celsius"]) == pytest.approx(-4000 * 0.00294118 + 36.53, rel=1e-15)
    assert (row["shifted"], row["upturned"]) == ("95.5", "-0.75")


def test_a_double_is_sent_as_the_nearest_count_and_a_nan_as_send_has_it():
    field = "volts: {bit: 4, width: 12, scale: 0.001, offset: -1, from: knob.ratio}"
    text = circuit(knob=knob(), dac=member(f"{SPI}, send: [0x31, 0x23], fields: {{{field}}}"))
    steps = ["real=0.0004", "real=0.0006", "real=-1.2", "real=1e300", "divisor=0", "real=0"]
    sets = " ".join(f"--set {2 * i}ms:knob.{step}" for i, step in enumerate(steps))
    run(text, options=f"--for 12ms {sets}")
    assert spi_messages(member="dac.") == ["33 e8", "33 e9", "30 00", "3f ff", "3f ff", "31 23"]


def test_a_field_feeds_a_parameter_a_record_and_another_bus():
    fields = "word: {bit: 0, width: 16}, half: {bit: 8, width: 8, scale: 0.5}"
    dac = f"{SPI}, send: [0xaa, 0xbb], fields: {{word: {{bit: 0, width: 16, from: sensor.word}}}}"
    text = circuit(
        "sensor.status, sensor.word, knob.number, knob.ratio",
        sensor=member(f"{I2C}, receive: 2, fields: {{{fields}}}"),
        knob=knob("whole: sensor.word, real: sensor.half", "period: 2ms, phase: 1ms"),
        dac=member(dac),
    )
    result = run(text, i2c_plant(), "--for 9ms --set 3ms:plant:absent=1 --set 5ms:plant:absent=0")
    assert values(result)[1:] == [
        ("ok", str(0x1011), str(0x1011), "8.5"),
        ("ok", str(0x1213), str(0x1213), "9.5"),
        ("no_ack", "", str(0x1213), "9.5"),
        ("ok", str(0x1415), str(0x1415), "10.5"),
    ]
    assert spi_messages(member="dac.") == ["aa bb", "10 11", "12 13", "12 13", "14 15"]


def test_a_hyplet_reads_the_bytes_and_chooses_the_next():
    text = task(f"{I2C}, send: [1], receive: 3") + hyplet("follow_links")
    result = run(text, i2c_plant(), "--for 8ms --set 3ms:plant:absent=1 --set 5ms:plant:absent=0")
    said = [line for line in (result.out + result.err).splitlines() if " bytes, " in line]
    assert said == [
        "0: 3 bytes, from 17",
        "0: 3 bytes, from 35",
        "5: 0 bytes, from 35",
        "0: 3 bytes, from 53",
    ]
    assert i2c_messages() == [
        "50w 01 50r 11 12 13-",
        "50w 13 50r 23 24 25-",
        "50w-",
        "50w 25 50r 35 36 37-",
    ]


def guarded(offlet, guard="", guard_timing="period: 2ms", **others):
    return circuit(
        "dac.status",
        knob=knob("whole: 0x123"),
        guard=knob(guard, guard_timing),
        dac=member(offlet, "safe_if: guard.number"),
        **others,
    )


SAFE_DAC = f"{DAC}, safe_send: [0x20, 0]"

# As on any output, a hold lasts through the first cycle that finds no reason for it. A member starts
# held, too.
HOLD = "--for 11ms --set 3ms:guard.whole=1 --set 5ms:guard.whole=0"
STATUSES = ["held", "ok", "held", "held", "ok"]


def statuses(result):
    """A record has what the cycle before it left."""
    return [row[0] for row in values(result)[1:]]


def test_a_hold_stops_the_transfers():
    result = run(guarded(DAC), options=HOLD)
    assert "keeps the last value that it was sent" in result.err
    assert statuses(result) == STATUSES
    assert spi_messages(member="dac.") == ["31 23", "31 23", "31 23"]


def test_a_hold_sends_safe_send_in_each_cycle():
    result = run(guarded(SAFE_DAC), options=HOLD)
    safe, sent = "20 00", "31 23"
    assert statuses(result) == STATUSES
    assert spi_messages(member="dac.") == [safe, sent, safe, safe, sent, sent, safe]


def test_a_member_that_is_held_from_the_start_sends_no_value():
    offlet = f"{DAC}, setup: [[0x77]]"
    run(guarded(offlet, "whole: 1"), options="--for 6ms")
    assert spi_messages(member="dac.") == []
    run(guarded(offlet, "whole: 1"), options="--for 8ms --set 3ms:guard.whole=0")
    assert spi_messages(member="dac.")[:2] == ["77", "31 23"]
    run(guarded(f"{offlet}, safe_send: [0x20]", "whole: 1"), options="--for 4ms")
    assert spi_messages(member="dac.") == ["77", "20", "20", "20"]


def test_a_hold_cuts_no_message_short():
    text = guarded(SAFE_DAC, guard_timing="period: 50us")
    run(text, options="--for 6ms --set 2.1ms:guard.whole=1")
    assert spi_messages(member="dac.")[-3:] == ["31 23", "20 00", "20 00"]


@pytest.mark.parametrize(("keys", "after"), [("", []), (", safe_send: [0x20]", ["20", "20"])])
def test_a_cycle_that_waits_for_the_bus_sends_no_value_once_it_is_held(keys, after):
    long_one = "type: spi, sck: SCK, mosi: MOSI, select: CS2, clock: 10kHz, send: [1]"
    text = circuit(
        knob=knob("whole: 0x123"),
        guard=knob(timing="period: 50us"),
        a=member(long_one),
        dac=member(DAC + keys, "safe_if: guard.number", "period: 2ms, phase: 100us"),
    )
    run(text, options="--for 6ms --set 4.5ms:guard.whole=1")
    messages = spi_messages(member="a.", select="dac.select")
    assert messages[messages.index("31 23") + 1 :] == after


@pytest.mark.parametrize("duration", ["2.05ms", "3ms"], ids=["in a transfer", "at rest"])
def test_safe_send_is_the_last_message(duration):
    run(task(f"{SPI}, clock: 100kHz, send: [1, 2], safe_send: [3]"), options=f"--for {duration}")
    assert spi_messages() == ["01 02", "01 02", "03"]
    run(task(f"{READ}, safe_send: [4, 5]"), i2c_plant(), f"--for {duration}")
    assert i2c_messages() == [READ_ON_WIRE, READ_ON_WIRE, "50w 04 05"]


@pytest.mark.parametrize("trouble", ["absent=1", "holds=1", "holds=2"])
def test_a_safe_send_that_cannot_be_sent_does_not_keep_the_task(trouble):
    text = task(f"{READ}, safe_send: [4, 5], timeout: 1s")
    report = run(text, i2c_plant(), f"--for 2ms --set 1ms:plant:{trouble}").err
    assert float(re.search(r"stopped after ([\d.]+)ms", report)[1]) <= 40
    assert "lost_safe_sends 1" in report


def test_safe_send_is_tried_until_the_device_takes_it():
    plant = i2c_plant("absent_until_ns: 4500000")
    report = run(task(f"{READ}, safe_send: [4, 5]"), plant, "--for 2ms").err
    assert i2c_messages()[-2:] == ["50w-", "50w 04 05"]
    assert "lost_safe_sends" not in report


def test_a_hold_does_not_wait_for_a_device_to_settle_again():
    offlet = f"{I2C}, setup: [[7, 7]], settle: 20ms, send: [1, 2], safe_send: [1, 0]"
    glitch = "--set 25ms:plant:absent=1 --set 27ms:plant:absent=0"
    run(guarded(offlet), i2c_plant(), f"--for 33ms {glitch} --set 29ms:guard.whole=1")
    messages = i2c_messages("dac.")
    after_glitch = messages[messages.index("50w-") + 1 :]
    # From 30 ms to the end of the run, which began when the device first settled, and one more
    assert after_glitch == ["50w 07 07"] + ["50w 01 00"] * 13


def test_a_setup_that_outlasts_the_start_does_not_keep_a_shared_bus():
    shared = "type: spi, sck: SCK, mosi: MOSI"
    text = circuit(
        fast=member(f"{shared}, select: CS, send: [1]", timing="period: 50ms"),
        slow=member(
            f"{shared}, select: CS2, clock: 1kHz, send: [2], setup: [{[0] * 16}]",
            timing="period: 10s, phase: 5s",
        ),
    )
    report = run(text, options="--for 500ms --json --output rows.csv").json
    assert [(task["cycles"], task["missed"]) for task in report["tasks"]] == [(10, 0), (0, 0)]


def test_a_safe_send_that_the_end_might_cut_short_is_refused():
    text = task(f"{SPI}, clock: 1kHz, send: [1, 2, 3, 4], safe_send: BYTES", "period: 100ms")
    assert "could be cut short" in run(text.replace("BYTES", "[5, 6]"), status=1).err
    run(text.replace("BYTES", "[5]"))
    assert spi_messages() == ["01 02 03 04", "05"]


def test_safe_send_follows_the_end_of_a_capture():
    offlet = f"{SPI}, miso: MISO, clock: 10kHz, send: [1, 2], safe_send: [3]"
    run(task(offlet), options="", vcd=capture(["MISO"], [(0, 0, 0)], 3000))
    assert spi_messages() == ["01 02", "01", "03"]


def test_safe_send_follows_a_fault_of_the_tasks_own_hyplet():
    text = task(f"{SPI}, send: [1], safe_send: [3]") + hyplet(
        "follow_links", "fault_at_ns: 1000000"
    )
    run(text, options="--for 10ms", status=1)
    assert spi_messages() == ["01", "00", "03"]


@pytest.mark.parametrize(("fault_us", "cut"), [(2100, "31"), (3000, "31 23")])
def test_safe_send_follows_another_members_fault(fault_us, cut):
    culprit = knob(f"fault_at_ns: {fault_us * 1000}", "period: 100us")
    text = circuit(knob=knob("whole: 0x123"), dac=member(SAFE_DAC), culprit=culprit)
    run(text, options="--for 10ms", status=1)
    assert spi_messages(member="dac.") == ["31 23", cut, "20 00"]
    assert recorded()["dac.select"][-1][0] < (fault_us + 200) * 1000


@pytest.mark.parametrize("fault_us", range(2020, 2500, 30))
def test_an_i2c_device_gets_safe_send_wherever_a_fault_cuts_its_transfer(fault_us):
    culprit = knob(f"fault_at_ns: {fault_us * 1000}", "period: 10us")
    text = circuit(bus=member(f"{READ}, safe_send: [4, 5]"), culprit=culprit)
    result = run(text, i2c_plant("says: 1"), "--for 10ms", status=1)
    assert re.findall(r"wrote .*", result.out + result.err) == ["wrote 5 at 4 of 0"]
    assert [changes[-1][1] for changes in recorded().values()] == [1, 1]


def test_two_members_take_turns_on_an_i2c_bus():
    other = READ.replace("0x50", "0x51")
    text = circuit(
        "a.word, b.word",
        a=member(f"{READ}, setup: [[2, 1]], safe_send: [9, 0xa]"),
        b=member(f"{other}, setup: [[3, 2]], safe_send: [9, 0xb], clock: 200kHz"),
    )
    result = run(text, i2c_plant(), "--for 4ms")
    assert values(result)[-1] == (str(0x0113), str(0x9202))
    assert list(recorded()) == ["a.scl", "a.sda"]
    messages = i2c_messages("a.")
    for address, setup, answer, safe in (
        ("50", "02 01", "01 13", "a"),
        ("51", "03 02", "92 02", "b"),
    ):
        assert [message for message in messages if message.startswith(address)] == [
            f"{address}w {setup}",
            *[f"{address}w 02 {address}r {answer}-"] * 2,
            f"{address}w 09 0{safe}",
        ]


def test_an_absent_device_costs_its_neighbour_nothing():
    absent = READ.replace("0x50", "0x22")
    text = circuit("a.status, b.status", a=member(f"{absent}, setup: [[1]]"), b=member(READ))
    result = run(text, i2c_plant(), "--for 8ms")
    assert values(result)[1:] == [("no_ack", "ok")] * 3


@pytest.mark.parametrize("other_mode", range(4))
def test_two_members_share_an_spi_bus_in_their_own_modes(other_mode):
    shared = "type: spi, sck: SCK, mosi: MOSI, miso: MISO, clock: 200kHz"
    text = circuit(
        "a.byte",
        a=member(f"{shared}, select: CS, send: [0xa1], fields: {{byte: {{bit: 0, width: 8}}}}"),
        b=member(
            f"{shared}, select: CS2, mode: {other_mode}, send: [0xb1, 0xb2], safe_send: [0xb3]",
            timing="period: 1ms",
        ),
    )
    result = run(text, spi_plant("answer: 0x6900000000000000"), "--for 3ms")
    assert values(result)[-1] == (str(0x69),)
    assert list(recorded()) == ["a.select", "a.sck", "a.mosi", "a.miso", "b.select"]
    assert spi_messages(member="a.") == ["a1"] * 2
    assert spi_messages("mosi", other_mode, "a.", "b.select") == ["b1 b2"] * 3 + ["b3"]


@pytest.mark.parametrize("fault_us", [2050, 2250, 3000])
def test_each_member_of_a_bus_gets_its_safe_send_at_a_fault(fault_us):
    shared = "type: spi, sck: SCK, mosi: MOSI, clock: 100kHz, send: [0xff, 0xff]"
    text = circuit(
        a=member(f"{shared}, select: CS, safe_send: [0xa0, 1]"),
        b=member(f"{shared}, select: CS2, safe_send: [0xb0, 2], mode: 3"),
        culprit=knob(f"fault_at_ns: {fault_us * 1000}", "period: 50us"),
    )
    run(text, options="--for 10ms", status=1)
    assert spi_messages(member="a.")[-1] == "a0 01"
    assert spi_messages("mosi", 3, "a.", "b.select")[-1] == "b0 02"
