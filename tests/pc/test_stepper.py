# SPDX-License-Identifier: MIT
"""The stock stepper and pwm obey their limits and parameters, or say why not."""

import pytest
from test_simulate import capture, pulses, ready, simulate


def move(limit_ms, sets, end_ms=450, params="target: 200, speed: 1000"):
    """limit_ms: when the switch closes, opens, closes and so on. sets: as --set takes them."""
    changes = [(0, 0, 0)] + [(ms * 1000, 0, 1 - i % 2) for i, ms in enumerate(limit_ms)]
    task = ready("stepper").replace("target: 200, speed: 2000", params)
    options = "--json --pins pins.vcd" + "".join(f" --set {one}" for one in sets.split())
    return simulate(task, capture(["GPIO19"], changes, end_ms * 1000), options)


def ended(result):
    return result.json["values"]["position"], result.json["values"]["blocked"]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "chatter_ms",
    [[101.9, 102.003], [101.9, 103.1], [101.9, 113.1], [101.1, 102.1, 103.1, 105.1, 105.9, 108.1]],
)
def test_chatter_on_the_way_out_neither_bars_it_nor_opens_the_way_in(chatter_ms, sign):
    sets = f"100ms:target=0 200ms:target={200 * sign}"
    result = move([50.5, *chatter_ms], sets, params=f"target: {200 * sign}, speed: 1000")
    assert ended(result) == (0, 1)
    assert len(pulses("pulse")) == 2 * 51


def test_chatter_may_span_many_fast_steps():
    result = move([50.5, 101, 106], "100ms:target=-500 100ms:speed=20000 200ms:target=200")
    assert ended(result) == (-500, 1)


def test_chatter_long_after_backing_off_one_step_is_the_same_switch():
    sets = "100ms:target=50 300ms:target=40 350ms:target=200"
    assert ended(move([50.5, 150, 250], sets)) == (40, 1)


@pytest.mark.parametrize(("clearance", "expected"), [(16, (20, 1)), (100, (-50, 0))])
def test_one_input_serves_a_switch_at_each_end(clearance, expected):
    params = f"target: 200, speed: 1000, clearance: {clearance}"
    assert ended(move([50.5, 102.5, 130.5], "100ms:target=-50", params=params)) == expected


def test_the_second_switch_can_be_left_too():
    sets = "100ms:target=-200 200ms:target=30"
    assert ended(move([50.5, 102.5, 180.5, 201.5, 202.5, 204], sets)) == (30, 0)


def test_noise_that_the_motor_ran_through_is_not_remembered_as_an_end():
    assert ended(move([5.5, 6.5, 197.5], "100ms:target=-200")) == (1, 1)


def test_a_turn_that_has_made_no_step_is_not_blamed():
    params = "target: 200, speed: 10"
    assert ended(move([150], "120ms:target=-1", params=params)) == (-1, 0)


def test_a_switch_closed_at_the_start_bars_both_ways_until_its_end_is_given():
    stuck = move([0, 20.5, 21.5], "100ms:target=-30")
    assert ended(stuck) == (1, 1) and "set limit_end" in stuck.err
    assert ended(move([0], "50ms:limit_end=1 100ms:target=-30 200ms:target=5")) == (-30, 1)


def test_a_new_speed_applies_at_once():
    move([], "100ms:speed=1000", 200, "target: 3, speed: 1")
    assert [start for start, _ in pulses("pulse")] == [5, 100000, 101000]
    move([], "2ms:speed=10", 300, "target: 4, speed: 1000")
    assert [start for start, _ in pulses("pulse")] == [5, 1005, 101005, 201005]


def test_a_step_counts_when_its_pulse_ends():
    task = ready("stepper").replace("speed: 2000", "speed: 10, pulse_ns: 40000000")
    vcd = capture(["GPIO19"], [(0, 0, 0)], 400000)
    # A change of `clipped` gives a row, which shows the position in the middle of the first pulse.
    rows = simulate(task, vcd, "--format csv --set 60ms:speed=1000").rows
    assert (rows[0]["clipped"], rows[0]["position"]) == ("1", "0")


def test_a_speed_that_the_pulse_does_not_allow_is_shown():
    result = move([], "", 10, "target: 3, speed: 150000")
    assert result.json["values"]["clipped"] == 1
    assert result.err.count("speed 150000 is clipped to 100000") == 1
    assert pulses("pulse") == [(5, 5), (15, 5), (25, 5)]
    mended = move([], "5ms:speed=100000", 10, "target: 3, speed: 150000")
    assert mended.json["values"]["clipped"] == 0


@pytest.mark.parametrize(
    "param", ["speed: -5", "pulse_ns: -1", f"pulse_ns: {2**62}", "limit_end: 2", "clearance: -1"]
)
def test_nonsense_pauses_the_stepper(param):
    result = move([], "", 10, f"target: 3, {param}")
    assert (result.json["values"]["clipped"], pulses("pulse")) == (1, [])
    assert result.err.count(f"paused: {param.split(':')[0]}") == 1


@pytest.mark.parametrize(
    ("params", "count", "message"),
    [
        ("-1", 0, "off: width_ns is negative"),
        ("1500000, timeout_ns: -1", 0, "off: timeout_ns is negative"),
        ("21000000", 50, "fully on: width_ns 21000000 is clipped"),
    ],
)
def test_pwm_says_what_it_cannot_obey(params, count, message):
    result = simulate(ready("pwm").replace("1500000", params), options="--for 1s --json")
    assert (result.json["values"]["pulses"], result.err.count(message)) == (count, 1)


def test_pwm_takes_a_whole_period_without_complaint():
    assert (
        simulate(ready("pwm").replace("1500000", "20000000"), options="--for 1s --json").err == ""
    )


@pytest.mark.parametrize("target", [200, -200])
@pytest.mark.parametrize("for_us", [3, 1002, 1007, 1012, 1300])
def test_the_position_is_the_pulses_made_wherever_a_run_ends(target, for_us):
    task = ready("stepper").replace("200,", f"{target},")
    vcd = capture(["GPIO19"], [(0, 0, 0)], 50000)
    report = simulate(task, vcd, f"--json --pins pins.vcd --for {for_us}us").json
    whole = [(start, 5) for start in range(5, for_us, 500)]
    assert (abs(report["values"]["position"]), pulses("pulse")) == (len(whole), whole)


AXIS = """tasks:
  estop: {rate: 1kHz, hyplet: {file: latch, params: {start_tripped: 0, reset: 0}}}
  x:
    rate: 10kHz
    offlet: {type: poller, outputs: {pulse: STEP, dir: {line: DIR, safe: hold}}}
    hyplet: {file: stepper, params: {acceleration: 5000, halt: estop.tripped}}
    safe_if: estop.tripped
"""


def test_a_halted_stepper_keeps_its_count_and_goes_on_from_rest():
    sets = "--set 250ms:estop.trip=1 --set 300ms:estop.trip=0 --set 350ms:estop.reset=1"
    result = simulate(
        AXIS, options=f"--for 1s --json --pins pins.vcd --set 5ms:x.target=400 {sets}"
    )
    starts = [start for start, _ in pulses("x.pulse")]
    assert len(starts) == result.json["tasks"][1]["values"]["position"] == 400
    before = [start for start in starts if start < 251_000]
    after = starts[len(before) :]
    assert before[-1] - before[-2] == pytest.approx(1000)
    assert after[0] > 350_000 and after[1] - after[0] > 5000
