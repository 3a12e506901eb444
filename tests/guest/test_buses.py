# SPDX-License-Identifier: MIT
"""SPI, I2C and a DHT22 on GPIO lines, against the rig's devices. Those record what they see.

test_counts.py has the ADC and the IMU at their full rates, beside a timer.
"""

import json
import re
from itertools import compress, groupby, pairwise

import pytest
import rig_devices as rig
import yaml
from harness import LAB, guest
from labkit.sensor_counts import stock_task_on_rig
from rig_devices import FOR_EVER, adc_sample, dht22_sample, imu_sample, seen, turn

SPI = {"type": "spi", "sck": rig.SCK, "mosi": rig.MOSI, "miso": rig.MISO, "clock": "1MHz"}
ADC = SPI | {
    "select": rig.ADC_SELECT,
    "send": [0x06, 0, 0],
    "fields": {"raw": {"bit": 12, "width": 12}},
}
WORDS = ["ax", "ay", "az", "heat", "gx", "gy", "gz"]
I2C = {"type": "i2c", "scl": rig.SCL, "sda": rig.SDA, "clock": "400kHz", "address": 0x68}
IMU = I2C | {
    "setup": [[0x6B, 0]],
    "send": [0x3B],
    "receive": 14,
    "fields": {name: {"bit": 16 * k, "width": 16, "signed": True} for k, name in enumerate(WORDS)},
}
DHT22 = {"type": "dht22", "data": rig.DHT22, "allow_short_period": True}
TWO_PINS = {"scl_in": rig.SCL_TWIN, "sda_in": rig.SDA_TWIN}


@pytest.fixture(autouse=True)
def fresh_devices(vm):
    vm(rig.RESET)


both_runtimes = pytest.mark.parametrize("runtime", ["offline", "thread"])


def as_yaml(**keys):
    """By way of JSON, so that what is there twice doesn't become an alias."""
    return yaml.safe_dump(json.loads(json.dumps(keys)), sort_keys=False)


def task(rate, offlet, runtime="offline"):
    return as_yaml(rate=rate, offlet=offlet, runtime=runtime)


def checked(rate, offlet, function):
    """A member whose hyplet counts the samples that are right and wrong."""
    hyplet = {"file": f"{LAB}/samples.so", "function": function}
    return {"rate": rate, "offlet": offlet, "hyplet": hyplet, "grace": "30ms"}


def circuit(runtime="offline", **members):
    return as_yaml(tasks=members, runtime=runtime)


def members_of(report):
    return {member["name"].partition(":")[2]: member for member in report["tasks"]}


def words(row):
    return [int(row[name]) for name in WORDS]


def await_devices(test):
    return f"await \"jq -e '{test}' /proc/offlet_devices\"\n"


def assert_all_right(member, taken):
    """Each sample that the device took has reached the hyplet, once and in order."""
    values = member["values"]
    assert (values["right"], values["wrong"]) == (taken, 0)
    assert member["cycles"] == taken > 0


def assert_spi_at_most_1mhz(device):
    assert min(device["high_ns"], device["low_ns"], device["lead_ns"]) >= 500
    assert device["rest_ns"] >= 500
    assert (device["aborted"], device["clashes"]) == (0, 0)


def assert_i2c_at_most_400khz(bus):
    """The low time is Fast-mode's least."""
    assert bus["period_ns"] >= 2500 and bus["low_ns"] >= 1300 and bus["high_ns"] >= 600
    assert (bus["aborted"], bus["nacks"], bus["in_transfer"]) == (0, 0, False)


def dht22_readings(vm, lines, command):
    """Linux shares the clock of --icount, and a frame in which it runs may miss an edge."""
    vm.start("dht22", task("20Hz", DHT22 | lines), "--output rows.csv")
    vm(command)
    assert vm.finish("dht22")["state"] == "stopped"
    rows = vm("cat rows.csv").rows
    values = [(row["humidity_percent"], row["temperature_c"]) for row in rows]
    good = [row["status"] == "ok" for row in rows]
    assert all(value == ("", "") for value, is_ok in zip(values, good, strict=True) if not is_ok)
    statuses = groupby(row["status"] for row in rows if row["status"] != "missed_edge")
    return [status for status, _ in statuses], [
        tuple(map(float, value)) for value in compress(values, good)
    ]


