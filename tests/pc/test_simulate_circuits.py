# SPDX-License-Identifier: MIT
"""Circuits in the simulator: wires, their order, safe_if, record, sets and one fate."""

import itertools
import re
from pathlib import Path

import pytest
from harness import pc
from labkit.bench_simulation import peaks_kib
from test_simulate import capture, pulses

PARTS = """#include <offlet/hyplet.h>
HYP_PARAM(long, whole, 0);
HYP_PARAM(double, real, 0);
HYP_PARAM(double, divisor, 1);
HYP_PARAM(long, small, 3);
HYP_RANGE(small, -5, 5);
HYP_PARAM(double, unit, 0.25);
HYP_RANGE(unit, -1, 1);
HYP_PARAM(long, fault_at_ns, -1);
HYP_PARAM(long, says, 0);
HYP_VALUE(long, next);
HYP_VALUE(double, ratio);
HYP_VALUE(long, seen_small);
HYP_VALUE(double, seen_unit);
HYP_VALUE(long, calls);
HYP_VALUE(long, set_ns);

/* Every output is active, but for the bits of `whole`. */
long step(long now_ns, long a, long b, long extra)
{
    if (now_ns == fault_at_ns)
        *(volatile long *)8 = 0;
    next = whole + 1, ratio = real / divisor, seen_small = small, seen_unit = unit;
    calls++, set_ns = hyp_last_set_ns();
    if (says)
        hyp_print("at %ld", now_ns / 1000);
    hyp_emit();
    return ~whole;
}
"""


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    path = tmp_path_factory.mktemp("parts") / "part.so"
    pc(f"hyplet-cc -o {path} -x c - -x none", input=PARTS.encode())
    return path


@pytest.fixture(autouse=True)
def parts_are_here(own_directory, parts):
    Path("part.so").write_bytes(parts.read_bytes())


def part(params="", timing="rate: 1kHz", more=""):
    return f"{{{timing}, hyplet: {{file: ./part.so, params: {{{params}}}}}, {more}}}"


def driver(safe_if, outputs="out: OUT", params=""):
    more = f"offlet: {{type: poller, outputs: {{{outputs}}}}}, safe_if: [{safe_if}]"
    return part(params, "rate: 10kHz", more)


def reader(line="KEY", timing="rate: 1kHz"):
    return f"{{{timing}, offlet: {{type: poller, inputs: {{key: {line}}}}}}}"


SONAR = "{period: 60ms, offlet: {type: ultrasonic, trigger: TRIGGER, echo: ECHO}}"


def echoes(*widths_us):
    """A capture with an echo 500 us after each ping, or none for a width of 0"""
    changes = [(0, 0, 0)]
    for ping, width_us in enumerate(widths_us):
        if width_us:
            changes += [(ping * 60000 + 500, 0, 1), (ping * 60000 + 500 + width_us, 0, 0)]
    Path("in.vcd").write_text(capture(["ECHO"], changes, len(widths_us) * 60000 - 1))
    return "--input in.vcd"


def circuit(members, record="", rate="1kHz"):
    text = "tasks:\n" + "".join(f"  {name}: {member}\n" for name, member in members.items())
    return text + (f"record: {{rate: {rate}, values: [{record}]}}\n" if record else "")


def run(text, options, status=0):
    Path("rig.yaml").write_text(text)
    return pc(f"offletctl simulate rig.yaml {options}", status)


def recorded(text, options):
    """Each row's values, as written, with spaces between them and a dash for a null"""
    rows = run(text, f"{options} --format csv").rows
    return [" ".join(cell or "-" for cell in list(row.values())[2:]) for row in rows]


def members_of(report):
    return {task["name"].removeprefix("rig:"): task for task in report["tasks"]}


