# SPDX-License-Identifier: MIT
"""The rover of examples/, in simulation against its plant."""

import itertools

import pytest
from harness import pc

EXAMPLES = "/usr/local/share/offlet/examples"
PATIENT = "0s:deadman.timeout_ns=60000000000"
RESET = "10ms:estop.reset=1"
SPEEDS = ("left_wheel.speed", "right_wheel.speed")
MOST_TORQUE = 0.2
# At that torque a wheel gains 4000 counts a second in each second.
MOST_GAIN_IN_50_MS = 200


def drive(at, left, right=None):
    return f"{at}:left.target={left} {at}:right.target={left if right is None else right}"


class Trip:
    """One run, whose changes are given as for --set."""

    def __init__(self, seconds, *changes):
        sets = " ".join(f"--set {change}" for change in " ".join(changes).split())
        self.rows = pc(
            f"offletctl simulate {EXAMPLES}/rover.yaml --plant {EXAMPLES}/rover-plant.yaml"
            f" --for {seconds}s {sets} --format csv"
        ).rows

    def between(self, start_s, end_s, *columns):
        rows = [row for row in self.rows if start_s <= int(row["time_ns"]) / 1e9 < end_s]
        assert rows
        return [float(row[column]) for column in columns for row in rows]

    def is_at_rest(self, start_s, end_s):
        return set(self.between(start_s, end_s, *SPEEDS)) == {0}

    def keeps(self, speed, start_s, end_s, columns=SPEEDS):
        speeds = self.between(start_s, end_s, *columns)
        assert (min(speeds), max(speeds)) == pytest.approx((speed, speed), rel=0.02)

    def picks_up_gently(self, speed, start_s, end_s):
        speeds = self.between(start_s, end_s, "left_wheel.speed")
        gains = [later - earlier for earlier, later in zip(speeds, speeds[5:], strict=False)]
        # An encoder that has been at rest gives its first speed late.
        assert max(gains) < 1.3 * MOST_GAIN_IN_50_MS
        assert speed * 0.98 < max(speeds) < speed * 1.1


def test_the_rover_settles_within_2_percent_and_reverses():
    trip = Trip(4, PATIENT, RESET, drive("100ms", 1000), drive("1500ms", -1000))
    trip.keeps(1000, 1.2, 1.5)
    trip.keeps(-1000, 3.2, 4)


def test_the_rovers_wheels_have_a_speed_each():
    trip = Trip(2, PATIENT, RESET, drive("100ms", 600, -1500))
    trip.keeps(600, 1.6, 2, ["left_wheel.speed"])
    trip.keeps(-1500, 1.6, 2, ["right_wheel.speed"])


@pytest.mark.parametrize(
    "changes", ["", f"{PATIENT} {RESET}", f"{PATIENT} {drive('0s', 1000)}"], ids=str
)
def test_the_rover_needs_both_a_reset_and_a_speed_to_move(changes):
    assert Trip(0.5, changes).is_at_rest(0, 0.5)


def test_the_rover_stops_for_a_wall_and_backs_away():
    wall = "0s:plant:wall_mm=800"
    trip = Trip(4.5, PATIENT, RESET, wall, drive("100ms", 1000), drive("2500ms", -1000))
    assert trip.is_at_rest(2.2, 2.5)
    assert min(trip.between(0.1, 4.5, "front.distance_mm")) > 250
    assert max(trip.between(2.2, 2.5, "left_duty.out")) == MOST_TORQUE
    trip.keeps(-1000, 4.2, 4.5)


def test_the_rover_does_not_lurch_when_the_wall_goes_out_of_range():
    walls = "0s:plant:wall_mm=300 2s:plant:wall_mm=9000"
    trip = Trip(3.5, PATIENT, RESET, walls, drive("100ms", 1000))
    assert trip.is_at_rest(1.8, 2)
    trip.picks_up_gently(1000, 1.9, 3.5)
    trip.keeps(1000, 3.2, 3.5)


def test_the_rovers_estop_latches_until_a_reset_after_its_release():
    presses = "1s:plant:pressed=1 1300ms:plant:pressed=0"
    early_reset = "1100ms:estop.reset=0 1200ms:estop.reset=1"
    late_reset = "2100ms:estop.reset=0 2200ms:estop.reset=1"
    trip = Trip(3.2, PATIENT, RESET, drive("100ms", 1000), presses, early_reset, late_reset)
    assert set(trip.between(0.02, 1, "estop.tripped")) == {0}
    assert set(trip.between(1.01, 2.2, "estop.tripped")) == {1}
    assert trip.is_at_rest(1.9, 2.2)
    trip.picks_up_gently(1000, 2.1, 3.2)


def test_the_rover_stops_half_a_second_after_the_last_set():
    sets = (drive(f"{ms}ms", 1000) for ms in range(100, 1400, 400))
    trip = Trip(3, RESET, *sets)
    trip.keeps(1000, 1.3, 1.8)
    expired = trip.between(0.02, 3, "deadman.expired")
    assert [(value, len(list(run))) for value, run in itertools.groupby(expired)] == [
        (0, 179),
        (1, 119),
    ]
    assert trip.is_at_rest(2.7, 3)
