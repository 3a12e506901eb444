# SPDX-License-Identifier: MIT
"""What four motors' drivers would make of their pins, and what a path asks of them.

Pins are {name: [(ns, level), ...]}. A path is a list of rows, each {"duration_ns": ..., "x": ...}.
"""

import bisect
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise


@dataclass
class Timing:
    pulse_ns: int = 5000
    dir_setup_ns: int = 5000
    dir_hold_ns: int = 5000


@dataclass
class Step:
    ns: Fraction
    way: int
    leeway_ns: int = 0  # how much later a turn may make it


def axes_of(path):
    return [name for name in path[0] if name != "duration_ns"]


def as_csv(path):
    lines = [path[0], *(row.values() for row in path)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def times_of(changes, level):
    """When a line changed to that level. It starts low."""
    return [ns for (_, old), (ns, new) in pairwise([(0, 0), *changes]) if old != new == level]


def steps_made(pins, axis, timing, tick_ns):
    """Asserts that the driver's limits are kept."""
    rises, falls = (times_of(pins[f"{axis}_pulse"], level) for level in (1, 0))
    turns = sorted(times_of(pins[f"{axis}_dir"], 1) + times_of(pins[f"{axis}_dir"], 0))
    assert len(rises) == len(falls)
    for before, after in pairwise(sorted(rises + falls)):
        assert after - before >= timing.pulse_ns - tick_ns, (axis, after)
    for ns in turns:
        done = bisect.bisect_left(rises, ns)
        assert done == 0 or ns - falls[done - 1] >= timing.dir_hold_ns - tick_ns, (axis, ns)
        assert done == len(rises) or rises[done] - ns >= timing.dir_setup_ns - tick_ns, (axis, ns)
    return [Step(ns, 1 if bisect.bisect_right(turns, ns) % 2 else -1) for ns in rises]


def steps_wanted(path, axis, timing):
    """A step is due whenever the straight line is halfway between two counts."""
    steps, start_ns, position = [], 0, 0
    turn_ns = timing.dir_hold_ns + timing.dir_setup_ns
    for row in path:
        way, count = (1 if row[axis] > position else -1), abs(row[axis] - position)
        turns = not steps or steps[-1].way != way
        for i in range(count):
            half_slot_ns = Fraction(row["duration_ns"], 2 * count)
            leeway_ns = turn_ns if turns and half_slot_ns < turn_ns else 0
            steps.append(Step(start_ns + (2 * i + 1) * half_slot_ns, way, leeway_ns))
        start_ns, position = start_ns + row["duration_ns"], row[axis]
    return steps


def errors_ns(pins, path, timing, tick_ns, during_ns=(0, math.inf)):
    """How late each step of that time is, beyond its leeway. Asserts that all were made."""
    errors = []
    for axis in axes_of(path):
        made, wanted = steps_made(pins, axis, timing, tick_ns), steps_wanted(path, axis, timing)
        assert [step.way for step in made] == [step.way for step in wanted], axis
        for step, ideal in zip(made, wanted, strict=True):
            late_ns = step.ns - ideal.ns
            if during_ns[0] <= ideal.ns < during_ns[1]:
                errors.append(float(late_ns - min(max(late_ns, 0), ideal.leeway_ns)))
    return errors


def random_path(rng, start, timing, rows, longest_ns):
    """Rows of every length, with rests, crawls, turns and the top speed, from the row `start`"""
    path, at = [], {axis: start[axis] for axis in axes_of([start])}
    turn_ns = timing.dir_hold_ns + timing.dir_setup_ns
    for _ in range(rows):
        duration_ns = int(longest_ns * rng.random() ** 4) if rng.random() > 0.05 else 0
        room = max(0, duration_ns - turn_ns) // (2 * timing.pulse_ns)
        for axis in at:
            count = rng.choice([0, min(room, 1), rng.randint(0, room), room // 10, room])
            at[axis] += rng.choice([-count, count])
        path.append({"duration_ns": duration_ns, **at})
    return path
