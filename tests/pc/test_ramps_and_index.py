# SPDX-License-Identifier: MIT
"""The stock stepper's acceleration and optional limit, and quadrature's index."""

import math
import random
from itertools import pairwise

import pytest
from hosted import Hosted
from test_simulate import capture, pulses, ready, simulate
from test_stepper import ended, move

DIR, PULSE = 1, 2
STEPPER = "rate: 1kHz\nofflet: {type: poller, outputs: {pulse: P, dir: D}}\n"


def run(stepper, changes):
    """Run until it rests after the last of `changes`, {ms: params}. Returns each step's (ns, way)."""
    steps, now_ns, cycle, idle = [], 0, 1, 0
    last_ms = max(changes, default=0)
    while cycle <= last_ms or idle < 3:
        is_extra = 0 < stepper.next.value < cycle * 10**6
        now_ns = stepper.next.value if is_extra else cycle * 10**6
        if not is_extra:
            stepper.wire(**changes.get(cycle, {}))
            cycle += 1
        outputs = stepper.call(now_ns, is_extra=is_extra)
        if outputs & PULSE:
            steps.append((now_ns, 1 if outputs & DIR else -1))
        idle = 0 if stepper.next.value else idle + 1
        assert cycle < 60000
    return steps


def hosted_stepper(**params):
    return Hosted("stepper", dir=DIR, pulse=PULSE, **params)


def assert_within_limits(steps, speed, acceleration):
    """A step marks the middle between two positions, so one that turns back covers no distance."""
    spans = [
        ((after - before) / 1e9, way if way == last_way else 0)
        for (before, last_way), (after, way) in pairwise(steps)
    ]
    for seconds, way in spans:
        assert abs(way) / seconds <= speed
        assert way or seconds >= 2 / math.sqrt(acceleration) - 1e-9
    for (first_s, first_way), (second_s, second_way) in pairwise(spans):
        gained = abs(second_way / second_s - first_way / first_s)
        rounding = 2e-9 / min(first_s, second_s) ** 2
        assert gained <= acceleration * (first_s + second_s) / 2 + rounding
    # From rest, and to rest, the step nearest to the end is no faster than this.
    for seconds, _ in spans[:1] + spans[-1:]:
        assert seconds >= 2 / (1 + math.sqrt(3)) / math.sqrt(acceleration) - 1e-9


@pytest.mark.parametrize("target", [1, 2, 3, -7, 100, 1001])
def test_a_ramped_move_ends_on_its_count_in_the_time_of_a_trapezoid(target):
    speed, acceleration = 3000, 20000
    params = f"target: {target}, speed: {speed}, acceleration: {acceleration}"
    task = STEPPER + f"hyplet: {{file: stepper, params: {{{params}}}}}"
    rows = simulate(task, options="--for 1s --format csv --pins pins.vcd").rows
    assert [(int(row["position"]), row["late_steps"]) for row in rows] == [(target, "0")]
    starts_s = [start / 1e6 for start, _ in pulses("pulse")]
    assert len(starts_s) == abs(target)

    peak = min(speed, math.sqrt(acceleration * abs(target)))
    half_steps_s = 2 / math.sqrt(acceleration)  # before the first pulse and after the last
    ideal_s = abs(target) / peak + peak / acceleration - half_steps_s
    # The peak of a short move falls between two steps, and is cut off.
    assert -1e-6 <= starts_s[-1] - starts_s[0] - ideal_s <= half_steps_s / 10


@pytest.mark.parametrize("seed", range(40))
def test_a_stepper_keeps_its_acceleration_and_its_count_whatever_changes(seed):
    chance = random.Random(seed)
    acceleration = round(10 ** chance.uniform(3, 6.5))
    speeds = [chance.randint(200, 20000) for _ in range(3)]
    changes = {}
    for ms in sorted(chance.sample(range(1, 500), chance.choice([3, 20, 150]))):
        if chance.random() < 0.6:
            changes[ms] = {"target": chance.randint(-1, 1) * chance.choice([1, 2, 5, 40, 300])}
        else:
            changes[ms] = {"speed": chance.choice([0, 20, *speeds])}
    target = chance.randint(100, 300) * chance.choice([1, -1])
    changes[500] = {"target": target, "speed": speeds[0]}
    stepper = hosted_stepper(target=200, speed=speeds[0], acceleration=acceleration)
    steps = run(stepper, changes)
    assert sum(way for _, way in steps) == stepper["position"] == target
    assert stepper["late_steps"] == 0
    assert_within_limits(steps, max(speeds), acceleration)


