# SPDX-License-Identifier: MIT
"""simulate --plant: a second task file as the world at the other end of the lines."""

from pathlib import Path

import pytest
from harness import pc
from test_simulate import capture, poller, pulses

WORLD = """#include <offlet/hyplet.h>
HYP_PARAM(long, level, 0);
HYP_PARAM(long, echo_ns, 1000000);
HYP_PARAM(long, fault_at_ns, -1);
HYP_VALUE(long, set_ns);
static long echo_at_ns = -1;

/* Its outputs follow its inputs, and `level` inverts them. */
long follow(long now_ns, long inputs, long changed, long extra)
{
    if (now_ns == fault_at_ns)
        *(volatile long *)8 = 0;
    if (changed)
        hyp_print("inputs %ld at %ld", inputs, now_ns);
    set_ns = hyp_last_set_ns();
    hyp_emit();
    return inputs ^ level;
}

/* An echo begins 200 us after it sees a trigger end. */
long sonar(long now_ns, long trigger, long changed, long extra)
{
    if (changed && !trigger)
        echo_at_ns = now_ns + 200000;
    if (echo_at_ns < 0 || now_ns < echo_at_ns || now_ns >= echo_at_ns + echo_ns)
        return 0;
    hyp_next(echo_at_ns + echo_ns);
    return 1;
}
"""

SONAR = "period: 60ms\nofflet: {type: ultrasonic, trigger: TRIGGER, echo: ECHO}\n"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "world.so"
    pc(f"hyplet-cc -o {path} -x c - -x none", input=WORLD.encode())
    return path


@pytest.fixture(autouse=True)
def world_is_here(own_directory, world):
    Path("world.so").write_bytes(world.read_bytes())


def follower(inputs="", outputs="", rate="100kHz", function="follow", params=""):
    return (
        f"rate: {rate}\n"
        f"offlet: {{type: poller, inputs: {{{inputs}}}, outputs: {{{outputs}}}}}\n"
        f"hyplet: {{file: ./world.so, function: {function}, params: {{{params}}}}}\n"
    )


def against(plant, task, options, status=0):
    Path("world.yaml").write_text(plant)
    Path("task.yaml").write_text(task)
    return pc(f"offletctl simulate task.yaml --plant world.yaml {options}", status)


def levels(result, column):
    """(microseconds, level) for each of a poller's rows"""
    return [(int(row["time_ns"]) / 1000, int(row[column])) for row in result.rows]


def test_a_sonar_measures_the_plants_echo_to_the_nanosecond_also_past_the_runs_end():
    plant = follower("in: TRIGGER", "out: ECHO", "200kHz", "sonar")
    options = "--for 120001us --set 30ms:plant:echo_ns=5832123 --format csv"
    rows = against(plant, SONAR, options).rows
    assert [(row["status"], int(row["echo_ns"])) for row in rows] == [
        ("ok", 1_000_000),
        ("ok", 5_832_123),
        ("ok", 5_832_123),
    ]


@pytest.mark.parametrize("plant_active", ["high", "low"])
@pytest.mark.parametrize("task_active", ["high", "low"])
def test_lines_are_joined_by_electrical_level(plant_active, task_active):
    plant = follower(outputs=f"out: {{line: KEY, active: {plant_active}}}")
    task = poller(f"key: {{line: KEY, active: {task_active}}}", "10kHz")
    result = against(plant, task, "--for 3ms --set 1ms:plant:level=1 --format csv")
    inverted = plant_active != task_active
    assert levels(result, "key") == [(0, inverted), (1000, not inverted)]


def test_debounce_hides_a_plants_short_pulse():
    sets = "--set 1ms:plant:level=1 --set 1.4ms:plant:level=0 --set 2ms:plant:level=1"
    task = poller("key: {line: KEY, debounce: 500us}", "10kHz")
    result = against(follower(outputs="out: KEY"), task, f"--for 3ms {sets} --format csv")
    assert levels(result, "key") == [(0, 0), (2500, 1)]


def test_the_plant_reads_outputs_and_only_its_prints_are_shown():
    task = "rate: 1kHz\nofflet: {type: timer, toggle: {line: LED, active: low}}\n"
    result = against(follower("in: LED"), task, "--for 2ms --format csv")
    assert result.out == "time_ns,seq\n"
    prints = [line for line in result.err.splitlines() if "inputs" in line]
    assert prints == [
        "plant: inputs 0 at 10000",
        "plant: inputs 1 at 1010000",
    ]


