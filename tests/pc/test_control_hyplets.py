# SPDX-License-Identifier: MIT
"""The stock pid, ramp, lowpass, mix, motor, duty, latch and watchdog."""

import math
import random
from itertools import pairwise
from pathlib import Path

import pytest
from harness import pc
from hosted import Hosted
from test_simulate import pulses, ready, simulate

NOT_FINITE = [math.nan, math.inf, -math.inf]


def alone(name, params, options, rate="1kHz", status=0):
    task = f"rate: {rate}\nofflet: timer\nhyplet: {{file: {name}, params: {{{params}}}}}"
    return simulate(task, options=options, status=status)


def sets(text):
    return "".join(f" --set {one}" for one in text.split())


@pytest.mark.parametrize(
    ("name", "param"),
    [
        ("pid", "limit: -1"),
        ("ramp", "speed: -1"),
        ("ramp", "acceleration: -1"),
        ("lowpass", "hz: -1"),
        ("latch", "start_tripped: 2"),
        ("watchdog", "timeout_ns: 0"),
    ],
)
def test_a_parameter_that_makes_no_sense_is_refused(name, param):
    assert param.split(":")[0] in alone(name, param, "--for 1ms", status=1).err


# The time step


def test_a_period_that_is_no_whole_number_of_nanoseconds_is_exact():
    report = alone("pid", "command: 1, i: 1", "--for 1s --json", "3kHz").json
    assert report["cycles"] == 3000
    assert report["values"]["out"] == pytest.approx(1, abs=1e-12)


def test_only_a_hyplet_that_asks_for_its_period_needs_a_newer_offlet():
    """An offlet refuses a declaration whose ABI, in its first two bytes, is above its own."""
    newest = {}
    for service in ("hyp_gettime", "hyp_period_ns"):
        Path("a.c").write_text(f"#include <offlet/hyplet.h>\nlong step() {{ return {service}(); }}")
        pc("cc -O2 -shared -fPIC a.c $(pkg-config --cflags --libs offlet-hyplet) -o a.so")
        pc("objcopy -O binary -j hyp_declarations a.so records")
        newest[service] = max(Path("records").read_bytes()[::64])
    assert newest == {"hyp_gettime": 1, "hyp_period_ns": 2}


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("pid", {"command": 3, "p": 1, "i": 50, "d": 0.01}),
        ("ramp", {"target": 3, "speed": 40, "acceleration": 900}),
        ("lowpass", {"in": 3}),
    ],
)
def test_late_and_missed_cycles_change_no_output(name, params):
    steady, shaken, chance = Hosted(name, **params), Hosted(name, **params), random.Random(1)
    for _ in range(200):
        shaken.call(shaken.now_ns + chance.choice([1000, 700_000, 1_300_000, 50_000_000]))
        assert shaken["out"] == steady.cycle()
    assert steady["out"] > 2


def test_a_task_with_no_period_goes_by_the_clock():
    pid = Hosted("pid", period_ns=0, command=1, i=1, d=1)
    for at_ms in (1000, 1001, 1250):
        pid.call(at_ms * 10**6)
    assert pid["out"] == pytest.approx(0.25)


# pid; test_pid_reference.py has the ordinary cases


@pytest.mark.parametrize("bad", NOT_FINITE)
@pytest.mark.parametrize("name", ["command", "feedback", "p", "i", "d", "feed_forward", "enable"])
def test_pid_rests_while_a_parameter_is_not_finite_and_then_starts_afresh(name, bad):
    params = {"command": 2, "feedback": 1, "p": 0.1, "i": 10, "d": 0.0001, "feed_forward": 0.1}
    pid = Hosted("pid", limit=1, **params)
    assert [pid.cycle() for _ in range(200)][-1] == 1
    good = pid[name]
    assert [pid.cycle(**{name: bad}) for _ in range(2)] == [0, 0]
    assert pid.cycle(**{name: good}) == pytest.approx(0.31)


@pytest.mark.parametrize("sign", [1, -1])
def test_pid_leaves_its_limit_as_soon_as_the_error_turns(sign):
    pid = Hosted("pid", command=1, i=sign * 100, limit=1)
    assert [pid.cycle() for _ in range(1000)][-1] == sign
    assert abs([pid.cycle(command=-1) for _ in range(3)][-1]) < 0.95


def test_one_wild_reading_does_not_hold_pid_at_its_limit():
    pid = Hosted("pid", i=100, limit=1)
    assert pid.cycle(feedback=-1e300) == 1
    assert [pid.cycle(feedback=1) for _ in range(20)][-1] == pytest.approx(0)


def test_a_new_integral_gain_makes_no_jump():
    pid = Hosted("pid", command=1)
    assert [pid.cycle() for _ in range(1000)][-1] == 0
    assert [pid.cycle(i=i) for i in (10, 10, 100, 0)] == pytest.approx([0.01, 0.02, 0.12, 0])


# ramp


