# SPDX-License-Identifier: MIT
"""The dht22 offlet in the simulator. tests/unit/test_dht22.c has it on a busy core."""

from pathlib import Path

import pytest
from harness import pc
from simulated_buses import decoded, recorded
from test_simulate import capture, simulate

# When the start pulse ends, in microseconds
RELEASE_US = {"dht22": 1101, "dht11": 20001}


def sensor(model="dht22", timing="period: 2s", keys="data: DATA"):
    return f"{timing}\nofflet: {{type: dht22, model: {model}, {keys}}}\n"


def with_sum(text):
    data = bytes.fromhex(text)
    return data + bytes([sum(data) % 256])


def answer(frame, release_us=RELEASE_US["dht22"], delay=30, zero=26, one=70):
    """The sensor's own edges"""
    spans = [delay, 80, 80]
    for bit in f"{int.from_bytes(frame):040b}":
        spans += [50, one if bit == "1" else zero]
    changes, now = [], release_us
    for index, span in enumerate([*spans, 50]):
        now += span
        changes.append((now, 0, index % 2))
    return changes


def read(changes, text=None, duration="30ms"):
    vcd = capture(["DATA"], [(0, 0, 1), *changes], changes[-1][0] + 1 if changes else 1)
    result = simulate(text or sensor(), vcd, f"--format csv --pins pins.vcd --for {duration}")
    return [(row["status"], row["humidity_percent"], row["temperature_c"]) for row in result.rows]


def failed(status):
    return [(status, "", "")]


GOOD_FRAME = with_sum("028c 015f")
GOOD = [("ok", "65.2", "35.1")]


@pytest.mark.parametrize(
    ("model", "data", "humidity", "temperature"),
    [
        ("dht22", "028c 015f", "65.2", "35.1"),
        ("dht22", "03e8 04e2", "100", "125"),
        ("dht22", "0001 8065", "0.1", "-10.1"),
        ("dht22", "0001 ff9b", "0.1", "-10.1"),
        ("dht22", "0000 8190", "0", "-40"),
        ("dht22", "0000 fe70", "0", "-40"),
        ("dht22", "01ff ffff", "51.1", "-0.1"),
        ("dht22", "01ff 8000", "51.1", "0"),
        ("dht11", "2400 1b00", "36", "27"),
        ("dht11", "3505 1809", "53.5", "24.9"),
        ("dht11", "3500 0a81", "53", "-10.1"),
        ("dht11", "3500 0085", "53", "-0.5"),
    ],
)
def test_each_sensors_numbers(model, data, humidity, temperature):
    changes = answer(with_sum(data), RELEASE_US[model])
    assert read(changes, sensor(model)) == [("ok", humidity, temperature)]


@pytest.mark.parametrize(
    ("model", "device", "data", "notes"),
    [
        ("dht22", "am230x/rht", "028c 8065", ["Humidity: 65.2 %", "Temperature: -10.1 °C"]),
        ("dht11", "dht11", "2400 1b00", ["Humidity: 36.0 %", "Temperature: 27.0 °C"]),
    ],
)
def test_sigrok_accepts_the_start_and_reads_the_same(model, device, data, notes):
    """With no phase, the start would have no falling edge in the recording."""
    changes = answer(with_sum(data), 1000 + RELEASE_US[model])
    ((_, humidity, temperature),) = read(changes, sensor(model, "period: 2s\nphase: 1ms"))
    found = decoded(f"am230x:device={device}", "am230x=humidity:temperature:checksum")
    assert found == [*notes, "Checksum: OK"]
    assert [float(note.split()[1]) for note in notes] == [float(humidity), float(temperature)]


@pytest.mark.parametrize(
    ("delay", "zero", "one"), [(0, 26, 70), (200, 26, 70), (20, 18, 58), (40, 40, 85)]
)
def test_a_sensor_may_be_quick_or_slow(delay, zero, one):
    assert read(answer(GOOD_FRAME, delay=delay, zero=zero, one=one)) == GOOD


def test_the_pull_up_may_be_slow():
    assert read([(500, 0, 0), (1111, 0, 1), *answer(GOOD_FRAME)]) == GOOD


