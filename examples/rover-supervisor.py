#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Drives the circuit of rover.yaml to a goal, and prints its pose as CSV, 100 times a second.

    rover-supervisor.py 1000 250        # to 1000 mm ahead and 250 mm to the left

The circuit keeps the wheels' speeds and stops for danger. This only steers, so it may be late, or
die: half a second after its last set, the dead man's switch stops the motors.

It never resets the e-stop, which every run of the circuit starts with tripped. That is for a person
who can see the rover, since it then moves: `offletctl set rover estop.reset=1`, and back to 0.
"""

import argparse
import contextlib
import math
import sys
import time
from dataclasses import dataclass

import offlet

MM_PER_COUNT = 0.5
TRACK_MM = 300  # between the wheels
CRUISE = 600  # counts a second, as all speeds are
NEAR_ENOUGH_MM = 30
SET_EVERY_S = 0.02
AT_REST = {"left.target": 0.0, "right.target": 0.0}


@dataclass
class Pose:
    x_mm: float = 0
    y_mm: float = 0
    heading: float = 0  # in radians, to the left

    def roll(self, left_counts: int, right_counts: int) -> None:
        ahead_mm = (left_counts + right_counts) / 2 * MM_PER_COUNT
        turn = (right_counts - left_counts) * MM_PER_COUNT / TRACK_MM
        self.x_mm += ahead_mm * math.cos(self.heading + turn / 2)
        self.y_mm += ahead_mm * math.sin(self.heading + turn / 2)
        self.heading += turn


def steer(pose: Pose, x_mm: float, y_mm: float) -> dict[str, float]:
    """Turn towards the goal, drive as far as it lies ahead, and slow down near it."""
    dx, dy = x_mm - pose.x_mm, y_mm - pose.y_mm
    bearing = math.remainder(math.atan2(dy, dx) - pose.heading, math.tau)
    ahead = min(CRUISE, 4 * math.hypot(dx, dy)) * max(0, math.cos(bearing))
    turn = CRUISE * max(-0.5, min(0.5, bearing))
    return {"left.target": ahead - turn, "right.target": ahead + turn}


def drive(rover: offlet.Task, pose: Pose, x_mm: float, y_mm: float) -> None:
    """Return at the goal, or raise TaskEndedError."""
    # Each run's encoders count from 0, so only two rows of one run are ever compared.
    counts = None
    while math.hypot(x_mm - pose.x_mm, y_mm - pose.y_mm) > NEAR_ENOUGH_MM:
        time.sleep(SET_EVERY_S - time.monotonic() % SET_EVERY_S)
        latest = None
        for row in rover.rows(timeout=0):
            left, right = row["left_wheel.position"], row["right_wheel.position"]
            if left is None or right is None:
                continue
            if counts:
                pose.roll(left - counts[0], right - counts[1])
            counts, latest = (left, right), row
            print(f"{row['time_ns']},{pose.x_mm:.1f},{pose.y_mm:.1f},{pose.heading:.4f}")

        # With no news, don't steer blind: let the dead man's switch run out.
        if latest is None:
            continue
        # While the e-stop holds, ask for no speed, so that a reset starts the ramps from rest.
        rover.set(steer(pose, x_mm, y_mm) if latest["estop.tripped"] == 0 else AT_REST)


def wait_for_rover() -> offlet.Task:
    print("waiting for the circuit rover, and then for a reset of its e-stop", file=sys.stderr)
    while True:
        with contextlib.suppress(offlet.NoSuchTaskError, offlet.DaemonError):
            return offlet.open("rover")
        time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Drive the rover to a goal.")
    parser.add_argument("x_mm", type=int, help="ahead")
    parser.add_argument("y_mm", type=int, help="to the left")
    goal = parser.parse_args()

    pose = Pose()
    print("time_ns,x_mm,y_mm,heading")
    while True:
        with contextlib.suppress(offlet.TaskEndedError), wait_for_rover() as rover:
            try:
                return drive(rover, pose, goal.x_mm, goal.y_mm)
            finally:
                # Also at Ctrl-C, when the end of the run must not take the interrupt's place.
                with contextlib.suppress(offlet.TaskEndedError):
                    rover.set(AT_REST)


if __name__ == "__main__":
    try:
        main()
    except offlet.Error as error:
        sys.exit(f"rover-supervisor: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