def braking_distance(stride, change):
    """How far it goes on after a stride, if each next one is shorter by `change`."""
    count = math.floor(abs(stride) / change)
    return count * abs(stride) - change * count * (count + 1) / 2


@pytest.mark.parametrize("seed", range(40))
def test_a_ramp_keeps_its_limits_and_passes_no_target_that_it_can_stop_at(seed):
    chance = random.Random(seed)
    step_s = 1 / chance.choice([100, 1000, 3000, 20000])
    scale = 10 ** chance.uniform(-4, 6)
    top = scale / chance.uniform(0.5, 100)  # the longest stride, and the most that it may change
    change = top / 10 ** chance.uniform(-0.5, 2)
    ramp = Hosted("ramp", step_s * 1e9, speed=top / step_s, acceleration=change / step_s**2)
    out, stride, rounding = 0.0, 0.0, scale * 1e-14
    for cycles in [*(chance.choice([1, 3, 30, 150]) for _ in range(20)), 800]:
        target = chance.uniform(-scale, scale)
        side = math.copysign(1, target - out)
        reach = braking_distance(stride, change) * (side * stride > 0)
        may_pass = max(reach - abs(target - out), 0)
        for _ in range(cycles):
            new = ramp.cycle(target=target)
            assert abs(new - out) <= top + rounding
            assert abs(new - out - stride) <= change + rounding
            assert side * (new - target) <= (may_pass + 100 * rounding if may_pass else 0)
            out, stride = new, new - out
    assert (out, stride) == (target, 0)


def test_a_ramp_takes_no_longer_than_its_limits_need():
    last = simulate(ready("ramp"), options="--for 2s --format csv").rows[-1]
    assert float(last["out"]) == 100
    assert int(last["time_ns"]) / 1e9 == pytest.approx(100 / 200 + 200 / 1000, abs=0.003)


def test_a_ramp_with_no_acceleration_goes_at_its_speed():
    ramp = Hosted("ramp", target=-2.5, speed=1000)
    assert [ramp.cycle() for _ in range(4)] == [-1, -2, -2.5, -2.5]


def test_a_ramp_brakes_for_a_pause():
    ramp = Hosted("ramp", target=1e300, speed=3000, acceleration=1e6)
    assert [ramp.cycle() for _ in range(4)] == pytest.approx([1, 3, 6, 9])
    assert [ramp.cycle(speed=0) for _ in range(4)] == pytest.approx([11, 12, 12, 12])


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_a_ramp_with_no_sane_target_winds_down(bad):
    ramp = Hosted("ramp", speed=1000)
    assert [ramp.cycle(target=target) for target in (2, 2, bad, bad, bad, 2)] == [1, 2, 1, 0, 0, 1]


# lowpass and mix


@pytest.mark.parametrize("hz", [0.5, 10, 1e9])
def test_lowpass_answers_a_step_as_a_capacitor_does(hz):
    out = alone("lowpass", f"in: 2, hz: {hz}", "--for 20ms --json", "3kHz").json["values"]["out"]
    assert out == pytest.approx(2 * (1 - math.exp(-2 * math.pi * hz * 0.02)), rel=1e-12)


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_lowpass_passes_a_bad_input_on_and_forgets_it(bad):
    lowpass = Hosted("lowpass", hz=1000 * math.log(2) / (2 * math.pi))
    outs = [lowpass.cycle(**{"in": number}) for number in (8, bad, 8)]
    assert outs == pytest.approx([4, math.nan, 6], nan_ok=True)
    assert lowpass.cycle(hz=0) == outs[-1]