def test_the_two_pin_form():
    assert read(answer(GOOD_FRAME), sensor(keys="data: PULL, data_in: DATA")) == GOOD
    assert [len(changes) for changes in recorded().values()] == [2, 86]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ([], "no_answer"),
        (answer(GOOD_FRAME[:4] + b"\xef"), "checksum"),
        (answer(with_sum("2400 1b00")), "checksum"),
        (sorted([*answer(GOOD_FRAME), (1300, 0, 1), (1302, 0, 0)]), "checksum"),
        (answer(GOOD_FRAME)[:40], "timeout"),
        (answer(GOOD_FRAME)[:41], "bus_stuck"),
        ([(500, 0, 0)], "bus_stuck"),
    ],
    ids=["absent", "bad sum", "other model", "spike", "ends high", "ends low", "never rises"],
)
def test_a_failure_has_a_status_and_the_next_reading_is_good(changes, status):
    after = [(1_000_000, 0, 1), *answer(GOOD_FRAME, 2_000_000 + RELEASE_US["dht22"])]
    assert read(changes + after, duration="3s") == failed(status) + GOOD


def test_a_wire_that_is_low_already_gets_no_start():
    text = sensor(keys="data: PULL, data_in: DATA")
    assert read([(0, 0, 0)], text) == failed("bus_stuck")
    assert recorded()["data"] == [(0, 1)]


def test_a_fault_lets_go_of_the_wire_in_the_middle_of_the_start():
    code = b"long step(long now_ns) { return now_ns ? *(volatile long *)8 : 0; }"
    pc("hyplet-cc -o culprit.so -x c - -x none", input=code)
    text = (
        "tasks:\n"
        "  air: {period: 2s, offlet: {type: dht22, data: DATA, model: dht11}}\n"
        "  culprit: {period: 5ms, hyplet: ./culprit.so}\n"
    )
    simulate(text, options="--for 1s --pins pins.vcd", status=1)
    assert recorded() == {"air.data": [(0, 0), (5_000_000, 1)]}


def test_a_hyplet_gets_thousandths():
    code = b"""#include <offlet/hyplet.h>
    long step(long now_ns, long status, long humidity, long temperature)
    {
        hyp_print("got %ld %ld %ld", status, humidity, temperature);
        return 0;
    }"""
    pc("hyplet-cc -o show.so -x c - -x none", input=code)
    vcd = capture(["DATA"], [(0, 0, 1), *answer(with_sum("028c 8065"))], 10000)
    said = simulate(sensor() + "hyplet: ./show.so\n", vcd, "--for 3s").err.splitlines()
    assert said[:2] == ["got 0 65200 -10100", "got 7 0 0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sensor(timing="period: 1999ms"), "needs 2s between readings"),
        (sensor("dht11", "rate: 2Hz"), "needs 1s between readings"),
        (sensor(timing="rate: max"), "needs 2s between readings"),
        (sensor("dht22", "period: 49ms", "data: D, allow_short_period: true"), "up to 50ms"),
        (sensor("dht12"), "use one of dht22, dht11"),
        (sensor(keys="data_in: D"), "needs 'data'"),
        (sensor(keys="data: {line: D, safe: inactive}"), "always let go"),
        (sensor(keys="data: {line: D, drive: push-pull}"), "read it on a second line, 'data_in'"),
        (sensor(keys="data: D, data_in: {line: E, debounce: 1us}"), "hide the sensor's bits"),
    ],
)
def test_a_file_that_cannot_work_is_refused(text, message):
    Path("task.yaml").write_text(text)
    err = pc("offletctl check task.yaml", status=1).err
    assert message in err
    assert err.count("error:") == 1


@pytest.mark.parametrize(
    "text",
    [
        sensor("dht11", "period: 1s"),
        sensor("dht22", "period: 50ms", "data: D, allow_short_period: true"),
    ],
)
def test_the_shortest_periods_run(text):
    assert simulate(text, options="--for 100ms --format csv").rows[0]["status"] == "no_answer"