def quietly(frames, **knobs):
    """A command that sets the knobs, and then keeps Linux out of so many whole frames."""
    return turn(**knobs, pause_linux_ms=50 * frames + 10)


@guest(icount=True)
@pytest.mark.parametrize("lines", [{}, {"data_in": rig.DHT22_TWIN}], ids=["one_pin", "two_pins"])
def test_a_dht22_is_read_and_each_fault_is_a_status(vm, lines):
    statuses, values = dht22_readings(
        vm,
        lines,
        quietly(3)
        + quietly(1, dht22_bad_checksum=1)
        + quietly(1, dht22_absent=1, dht22_bad_checksum=0)
        + quietly(1, dht22_absent=0),
    )
    assert statuses == ["ok", "checksum", "no_answer", "ok"]
    dht22 = seen(vm)["dht22"]
    samples = [dht22_sample(n) for n in range(dht22["frames"])]
    numbers = [samples.index(value) for value in values]
    assert all(earlier < later for earlier, later in pairwise(numbers))
    assert min(celsius for _, celsius in values) < 0
    assert dht22["aborted"] == 0 and dht22["start_ns"] >= 1_000_000


@guest(icount=True)
def test_a_dht22s_wire_that_is_held_low_is_a_status(vm):
    vm(turn(bare_held_low=1))
    assert dht22_readings(vm, {"data": rig.BARE}, quietly(1)) == (["bus_stuck"], [])


@both_runtimes
def test_each_fault_of_an_imu_is_a_status_and_it_is_set_up_again(vm, runtime):
    def until(status, **knobs):
        return turn(**knobs) + f"await 'tail -n 1 rows.csv | grep ,{status},'\n"

    vm.start("imu", task("50Hz", IMU | {"timeout": "5ms"}, runtime), "--output rows.csv")
    vm(
        until("ok")
        + until("no_ack", imu_absent=1)
        + until("ok", imu_absent=0)
        + until("no_ack", imu_nack=3)  # the read's address, after the repeated start
        + until("ok", imu_nack=0)
        + until("bus_stuck", imu_hold_clocks=FOR_EVER)
        + until("ok", imu_hold_clocks=5)
        + until("bus_stuck", imu_stretch_ns=FOR_EVER)
        + until("ok", imu_stretch_ns=20_000)
    )
    report, devices = vm.finish("imu"), seen(vm)
    rows = vm("cat rows.csv").rows
    assert (report["state"], report["faults"], report["lost"]) == ("stopped", 0, 0)
    assert [status for status, _ in groupby(row["status"] for row in rows)] == [
        "ok", "no_ack", "ok", "no_ack", "ok", "bus_stuck", "ok", "timeout", "bus_stuck", "ok",
    ]  # fmt: skip
    assert {row[name] for row in rows if row["status"] != "ok" for name in WORDS} == {""}

    # An IMU that had stayed asleep would give zeros, which are no sample.
    samples = [imu_sample(n) for n in range(devices["imu"]["samples"])]
    numbers = [samples.index(words(row)) for row in rows if row["status"] == "ok"]
    assert all(earlier < later for earlier, later in pairwise(numbers))
    assert devices["imu"]["wakings"] == 2
    assert devices[rig.SCL]["driven_high"] == devices[rig.SDA]["driven_high"] == 0


def stock_rows(vm, name, runtime):
    """A thread's edges are system calls, which are too slow in a guest for the file's own rate."""
    text = stock_task_on_rig(name)
    if runtime == "thread":
        text = re.sub(r"rate: \w+", "rate: 50Hz\nruntime: thread", text)
    rows = vm.run(text, "--for 100ms --format csv").rows
    assert rows
    return rows