@pytest.mark.parametrize("keys", itertools.permutations("abc"), ids="".join)
def test_a_value_passes_down_a_chain_in_one_cycle_whatever_the_order_of_the_keys(keys):
    members = {"a": part(), "b": part("whole: a.next"), "c": part("whole: b.next")}
    text = circuit({key: members[key] for key in keys}, "a.next, b.next, c.next")
    assert recorded(text, "--for 3ms --set 1ms:a.whole=10") == ["1 2 3", "11 12 13", "11 12 13"]


def test_a_loop_has_one_cycle_of_delay():
    text = circuit({"a": part("whole: b.next"), "b": part("whole: a.next")}, "a.next, b.next")
    assert recorded(text, "--for 3ms") == ["1 2", "3 4", "5 6"]


def test_a_reader_at_another_rate_gets_the_latest_finished_call():
    members = {
        "slow": part("whole: fast.calls", "period: 2ms"),
        "fast": part("whole: slow.calls"),
    }
    text = circuit(members, "fast.next, slow.next")
    assert recorded(text, "--for 4ms") == ["1 -", "2 2", "2 2", "3 4"]


def test_a_long_feeds_a_double_and_a_wire_is_clamped():
    members = {"a": part(), "b": part("real: a.next, small: a.next, unit: a.ratio")}
    text = circuit(members, "b.ratio, b.seen_small, b.seen_unit")
    sets = (
        "--set 1ms:a.whole=99 --set 1ms:a.real=1.5 --set 2ms:a.whole=-7 --set 2ms:a.real=-1e300"
        " --set 3ms:a.whole=4 --set 3ms:a.real=-0.5"
    )
    rows = [[float(cell) for cell in row.split()] for row in recorded(text, f"--for 4ms {sets}")]
    assert rows == [[1, 1, 0], [100, 5, 1], [-6, -5, -1], [5, 5, -0.5]]


def test_a_nan_gives_a_ranged_parameter_its_initial_value():
    text = circuit({"a": part("real: 1"), "b": part("unit: a.ratio")}, "b.seen_unit")
    rows = recorded(text, "--for 2ms --set 1ms:a.real=0 --set 1ms:a.divisor=0")
    assert [float(row) for row in rows] == [1, 0.25]


def test_a_wire_keeps_its_last_value_while_a_reading_is_missing_and_record_shows_the_gap():
    members = {"front": SONAR, "b": part("whole: front.echo_ns, real: front.distance_mm")}
    text = circuit(members, "front.status, front.distance_mm, b.next, b.ratio", "20Hz")
    rows = recorded(text, echoes(1000, 0, 38000, 2000))
    assert rows == [
        "- - 1 0",
        "ok 171.71 1000001 171.71",
        "no_echo - 1000001 171.71",
        "no_echo - 1000001 171.71",
        "ok 343.42 2000001 343.42",
    ]


def test_an_offlets_column_is_a_value_even_beside_a_hyplet():
    Path("in.vcd").write_text(capture(["KEY"], [(0, 0, 0), (1500, 0, 1)], 3000))
    with_hyplet = part(more="offlet: {type: poller, inputs: {key: KEY}}")
    members = {"b": part("whole: plain.key"), "plain": reader(), "both": with_hyplet}
    text = circuit(members, "plain.key, both.key, b.next")
    assert recorded(text, "--input in.vcd") == ["0 0 1", "0 0 1", "1 1 2", "1 1 2"]