def test_a_change_to_the_plant_is_no_set_of_the_task():
    task = follower("in: KEY", rate="1kHz")
    report = against(follower(outputs="out: KEY"), task, "--for 3ms --set 1ms:plant:level=1 --json")
    assert report.json["values"]["set_ns"] == 0 and "inputs 1 at 1000000" in report.err


def test_a_plant_and_a_capture_drive_different_lines_and_the_plant_reads_the_capture():
    Path("in.vcd").write_text(
        capture(["A", "B"], [(0, 0, 0), (0, 1, 0), (1000, 0, 1), (2005, 1, 1)], 3000)
    )
    plant = follower("in: B", "out: C")
    result = against(plant, poller("a: A, c: C", "100kHz"), "--input in.vcd --format csv")
    assert [(row["time_ns"], row["a"], row["c"]) for row in result.rows] == [
        ("0", "0", "0"),
        ("1000000", "1", "0"),
        ("2010000", "1", "1"),
    ]


@pytest.mark.parametrize(("bias", "level"), [("pull-up", 1), ("pull-down", 0)])
def test_an_undriven_input_rests_at_its_bias_and_the_plants_spare_lines_are_harmless(bias, level):
    task = poller(f"key: {{line: KEY, bias: {bias}}}", "1kHz")
    result = against(follower("in: SPARE", "out: OTHER"), task, "--for 2ms --format csv")
    assert levels(result, "key") == [(0, level)]
    assert "task.yaml:2:" in result.err and "warning: nothing drives line KEY" in result.err
    assert "SPARE" not in result.err and "OTHER" not in result.err


def test_a_plants_failure_ends_the_run_at_once_and_is_named():
    plant = follower(outputs="out: KEY", params="fault_at_ns: 2500000")
    task = follower("in: KEY", "out: LED", "1kHz", params="level: 1")
    result = against(plant, task, "--for 1s --json --pins pins.vcd", 1)
    assert "the plant world failed at 2.5ms: " in result.err and "follow()" in result.err
    assert (result.json["state"], result.json["cycles"]) == ("stopped", 3)
    assert pulses("out") == [(0, 2500)]


def test_the_tasks_failure_is_not_blamed_on_the_plant():
    task = follower("in: KEY", rate="1kHz", params="fault_at_ns: 2000000")
    result = against(follower(outputs="out: KEY"), task, "--for 1h --json", 1)
    assert "task task failed" in result.err and "plant" not in result.err


@pytest.mark.parametrize(
    ("plant", "options", "message"),
    [
        (follower(outputs="out: EKO"), "", "task.yaml:2:52: error: nothing drives line ECHO"),
        (
            follower(outputs="a: ECHO, b: TRIGGER"),
            "",
            "world.yaml:2:58: error: line TRIGGER is also the output 'trigger' of task",
        ),
        (
            follower(outputs="out: ECHO"),
            "--input in.vcd",
            "world.yaml:2:51: error: line ECHO is driven by both the plant and in.vcd",
        ),
        ("rate: 1kHz\nofflet: timer\ncolour: red\n", "", "world.yaml:3:1: error: unknown key"),
        (
            follower(outputs="out: ECHO"),
            "--set 1ms:plant:levle=1",
            "--set 1ms:plant:levle=1: unknown parameter 'levle'",
        ),
        (follower(outputs="out: ECHO"), "--pins world.yaml", "world.yaml"),
        (follower(outputs="out: ECHO"), "--pins world.so", "world.so"),
    ],
)
def test_a_bad_plant_is_refused_before_the_run(plant, options, message):
    Path("in.vcd").write_text(capture(["ECHO"], [(0, 0, 0)], 1000))
    result = against(plant, SONAR, f"--for 1s --output rows.csv {options}", 1)
    assert message in result.err
    assert not result.out and not Path("rows.csv").exists()
    assert Path("world.yaml").read_text() == plant


def test_a_change_to_a_plant_needs_a_plant():
    Path("task.yaml").write_text("rate: 1kHz\nofflet: timer\n")
    result = pc("offletctl simulate task.yaml --for 1s --set 1ms:plant:level=1", 1)
    assert "there is no plant; give one with --plant" in result.err