@both_runtimes
def test_the_stock_mcp3208_gives_volts_and_is_missed_by_its_null_bit(vm, runtime):
    volts = [float(row["volts"]) for row in stock_rows(vm, "mcp3208", runtime)]
    adc = seen(vm)["adc"]
    assert volts == pytest.approx([adc_sample(n) * 3.3 / 4096 for n in range(adc["frames"])])
    assert_spi_at_most_1mhz(adc)

    vm(turn(adc_absent=1))
    rows = stock_rows(vm, "mcp3208", runtime)
    assert {(row["status"], row["volts"]) for row in rows} == {("no_ack", "")}


@both_runtimes
def test_the_stock_mpu6050_gives_its_units(vm, runtime):
    rows, devices = stock_rows(vm, "mpu6050", runtime), seen(vm)
    assert len(rows) == devices["imu"]["samples"]
    for n, row in enumerate(rows):
        *pulls, heat, gx, gy, gz = imu_sample(n)
        expected = [pull / 16384 for pull in pulls] + [heat / 340 + 36.53]
        expected += [gx / 131, gy / 131, gz / 131]
        values = [float(row[name]) for name in ("ax", "ay", "az", "celsius", "gx", "gy", "gz")]
        assert values == pytest.approx(expected, abs=0.001)
    assert_i2c_at_most_400khz(devices["i2c"])


SAFE_WORD = 0x3800
KNOB = {
    "rate": "100Hz",
    "budget": "100us",
    "hyplet": {"file": f"{LAB}/features.so", "function": "pair", "params": {"left": 0}},
}
DAC = {
    "rate": "100Hz",
    "offlet": SPI
    | {
        "select": rig.DAC_SELECT,
        "send": [0x30, 0],
        "safe_send": list(SAFE_WORD.to_bytes(2)),
        "fields": {"level": {"bit": 4, "width": 12, "from": "knob.calls"}},
    },
    "safe_if": "knob.calls < 0",
}


def until_dac_has(word, knob):
    return f"offletctl set box knob.left={knob}\n" + await_devices(f".dac.words[-1] == {word}")


@both_runtimes
def test_members_share_both_buses_and_a_dac_is_left_safe_at_a_stop(vm, runtime):
    text = circuit(
        runtime,
        knob=KNOB,
        dac=DAC,
        adc=checked("100Hz", ADC | {"mode": 3}, "check_adc"),
        imu=checked("100Hz", IMU, "check_imu"),
        other=checked("50Hz", IMU | {"address": 0x69}, "check_imu"),
    )
    vm.start("box", text)
    vm(
        await_devices(f".dac.words[-1] == {0x3000} and .other_imu.samples > 1")
        + until_dac_has(0x3123, knob=0x123)
        + until_dac_has(SAFE_WORD, knob=-1)
        + until_dac_has(0x3FFF, knob=5000)
    )
    members, devices = members_of(vm.finish("box")), seen(vm)
    # A member with a safe_if starts out held.
    assert devices["dac"]["words"] == [SAFE_WORD, 0x3000, 0x3123, SAFE_WORD, 0x3FFF, SAFE_WORD]
    assert_all_right(members["adc"], devices["adc"]["conversions"])
    assert_all_right(members["imu"], devices["imu"]["samples"])
    assert_all_right(members["other"], devices["other_imu"]["samples"])
    assert_spi_at_most_1mhz(devices["adc"])
    assert_i2c_at_most_400khz(devices["i2c"])


def kill(vm, before=""):
    vm(f"{before} kill -KILL $(<box.pid); await \"grep '^box .* failed' /proc/offlet/tasks\"")
    assert vm.status("box")["fault"]["reason"] == "killed"