# The source's value is 1 at first, then 0, 2 and 3, each for a millisecond from 250 us on.
@pytest.mark.parametrize(
    ("condition", "free_in"),
    [
        ("", [0]),
        ("< 2", [2, 3]),
        ("<= 2", [3]),
        ("> 1", [1, 0]),
        (">= 1", [0]),
        ("== 2", [1, 0, 3]),
        ("!= 2", [2]),
        ("< 1.5", [2, 3]),
    ],
)
@pytest.mark.parametrize("value", ["a.next", "a.ratio"])
def test_safe_if_holds_from_the_sources_call_until_the_members_next_cycle(
    value, condition, free_in
):
    values = [1, 0, 2, 3]
    sets = "".join(
        f" --set {ms}ms:a.whole={number - 1} --set {ms}ms:a.real={number}"
        for ms, number in enumerate(values)
    )
    members = {
        "a": part(timing="rate: 1kHz, phase: 250us"),
        "drive": driver(f"{value} {condition}"),
    }
    report = run(circuit(members), f"--for 4ms --pins pins.vcd --json {sets}").json

    expected = []
    for is_free, group in itertools.groupby(range(4), lambda ms: values[ms] in free_in):
        span = list(group)
        start_us, end_us = span[0] * 1000 + 300, min(span[-1] * 1000 + 1250, 4000)
        expected += [(start_us, end_us - start_us)] if is_free else []
    assert pulses("drive.out") == expected
    assert members_of(report)["drive"]["values"]["calls"] == 40


def test_a_report_says_which_conditions_hold():
    text = circuit({"a": part(), "drive": driver("a.next > 0, a.next > 5, a.calls")})
    assert members_of(run(text, "--for 2ms --json").json)["drive"]["held_by"] == [1, 3]
    summary = run(text, "--for 2ms")
    assert "of drive are at their safe levels, by safe_if no. 1, 3" in summary.out + summary.err


@pytest.mark.parametrize("real", [0, 1, -1], ids=["nan", "infinity", "minus infinity"])
def test_a_value_that_is_not_finite_holds_any_condition(real):
    members = {"a": part(), "drive": driver("a.ratio == 5")}
    sets = f"--set 1ms:a.divisor=0 --set 1ms:a.real={real} --set 2ms:a.divisor=1"
    run(circuit(members), f"--for 3ms --pins pins.vcd {sets}")
    assert pulses("drive.out") == [(100, 900), (2100, 900)]


def test_a_sonar_holds_until_its_first_reading_when_near_and_when_silent_but_not_when_far():
    members = {"front": SONAR, "drive": driver("front.distance_mm < 300")}
    run(circuit(members), f"{echoes(2000, 1000, 38000, 0, 2000)} --for 300ms --pins pins.vcd")
    # An echo counts 115 us after its end, a far one at once, and none 20 ms after the trigger.
    assert [(start, start + width) for start, width in pulses("drive.out")] == [
        (2700, 61615),
        (158600, 200011),
        (242700, 300000),
    ]
    assert pulses("front.trigger") == [(ping * 60000, 10) for ping in range(5)]


def test_a_missing_reading_holds_any_condition():
    members = {"front": SONAR, "drive": driver("front.distance_mm == 5")}
    run(circuit(members), f"{echoes(2000, 0, 2000)} --for 180ms --pins pins.vcd")
    assert pulses("drive.out") == [(2700, 80011 - 2700), (122700, 180000 - 122700)]


def test_out_of_range_is_farther_than_any_distance():
    members = {"front": SONAR, "drive": driver("front.distance_mm > 19000")}
    run(circuit(members), f"{echoes(2000, 38000)} --for 120ms --pins pins.vcd")
    assert pulses("drive.out") == [(2700, 98500 - 2700)]


def test_any_one_condition_holds_each_output_at_its_own_safe_level():
    outputs = (
        "a: {line: A, active: low}, b: {line: B, safe: active}, c: {line: C, safe: hold}, d: D"
    )
    members = {
        "one": part(),
        "two": part(),
        "drive": driver("one.next > 1, two.next > 1", outputs, "whole: 2"),
    }
    sets = (
        "--set 1ms:one.whole=1 --set 2ms:two.whole=1 --set 3ms:one.whole=0 --set 4ms:two.whole=0"
        " --set 1.5ms:drive.whole=6"
    )
    run(circuit(members), f"--for 5ms --pins pins.vcd {sets}")
    assert pulses("drive.a") == pulses("drive.b") == [(0, 100), (1000, 3100), (5000, None)]
    assert pulses("drive.c") == [(100, 4000)]
    assert pulses("drive.d") == [(100, 900), (4100, 900)]