def test_a_target_inside_the_braking_distance_is_passed_and_returned_to():
    stepper = hosted_stepper(target=10000, speed=2000, acceleration=20000)
    # By then it has made 300 steps, and needs 100 to stop.
    ways = [way for _, way in run(stepper, {194: {"target": 320}})]
    assert ways.count(1) == pytest.approx(400, abs=2)
    assert ways == [1] * ways.count(1) + [-1] * (ways.count(1) - 320)


def test_an_acceleration_given_in_mid_move_brakes_from_the_speed_it_has():
    steps = run(hosted_stepper(target=500, speed=2000), {50: {"acceleration": 20000}})
    gaps_ns = [after - before for (before, _), (after, _) in pairwise(steps)]
    assert len(steps) == 500 and set(gaps_ns[:395]) == {500_000} and gaps_ns[-1] > 5_000_000


@pytest.mark.parametrize("acceleration", [0, 10**6, 10**12])
@pytest.mark.parametrize("start", [2**32 - 20, -(2**32) - 20, 2**63 - 41])
def test_a_stepper_counts_in_64_bits(start, acceleration):
    stepper = hosted_stepper(position=start, target=start + 40, acceleration=acceleration)
    assert (len(run(stepper, {})), stepper["position"]) == (40, start + 40)


@pytest.mark.parametrize(("start", "target"), [(-5, 2**63 - 1), (5, -(2**63))])
def test_the_farthest_target_is_a_move_without_end(start, target):
    stepper = hosted_stepper(position=start, target=target, speed=1000, acceleration=10000)
    steps = run(stepper, {200: {"speed": 0}})
    assert len(steps) == pytest.approx(210, abs=2)
    assert_within_limits(steps, 1000, 10000)


def test_the_limit_stops_a_ramp_at_once_and_the_way_back_starts_from_rest():
    params = "target: 2000, speed: 2000, acceleration: 20000"
    assert ended(move([150, 250], "200ms:target=100", params=params)) == (100, 0)
    starts = [start for start, _ in pulses("pulse")]
    back = [start for start in starts if start > 150000]
    assert back[0] > 200000 and back[1] - back[0] > 5000


def test_a_misspelt_limit_is_not_taken_for_none():
    task = ready("stepper").replace("limit:", "limt:")
    assert "did you mean 'limit'?" in simulate(task, options="--for 1ms", status=1).err


def turn(params, options="", counts=100):
    """An encoder at 1000 counts a second, whose index is at 10, 50 and 90."""
    changes = [(0, line, 0) for line in range(3)]
    for count in range(1, counts + 1):
        changes.append((count * 1000, 1 - count % 2, int(count % 4 in (1, 2))))
        changes.append((count * 1000, 2, int(count % 40 == 10)))
    task = "rate: 10kHz\nofflet: {type: poller, inputs: {a: A, b: B, z: Z}}\n"
    task += f"hyplet: {{file: quadrature, params: {{{params}}}}}"
    return simulate(task, capture("ABZ", changes, counts * 1000 + 500), f"--format csv {options}")


@pytest.mark.parametrize(
    ("params", "options", "position", "homings"),
    [
        ("", "", 90, 1),
        ("index_mode: 0", "", 100, 0),
        ("index_mode: 2", "", 10, 0),
        ("", "--set 20ms:index_mode=0 --set 30ms:index_mode=1", 50, 2),
    ],
)
def test_an_index_zeroes_the_position_and_leaves_the_speed(params, options, position, homings):
    result = turn(params, options)
    assert list(result.rows[-1]) == ["time_ns", "seq", "position", "illegal", "speed"]
    assert int(result.rows[-1]["position"]) == position
    assert {row["speed"] for row in result.rows} == {"1000"}
    assert result.err.count("found the index") == homings


def test_an_encoder_counts_in_64_bits():
    encoder = Hosted("quadrature", a=1, b=2, position=2**32 - 2)
    for count, (before, inputs) in enumerate(pairwise([0, 1, 3, 2, 0])):
        encoder.call(10**6 * (count + 1), inputs, inputs ^ before)
    assert encoder["position"] == 2**32 + 2
