# SPDX-License-Identifier: MIT
"""What `check` makes of the keys of spi and i2c, and of members that share a bus."""

from pathlib import Path

import pytest
import yaml
from harness import pc, source

SPI = "rate: 1kHz\nofflet:\n  type: spi\n  sck: A\n  mosi: B\n  miso: C\n  select: D\n"
ADC = SPI + "  send: [6, 0, 0]\n"
I2C = "rate: 100Hz\nofflet:\n  type: i2c\n  scl: A\n  sda: B\n"
IMU = I2C + "  address: 0x68\n  receive: 2\n"
OWN_SPI = "rate: 1kHz\nofflet:\n  type: spi\n  bus: spi0\n  select: D\n  send: 1\n"


def stock(name, **keys):
    """A stock file's task, with other keys for its offlet"""
    task = yaml.safe_load(source(f"tasks/{name}.yaml").read_text())
    task["offlet"] |= keys
    return task


def circuit(**members):
    return yaml.safe_dump({"tasks": members}, default_flow_style=None, sort_keys=False)


def check(text, status=0):
    Path("task.yaml").write_text(text)
    return pc("offletctl check --json task.yaml", status).json["files"][0]


def field(keys):
    return ADC + f"  fields:\n    volts: {{{keys}}}\n"


# In each text a ^ stands before what the error must point at.
REFUSALS = [
    (I2C + "  receive: 1\n  address: ^0xd0", "more than 7 bits", "write 0x68"),
    (I2C + "  receive: 1\n  address: ^0x2a5", "doesn't fit in 7 bits", "0 to 0x7f"),
    (I2C.replace("i2c", "^i2c") + "  receive: 1", "needs 'address'", "address: 0x68"),
    (I2C.replace("i2c", "^i2c") + "  address: 1", "nothing to transfer", "'send'"),
    (IMU.replace("receive: 2", "receive: ^65"), "can't read 65 bytes", "up to 64"),
    (IMU + f"  send: [{'0, ' * 64}^0]", "has 65 bytes", "split it"),
    (ADC + "  receive: ^62", "come to 65 bytes", "split it"),
    (IMU + "  send: [^0x1234]", "is no byte", "several bytes"),
    (IMU + "  send: [^0x06 0x00]", "with commas", "[0x06, 0, 0]"),
    (IMU + "  send: [^3Bh]", "'3Bh' is no byte", "0x3b"),
    (field("bit: 0, width: 8, scale: ^1/340"), "does no arithmetic", "result of 1/340"),
    (field("bit: 0, width: 16, ^big_endian: true"), "is big-endian unless", "remove"),
    (IMU + "  setup: [^0x6b, 0]", "a list of writes", "[[0x6b, 0]]"),
    (IMU + f"  setup: [{'[0], ' * 16}^[0]]", "at most 16 writes", "join"),
    (IMU + "  settle: ^1ms", "there is none", "remove 'settle'"),
    (IMU + "  clock: ^3.4MHz", "can't be 3.4MHz", "1kHz to 1MHz"),
    (ADC + "  clock: ^100Hz", "can't be 100Hz", "1kHz to 50MHz"),
    (ADC + "  mode: ^4", "can't be 4", "0 to 3"),
    (ADC.replace("1kHz", "^40kHz"), "doesn't fit in the period of 25us", "raise 'clock'"),
    (IMU.replace("100Hz", "^5kHz"), "doesn't fit in the period of 200us", "raise 'clock'"),
    (ADC.replace("  select: D\n", "").replace("spi", "^spi"), "needs 'select'", "chip select"),
    (ADC.replace("  mosi: B\n", "").replace("spi", "^spi"), "needs 'mosi'", "listens on"),
    (ADC.replace("sck: A", "sck: {line: A, safe: ^active}"), "where 'mode'", "remove 'safe'"),
    (ADC.replace("miso: C", "miso: {line: C, debounce: ^1us}"), "hide the device's", "remove"),
    (IMU.replace("sda: B", "sda: ^A"), "also used for", "its own"),
    (IMU.replace("sda: B", "sda: {line: ^B, drive: push-pull}"), "can't be push-pull", "sda_in"),
    (OWN_SPI + "  sck: ^A", "has its own pins", "remove 'sck'"),
    (OWN_SPI.replace("spi0", "^i2c1"), "no spi controller's name", "spi0"),
    (OWN_SPI.replace("spi0", "^spi0") + "runtime: thread", "only on a held core", "lines"),
    (field("bit: ^13, width: 12"), "ends at bit 24, past the 24 bits", "add bytes to 'send'"),
    (IMU + "  fields: {x: {bit: ^8, width: 16}}", "past the 16 bits", "raise 'receive'"),
    (field("bit: 0, width: ^12, little_endian: true"), "whole bytes", "multiple of 8"),
    (field("bit: 0, width: 8, scale: ^0"), "loses the value", "one count"),
    (field("bit: 0, width: 1, expect: ^2"), "doesn't fit in field", "'width'"),
    (field("bit: 0, width: 8, from: ^a.b"), "only for a member of a circuit", "'tasks'"),
    (field("bit: 0, width: 8").replace("volts", "^status"), "already has", "another name"),
    (field("bit: 0").replace("{", "^{"), "needs 'bit' and 'width'", "{bit: 12, width: 12}"),
]


