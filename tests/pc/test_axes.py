# SPDX-License-Identifier: MIT
"""The stock axes, judged by its recorded pins."""

import json
import random
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

import pytest
from axes_model import Timing, as_csv, axes_of, errors_ns, random_path, steps_made
from harness import LONG, pc
from simulated_buses import recorded
from test_simulate import ready, simulate

TICK_NS = 100
MS = 1_000_000
USUAL = Timing()


def outputs(axes):
    return ", ".join(
        f"{axis}_pulse: P{axis}, {axis}_dir: {{line: D{axis}, safe: hold}}" for axis in axes
    )


def task_for(axes, timing=USUAL, rate="1kHz"):
    return (
        f"rate: {rate}\nofflet: {{type: poller, outputs: {{{outputs(axes)}}}}}\n"
        f"hyplet: {{file: axes, params: {asdict(timing)}}}\n"
    )


def along_x(*rows):
    return [{"duration_ns": duration_ns, "x": x} for duration_ns, x in rows]


def follow(path, task=None, options="", status=0):
    Path("path.csv").write_text(as_csv(path))
    task = task or task_for(axes_of(path))
    return simulate(task, None, f"--feed path.csv --json --pins pins.vcd {options}", status)


def positions(report, axes):
    return [report["values"][f"{axis}_position"] for axis in axes]


def check_followed(report, path, timing=USUAL):
    errors = errors_ns(recorded(), path, timing, TICK_NS)
    assert errors and max(map(abs, errors)) <= TICK_NS + 1
    assert positions(report, axes_of(path)) == [path[-1][axis] for axis in axes_of(path)]
    assert (report["values"]["late_ns"], report["values"]["moving"]) == (0, 0)


def step_times(axis="x", timing=USUAL):
    return [step.ns for step in steps_made(recorded(), axis, timing, TICK_NS)]


def test_the_stock_task_draws_a_line_and_comes_back():
    path = [{"duration_ns": 4 * MS, "x": 4, "y": -2}, {"duration_ns": 2 * MS, "x": 3, "y": -2}]
    report = follow(path, ready("axes")).json
    assert step_times("x") == [500_000, 1_500_000, 2_500_000, 3_500_000, 5_000_000]
    assert step_times("y") == [1_000_000, 3_000_000]
    assert (report["state"], report["underruns"]) == ("stopped", 0)
    check_followed(report, path)


@pytest.mark.parametrize("seed", range(300 if LONG else 12))
def test_random_paths_are_followed_step_for_step(seed):
    rng = random.Random(seed)
    axes = sorted(rng.sample("xyza", 1 + seed % 4))
    timing = Timing(rng.randint(2000, 20000), rng.randint(300, 40000), rng.randint(300, 40000))
    path = random_path(rng, dict.fromkeys(axes, 0), timing, rows=60, longest_ns=10 * MS)
    rate = rng.choice(["7Hz", "1kHz", "3kHz", "50kHz"])
    check_followed(follow(path, task_for(axes, timing, rate)).json, path, timing)


def test_four_axes_keep_the_top_speed():
    path = [{"duration_ns": 20 * MS, "x": 2000, "y": -1999, "z": 1997, "a": -1993}]
    check_followed(follow(path).json, path)


def test_many_short_rows_make_one_even_move_with_no_drift():
    path = along_x(*((33_333, 2 * row) for row in range(1, 6001)))
    check_followed(follow(path).json, path)
    times = step_times()
    assert {after - before for before, after in pairwise(times)} == {16_600, 16_700}
    assert times[-1] == pytest.approx(6000 * 33_333 - 33_333 / 4, abs=TICK_NS)


def test_a_row_may_last_for_hours():
    path = along_x((5 * 3600 * 1000 * MS + 1, 7))
    check_followed(follow(path, task_for("x", rate="1Hz")).json, path)


def test_a_tight_turn_delays_the_steps_of_its_row_and_no_others():
    timing = Timing(dir_setup_ns=45_000, dir_hold_ns=15_000)
    follow(along_x((MS, 1), (40_000, 5), (135_000, 1), (40_000, 0)), task_for("x", timing))
    turned = [1_105_000, 1_125_000, 1_145_000, 1_165_000]
    assert step_times("x", timing)[5:] == [*turned, 1_195_000]


@pytest.mark.parametrize(
    ("row", "cause", "remedy"),
    [
        ((99_999, 20), "is too fast: x has 10 steps to go, and 99999 ns have room for 9;", "raise"),
        (
            (100_000, 0),
            "is too fast: x has 10 steps to go, and 100000 ns have room for 9 after the turn",
            "dir_setup_ns",
        ),
        ((0, 11), "is too fast: x has 1 steps", "lower pulse_ns"),
        ((MS, -(2**63)), f"is too fast: x has {2**63 + 10} steps", "raise its duration_ns"),
        ((-1, 10), "has a negative duration_ns, -1", "give the time since the row before"),
        ((2**63 - 1, 11), f"has a duration_ns of {2**63 - 1}, which overflows", "146 years"),
    ],
)
def test_a_bad_row_fails_the_task_once_those_before_it_are_finished(row, cause, remedy):
    good = along_x((3 * MS, 5), (50_000, 10))
    result = follow(good + along_x(row, (MS, 11)), status=1)
    assert f"row 3 {cause}" in result.err and remedy in result.err
    assert result.json["state"] == "failed"
    check_followed(result.json, good)