def test_the_watchdog_is_fed_by_a_set_of_any_member():
    members = {
        "a": part(),
        "dog": "{rate: 1kHz, hyplet: {file: watchdog, params: {timeout_ns: 2500000}}}",
    }
    text = circuit(members, "dog.expired, a.set_ns")
    rows = recorded(text, "--for 8ms --set 1ms:a.whole=0 --set 6ms:dog.timeout_ns=2500000")
    assert rows == ["1 0", *["0 1000000"] * 3, *["1 1000000"] * 2, *["0 6000000"] * 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("b.whole=1", "parameter 'whole' is wired to alpha.next at rig.yaml:3:61"),
        ("b.small=6", "6 is out of range for parameter 'small'; give a number from -5 to 5"),
        ("alpah.whole=1", "unknown member 'alpah'; did you mean 'alpha'?"),
        ("whole=1", "write MEMBER.PARAMETER, with one of: alpha, b"),
        ("b.hole=1", "unknown parameter 'hole'"),
        ("b.real=1 --set 1ms:alpha.real=1 --set 1000us:b.real=2", "given twice"),
    ],
)
def test_a_bad_change_is_refused_before_the_run(change, message):
    text = circuit({"alpha": part(), "b": part("whole: alpha.next")}, "b.next")
    result = run(text, f"--for 2ms --output rows.csv --set 1ms:{change}", 1)
    assert message in result.err and not result.out and not Path("rows.csv").exists()


def test_one_members_fault_makes_every_output_safe_at_once_and_is_named():
    members = {
        "drive": part(timing="period: 1s", more="offlet: {type: poller, outputs: {out: OUT}}"),
        "bad": part("fault_at_ns: 2000000"),
        "front": SONAR,
    }
    result = run(circuit(members), f"{echoes(0)} --for 1h --json --pins pins.vcd", 1)
    report, tasks = result.json, members_of(result.json)
    assert (report["state"], report["fault"]["task"]) == ("failed", "rig:bad")
    assert "rig:bad" in result.err and "step()" in result.err
    assert {task["state"] for task in tasks.values()} == {"failed"}
    assert [tasks[name]["fault"]["reason"] for name in ("drive", "front")] == ["circuit"] * 2
    assert tasks["bad"]["cycles"] == 2 and pulses("drive.out") == [(0, 2000)]


def test_members_rows_are_neither_shown_nor_lost_and_run_simulates_too():
    members = {"a": part(timing="rate: 200kHz"), "b": part("whole: a.calls", "rate: 10Hz")}
    Path("rig.yaml").write_text("runtime: simulate\n" + circuit(members, "b.next", "10Hz"))
    report = pc("offletctl run rig.yaml --for 300ms --json --output rows.csv").json
    assert Path("rows.csv").read_text().split() == [
        "time_ns,seq,b.next",
        "0,0,2",
        "100000000,1,20002",
        "200000000,2,40002",
    ]
    assert (report["name"], report["state"], report["lost"]) == ("rig", "stopped", 0)
    assert [(task["name"], task["cycles"], task["lost"]) for task in report["tasks"]] == [
        ("rig:a", 60000, 0),
        ("rig:b", 3, 0),
    ]


def test_prints_are_labelled_and_in_the_order_of_time():
    members = {"late": part("says: 1", "rate: 1kHz, phase: 500us"), "early": part("says: 1")}
    result = run(circuit(members), "--for 2ms --json")
    assert result.err.splitlines() == [
        "early: at 0",
        "late: at 500",
        "early: at 1000",
        "late: at 1500",
    ]