@pytest.mark.parametrize(("text", "cause", "remedy"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_a_mistake_on_a_bus_gets_one_error_with_its_place_and_a_remedy(text, cause, remedy):
    before = text.partition("^")[0].split("\n")
    [error] = check(text.replace("^", ""), 1)["errors"]
    assert (error["line"], error["column"]) == (len(before), len(before[-1]) + 1)
    assert cause in error["message"] and remedy in error["message"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (stock("mcp3008", miso="GPIO20", mosi="GPIO19"), "give each its own"),
        (stock("mcp3008", sck={"line": "GPIO21", "active": "low"}), "make them the same"),
        (stock("mcp3008") | {"cpu": 3}, "give them the same 'cpu'"),
        (stock("mcp3008", sck="GPIO5"), "to share the bus"),
    ],
    ids=["crossed", "inverted", "another core", "another bus"],
)
def test_members_that_share_a_bus_must_agree_on_it(second, cause):
    errors = check(circuit(first=stock("mcp3208"), second=second), 1)["errors"]
    assert any(cause in error["message"] for error in errors)


def test_an_adc_an_imu_and_a_timer_fit_on_one_core():
    timer = {"rate": "20kHz", "offlet": {"type": "timer", "toggle": "GPIO17"}}
    plan = check(circuit(adc=stock("mcp3208"), imu=stock("mpu6050"), timer=timer))["circuit"]
    assert [member["name"] for member in plan["members"]] == ["timer", "adc", "imu"]
    assert 24_500 < plan["members"][1]["response_ns"] < 50_000


def test_two_transfers_overlap_unless_they_share_their_bus():
    lines = {"sck": "A", "mosi": "B", "miso": "C", "select": "D"}
    check(circuit(first=stock("mcp3208"), second=stock("mcp3208", **lines)))
    [error] = check(circuit(first=stock("mcp3208"), second=stock("mcp3208", select="D")), 1)[
        "errors"
    ]
    assert "transfers take the most" in error["message"]


def test_check_says_that_a_peer_reads_the_previous_transfer():
    reader = {"rate": "20kHz", "hyplet": {"file": "lowpass", "params": {"in": "adc.volts"}}}
    text = circuit(adc=stock("mcp3208"), smooth=reader)
    [delay] = check(text)["circuit"]["delays"]
    assert (delay["cause"], delay["source"], delay["reader"]) == ("transfer", "adc", "smooth")
    assert "give smooth a later 'phase'" in pc("offletctl check task.yaml").out
    text = circuit(adc=stock("mcp3208"), smooth=reader | {"phase": "45us"})
    assert check(text)["circuit"]["delays"] == []


def test_a_hold_that_leaves_a_dac_live_is_warned_of():
    dac = yaml.safe_load(source("tasks/mcp4921.yaml").read_text())
    dac["tasks"]["dac"]["safe_if"] = "volts.out > 3"
    assert check(yaml.safe_dump(dac))["warnings"] == []
    del dac["tasks"]["dac"]["offlet"]["safe_send"]
    [warning] = check(yaml.safe_dump(dac))["warnings"]
    assert "'safe_send'" in warning["message"]