def test_no_axis_moves_in_a_row_that_is_too_fast_for_one():
    result = follow([{"duration_ns": MS, "x": 1, "y": 101}], status=1)
    assert "row 1 is too fast: y" in result.err
    assert step_times("x") == step_times("y") == []


@pytest.mark.parametrize("for_us", [3, 1003, 1500, 2517, 2519, 2522, 4444, 5001])
def test_the_positions_are_the_steps_made_wherever_a_run_ends(for_us):
    path = [
        {"duration_ns": 2500_000, "x": 250, "y": -173, "z": 3},
        {"duration_ns": 9 * MS, "x": -600, "y": 0, "z": 800},
    ]
    report = follow(path, options=f"--for {for_us}us").json
    made = [steps_made(recorded(), axis, USUAL, TICK_NS) for axis in "xyz"]
    assert positions(report, "xyz") == [sum(step.way for step in steps) for steps in made]
    assert len(made[0]) == pytest.approx(for_us / 10, rel=0.04, abs=1)


@pytest.mark.parametrize("halt_us", [1000, 1003, 1007, 1012, 2990])
@pytest.mark.parametrize("rate", ["1kHz", "100kHz"])
def test_a_halt_cuts_no_pulse_short_and_the_path_goes_on_with_no_burst(halt_us, rate):
    path = [
        {"duration_ns": 3 * MS, "x": 100, "y": -271},
        {"duration_ns": 3 * MS, "x": 0, "y": -100},
    ]
    sets = f"--set {halt_us}us:halt=1 --set 10ms:halt=0"
    report = follow(path, task_for("xy", rate=rate), sets).json
    errors_ns(recorded(), path, USUAL, TICK_NS)
    times = step_times()
    assert [ns for ns in times if halt_us * 1000 + MS < ns < 10 * MS] == [] and times[-1] > 10 * MS
    assert min(after - before for before, after in pairwise(times)) >= 30_000
    assert positions(report, "xy") == [0, -100]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("x_pulse: A", "'x_pulse' is wired without 'x_dir'"),
        ("x_pulse: A, x_dir: B, a_dir: C", "'a_dir' is wired without 'a_pulse'"),
        ("x_puls: A, x_dir: B", "did you mean 'x_pulse'?"),
    ],
)
def test_half_an_axis_is_refused(lines, message):
    Path("task.yaml").write_text(task_for("x").replace(outputs("x"), lines))
    assert message in pc("offletctl check task.yaml", 1).err


def test_a_task_with_no_axis_fails():
    task = task_for("x").replace(outputs("x"), "motor: A")
    assert "no axis is wired" in simulate(task, None, "--for 1ms", 1).err


def guarded(flag_rate, params):
    return f"""tasks:
  estop: {{rate: {flag_rate}, hyplet: {{file: latch, params: {{start_tripped: 0, reset: 0}}}}}}
  mill:
    rate: 1kHz
    offlet: {{type: poller, outputs: {{{outputs("xy")}}}}}
    hyplet: {{file: axes, params: {{{params}}}}}
    safe_if: estop.tripped
"""


@pytest.mark.parametrize("trip_us", [0, 1000, 2300, 4000])
@pytest.mark.parametrize(
    ("flag_rate", "params"),
    [("1kHz", "halt: estop.tripped"), ("500Hz", "halt: estop.tripped"), ("30kHz", "")],
)
def test_no_step_is_counted_that_a_safe_if_swallowed(trip_us, flag_rate, params):
    path = [
        {"duration_ns": 3 * MS, "x": 100, "y": -271},
        {"duration_ns": 3 * MS, "x": 0, "y": -100},
    ]
    sets = f"--set {trip_us}us:estop.trip=1 --set 8ms:estop.trip=0 --set 10ms:estop.reset=1"
    for options in ["--for 10.5ms", ""]:
        report = follow(path, guarded(flag_rate, params), f"{sets} {options}").json["tasks"][1]
        pins = {name.removeprefix("mill."): changes for name, changes in recorded().items()}
        # The safe_if may cut a pulse short.
        made = [steps_made(pins, axis, Timing(pulse_ns=0), TICK_NS) for axis in "xy"]
        assert positions(report, "xy") == [sum(step.way for step in steps) for steps in made]
    assert [len(steps) for steps in made] == [200, 442]


def test_a_bad_cell_is_an_underrun_once_the_rows_before_it_are_finished():
    good = along_x((3 * MS, 5), (50_000, 10))
    result = follow(good + along_x((MS, "eleven")), status=1)
    assert (result.json["fault"]["reason"], result.json["underruns"]) == ("underrun", 1)
    check_followed(result.json, good)


def test_a_feed_has_the_columns_of_the_axes_that_are_wired():
    err = follow(along_x((MS, 1)), task_for("xa"), status=1).err
    assert "no column 'a'" in err and "needs duration_ns, x, a" in err


@pytest.mark.parametrize("form", ["csv", "json", "loop"])
def test_a_column_for_an_axis_that_is_not_wired_gets_one_warning(form):
    path = [{"duration_ns": MS, "x": x, "Z": 5, "note": 0} for x in (3, 0)]
    Path("rows").write_text("\n".join(map(json.dumps, path)) if form == "json" else as_csv(path))
    feed = {"file": "rows", "repeat": form == "loop"}
    err = simulate(task_for("x") + f"feed: {json.dumps(feed)}", None, "--for 2ms --json").err
    assert err.count("is ignored") == 1 and "the column 'z' of " in err