def test_the_run_lasts_until_each_reader_of_the_capture_has_seen_its_last_edge():
    Path("in.vcd").write_text(capture(["KEY", "IDLE"], [(0, 0, 0), (0, 1, 0), (2500, 0, 1)], 2500))
    members = {
        "fast": reader(timing="rate: 10kHz"),
        "slow": reader("{line: KEY, debounce: 2ms}"),
        "after": part("whole: slow.key"),
        "idle": reader("IDLE", "period: 1s"),
    }
    tasks = members_of(run(circuit(members), "--input in.vcd --json").json)
    assert [tasks[name]["cycles"] for name in members] == [51, 6, 6, 1]
    assert tasks["after"]["values"]["next"] == 2


def test_each_of_many_outputs_has_its_own_signal():
    def outputs(member):
        lines = ", ".join(f"o{i:02}: L{member}_{i}" for i in range(32))
        return part(
            f"whole: {~(1 << member)}", more=f"offlet: {{type: poller, outputs: {{{lines}}}}}"
        )

    run(
        circuit({f"m{member}": outputs(member) for member in range(4)}), "--for 1ms --pins pins.vcd"
    )
    text = Path("pins.vcd").read_text()
    names = dict(re.findall(r"wire 1 (\S+) (\S+)", text))
    assert len(names) == 128
    assert [names[code] for code in re.findall(r"(?m)^1(\S+)$", text)] == [
        f"m{member}.o{member:02}" for member in range(4)
    ]


def test_an_undriven_input_is_shown_at_its_place():
    result = run(circuit({"a": part(), "b": reader()}), "--for 1ms", 1)
    assert "rig.yaml:3:56: error: nothing drives line KEY" in result.err


def test_a_plant_may_be_a_circuit():
    world = {"a": part("says: 1", "period: 2ms"), "drive": driver("a.next > 1", "out: KEY")}
    Path("world.yaml").write_text(circuit(world, "a.next"))
    text = circuit({"b": reader()}, "b.key")
    options = "--plant world.yaml --for 5ms --set 2ms:plant:a.whole=1"
    assert recorded(text, options) == ["0", "1", "0", "0", "0"]

    result = run(text, f"{options} --set 0:plant:a.fault_at_ns=4000000 --json", 1)
    assert "plant:a: at 2000\n" in result.err
    assert "the plant world failed at 4ms" in result.err and "world:a" in result.err
    assert (result.json["state"], members_of(result.json)["b"]["cycles"]) == ("stopped", 4)


def test_the_summary_has_a_line_for_each_members_values_and_params():
    lines = run(circuit({"a": part(), "b": part()}), "--for 2ms").out.splitlines()
    assert [line[:13] for line in lines if "=" in line] == [
        "  values    a",
        "            b",
        "  params    a",
        "            b",
    ]


def test_a_longer_run_takes_no_more_memory():
    early_kib, late_kib = peaks_kib(1, 30)
    # The ring of rows, of 1 MiB, is still being touched for the first time.
    assert late_kib <= early_kib + 1024


def test_asking_for_rows_of_a_circuit_with_no_record_gets_a_warning():
    Path("task.yaml").write_text("tasks: {a: {rate: 1kHz, hyplet: mix}}\n")
    command = "offletctl simulate task.yaml --for 1ms"
    for option in ["--output rows.csv", "--format csv"]:
        assert "warning: the circuit has no 'record'" in pc(f"{command} {option}").err
    assert pc(command).err == ""


@pytest.mark.parametrize(
    "text", ["tasks: {a: {rate: 1kHz, hyplet: mix}}", "{rate: 1, hyplet: mix}"]
)
def test_a_dot_after_plant_is_told_from_a_colon(text):
    Path("task.yaml").write_text(text)
    Path("plant.yaml").write_text("{rate: 1kHz, hyplet: mix}")
    command = "offletctl simulate task.yaml --plant plant.yaml --for 1ms --set 0s:plant.a=1"
    assert "write plant:a" in pc(command, 1).err