def test_mix_has_a_row_for_each_change_and_gives_no_infinity():
    options = "--for 9ms --format csv" + sets("2ms:b=4 4ms:a=1e308 7ms:a=0")
    rows = alone("mix", "a: 1, gain_a: 3, gain_b: -0.5, offset: 10", options).rows
    assert [int(row["time_ns"]) // 10**6 for row in rows] == [0, 2, 4, 7]
    outs = [float(row["out"] or "nan") for row in rows]
    assert outs == pytest.approx([13, 11, math.nan, 8], nan_ok=True)


# motor


def drive(changes, for_us, rate="20kHz"):
    task = ready("motor").replace("20kHz", rate)
    return simulate(task, options=f"--for {for_us}us --json --pins pins.vcd" + sets(changes))


def test_motor_makes_one_pulse_a_period_from_off_to_fully_on():
    report = drive("50us:duty=0.3 150us:duty=1 300us:duty=0 400us:duty=0.98", 450).json
    assert pulses("out") == [(50, 15), (100, 15), (150, 150), (400, 49)]
    assert (pulses("dir"), report["missed"]) == ([], 0)


def test_motor_takes_its_width_from_the_exact_period():
    drive("0us:duty=0.75", 300, "3kHz")
    assert pulses("out") == [(0, 250)]


def test_motor_saves_up_gaps_that_are_too_short_to_make():
    drive("0us:duty=0.995", 400)
    assert pulses("out") == [(0, 199), (200, 199)]


def test_motor_refuses_more_than_full_duty():
    task = ready("motor").replace("duty: 0", "duty: 1.01")
    assert "duty" in simulate(task, options="--for 1ms", status=1).err


def test_motor_never_turns_during_a_pulse_or_at_its_edge():
    chance = random.Random(1)
    duties = [-1, -0.999, -0.4, 0, 0.4, 0.999, 1]
    times_us = sorted(chance.sample(range(49000), 400))
    drive(" ".join(f"{us}us:duty={chance.choice(duties)}" for us in times_us), 50000)
    turns = [at for start, width in pulses("dir") for at in (start, start + (width or 1e9))]
    assert len(turns) > 80
    for start, width in pulses("out"):
        assert [at for at in turns if start - 49 < at < start + width + 0.9] == []


def test_motor_runs_backwards_for_a_negative_duty_and_keeps_its_direction_at_0():
    drive("0us:duty=-0.5 100us:duty=0 200us:duty=-0.2 250us:duty=0.2", 350)
    assert (pulses("dir"), pulses("out")) == ([(0, 250)], [(50, 25), (200, 10), (300, 10)])


@pytest.mark.parametrize(("period_ns", "duty"), [(50000, math.nan), (0, 1)])
def test_motor_is_off_with_no_duty_or_no_period(period_ns, duty):
    assert Hosted("motor", period_ns, dir=1, out=2, duty=duty).call(1) == 0


# duty


def test_duty_follows_a_wire_and_is_off_while_that_is_negative():
    task = """tasks:
      loop: {rate: 20kHz, hyplet: mix}
      heat:
        rate: 20kHz
        offlet: {type: poller, outputs: {out: HEAT}}
        hyplet: {file: duty, params: {duty: loop.out}}
    """
    changes = "50us:loop.a=0.3 150us:loop.a=7 300us:loop.a=-1 400us:loop.a=0.98"
    simulate(task, options="--for 450us --pins pins.vcd" + sets(changes))
    assert pulses("heat.out") == [(50, 15), (100, 15), (150, 150), (400, 49)]


@pytest.mark.parametrize(("period_ns", "duty"), [(50000, math.nan), (0, 1)])
def test_duty_is_off_with_no_duty_or_no_period(period_ns, duty):
    assert Hosted("duty", period_ns, out=1, duty=duty).call(1) == 0


# latch and watchdog


def changes_ms(result, name):
    rows = [(int(row["time_ns"]) // 10**6, int(row[name])) for row in result.rows]
    assert all(before[1] != after[1] for before, after in pairwise(rows))
    return rows


@pytest.mark.parametrize(
    ("params", "changes", "expected"),
    [
        ("reset: 0", "2ms:reset=1 4ms:trip=1 5ms:trip=0", [(0, 1), (2, 0), (4, 1)]),
        ("reset: 1", "0ms:trip=0 3ms:trip=0 5ms:reset=0 6ms:reset=1", [(0, 1), (6, 0)]),
        ("trip: 1, reset: 0", "2ms:reset=1 4ms:trip=0", [(0, 1)]),
        ("trip: 1", "2ms:reset=1 3ms:trip=0", [(0, 1)]),
        ("", "2ms:reset=1 5ms:trip=0.1 6ms:trip=0", [(0, 1), (3, 0), (5, 1)]),
        ("start_tripped: 0", "2ms:trip=-1 3ms:trip=0", [(0, 0), (2, 1)]),
    ],
)
def test_only_a_rise_of_reset_with_trip_gone_clears_a_latch(params, changes, expected):
    result = alone("latch", params, "--for 9ms --format csv" + sets(changes))
    assert changes_ms(result, "tripped") == expected


@pytest.mark.parametrize("set_at", [None, 0, 1, 2, 3, 4])
def test_a_stuck_reset_button_whose_wire_begins_late_clears_nothing(set_at):
    latch = Hosted("latch")
    for cycle in range(8):
        if cycle == set_at:
            latch.set()
        assert latch.cycle("tripped", **({"reset": 1} if cycle >= 3 else {})) == 1
    assert [latch.cycle("tripped", reset=level) for level in (0, 1)] == [1, 0]


def test_a_nan_trips_a_latch_and_does_not_reset_it():
    latch = Hosted("latch", start_tripped=0, reset=0)
    assert [latch.cycle("tripped", trip=trip) for trip in (0, math.nan, 0)] == [0, 1, 1]
    assert [latch.cycle("tripped", reset=level) for level in (math.nan, 1)] == [1, 1]


def test_a_watchdog_starts_expired_and_lives_while_it_is_set():
    feeding = " ".join(f"{ms}ms:timeout_ns=5000000" for ms in (3, 7, 12, 30))
    result = alone("watchdog", "timeout_ns: 5000000", "--for 40ms --format csv" + sets(feeding))
    assert changes_ms(result, "expired") == [(0, 1), (3, 0), (18, 1), (30, 0), (36, 1)]