def test_a_dac_is_left_safe_when_its_process_is_killed(vm):
    vm.start("box", circuit(knob=KNOB, dac=DAC))
    kill(vm, until_dac_has(0x3123, knob=0x123))
    assert seen(vm)["dac"]["words"][-2:] == [0x3123, SAFE_WORD]


@both_runtimes
def test_a_dac_is_left_safe_when_another_member_faults(vm, runtime):
    hyplet = {"file": f"{LAB}/samples.so", "function": "fault_when_told"}
    culprit = {"rate": "100Hz", "budget": "100us", "hyplet": hyplet}
    vm.start("box", circuit(runtime, knob=KNOB, dac=DAC, culprit=culprit))
    vm(
        until_dac_has(0x3123, knob=0x123)
        + "offletctl set box culprit.must_fault=1 || true  # the task may end before it answers\n"
        + 'await "! kill -0 $(cat box.pid)"'
    )
    assert members_of(vm("cat box.json").json)["culprit"]["state"] == "failed"
    assert seen(vm)["dac"]["words"][-2:] == [0x3123, SAFE_WORD]
    vm("offletctl reset box")


def test_a_kill_in_mid_transfer_leaves_the_lines_at_rest(vm):
    # Each transfer lasts over half a second. The ADC's command is at the end of its own.
    slow = {"clock": "1kHz", "fields": {}}
    adc = ADC | slow | {"send": [0] * 61 + ADC["send"]}
    imu = I2C | slow | {"send": [0] * 64}
    vm.start(
        "box",
        circuit(adc={"period": "620ms", "offlet": adc}, imu={"period": "620ms", "offlet": imu}),
    )
    # Only bash's own commands come between the look and the kill.
    kill(
        vm,
        f"""is_early_in_transfer() {{
            [[ $(</proc/offlet_rig) =~ {rig.SCK}\\ .\\ ([0-9]+) ]]
            ((edge = BASH_REMATCH[1] % (64 * 8 * 2), 10 < edge && edge < 300))
        }}
        await is_early_in_transfer;""",
    )
    devices = seen(vm)
    assert vm.rig(rig.ADC_SELECT)[1] // 2 == devices["adc"]["frames"] + 1
    edges_of_a_whole_write = 2 * (65 * 9 + 1)
    assert vm.rig(rig.SCL)[1] % edges_of_a_whole_write
    assert [devices[line]["level"] for line in (rig.ADC_SELECT, rig.SCK)] == [1, 0]
    assert [devices[line]["output"] for line in (rig.ADC_SELECT, rig.SCK)] == [1, 1]
    assert [devices[line]["output"] for line in (rig.SCL, rig.SDA)] == [0, 0]

    # The next task finds the IMU wherever in a byte it was left.
    vm("offletctl reset box")
    rows = vm.run(task("100Hz", IMU), "--for 100ms --format csv").rows
    assert [words(row) for row in rows] == [imu_sample(n) for n in range(len(rows))] != []


@both_runtimes
def test_an_imu_is_read_on_two_pins_for_each_wire(vm, runtime):
    rows = vm.run(task("20Hz", IMU | TWO_PINS, runtime), "--for 200ms --format csv").rows
    assert [words(row) for row in rows] == [imu_sample(n) for n in range(len(rows))] != []
    assert_i2c_at_most_400khz(seen(vm)["i2c"])


def test_spi_reads_through_an_inverter_and_with_no_mosi(vm):
    """The ADC takes the pull-up of its MOSI for a start bit at the first clock, and channel 7."""
    offlet = {key: value for key, value in ADC.items() if key not in ("mosi", "send")}
    offlet |= {"miso": {"line": rig.MISO, "active": "low"}, "receive": 3}
    offlet["fields"] = {"raw": {"bit": 7, "width": 12}}
    rows = vm.run(task("100Hz", offlet), "--for 50ms --format csv").rows
    expected = [adc_sample(n, channel=7) ^ 0xFFF for n in range(len(rows))]
    assert [int(row["raw"]) for row in rows] == expected != []
