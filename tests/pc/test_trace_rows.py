# SPDX-License-Identifier: MIT
"""The key trace, and a trace's columns and formats, by way of simulate --trace."""

import csv
import itertools
import json
from pathlib import Path

import pytest
from harness import pc
from test_simulate import capture, simulate

COUNTER = """
HYP_PARAM(long, after, 1000000);
HYP_VALUE(long, calls);
HYP_VALUE(double, half);
long step(void) {
    half = ++calls / 2.0;
    if (calls > after) *(volatile long *)8 = 1;
    return calls % 4;
}"""
OUTPUTS = "offlet: {type: poller, outputs: {x: X, y: Y}}"


def build(code):
    Path("own.c").write_text(f"#include <offlet/hyplet.h>\n{code}")
    pc("hyplet-cc -o own.so own.c")


def counter(after, head="rate: 1kHz"):
    build(COUNTER)
    return f"{head}\n{OUTPUTS}\nhyplet: {{file: ./own.so, params: {{after: {after}}}}}\n"


def saved_rows():
    return list(csv.DictReader(Path("t.csv").read_text().splitlines()))


def test_a_trace_ends_with_the_cycle_that_failed_in_every_format():
    task = counter(1000)
    result = simulate(task, options="--for 2s --trace t.csv", status=1)
    rows = saved_rows()
    assert f"{len(rows)} cycles of task, up to its failure at 1s (memory: " in result.err
    assert ",".join(rows[0]) == "time_ns,seq,fault,lateness_ns,call_ns,result,x,y,calls,half"
    assert len(rows) >= 256
    assert ",".join(rows[-2].values()) == "999000000,999,0,0,0,0,0,0,1000,500"
    assert [row["seq"] for row in rows if row["fault"] == "1"] == ["1000"] == [rows[-1]["seq"]]

    simulate(task, options="--for 2s --trace t.jsonl", status=1)
    objects = [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()]
    assert objects[:-1] == [{name: float(row[name]) for name in row} for row in rows[:-1]]
    simulate(task, options="--for 2s --trace t.txt", status=1)
    table = [line.split() for line in Path("t.txt").read_text().splitlines()]
    assert table[:-1] == [list(rows[0]), *(list(row.values()) for row in rows[:-1])]


def test_a_failed_simulation_says_how_to_get_its_trace():
    assert "--trace FILE" in simulate(counter(3), options="--for 1s", status=1).out
    untraced = counter(3, "rate: 1kHz\ntrace: false")
    assert "--trace" not in simulate(untraced, options="--for 1s", status=1).out


@pytest.mark.parametrize(
    ("period", "duration"), [("1us", "1ms"), ("50us", "50ms"), ("100ms", "100s")]
)
def test_sigrok_sees_every_cycle_in_few_samples_at_any_rate(period, duration):
    simulate(counter(700, f"period: {period}"), options=f"--for {duration} --trace t.vcd", status=1)
    done = pc("sigrok-cli -I vcd -i t.vcd -O csv:label=channel")
    names, *samples = (line for line in done.out.splitlines() if "," in line and line[0] != ";")
    assert len(samples) < 510_000
    assert names.split(",")[:4] == ["cycle", "fault", "x", "y"]
    assert "calls[9]" in names and "calls[10]" not in names

    changes = [sample for sample, _ in itertools.groupby(samples)]
    cycles = [
        dict(zip(names.split(","), sample.split(","), strict=True))
        for sample in changes
        if sample[0] == "1"
    ]
    calls = [int("".join(v for k, v in c.items() if k.startswith("calls[")), 2) for c in cycles]
    assert calls == list(range(385, 702))
    assert [int(c["y"] + c["x"], 2) for c in cycles[:-1]] == [n % 4 for n in calls[:-1]]
    assert [c["fault"] for c in cycles] == ["0"] * 316 + ["1"]


def test_the_widest_trace_has_a_name_for_each_column():
    values = ["a", "lateness_ns", "fault", *(f"v{i}" for i in range(29))]
    inputs = ["a", "cycle", *(f"i{i:02}" for i in range(30))]
    outputs = ["result", *(f"o{i:02}" for i in range(31))]
    build(
        "".join(f"HYP_VALUE(long, {name});" for name in values)
        + "long step(void) { a = 7; lateness_ns = -8; v28 = 9; return 1L << 31; }"
    )
    lines = {
        "type": "poller",
        "inputs": {name: f"IN_{name}" for name in inputs},
        "outputs": {name: f"OUT_{name}" for name in outputs},
    }
    task = json.dumps({"rate": "1kHz", "offlet": lines, "hyplet": "./own.so"})
    high = capture(list(lines["inputs"].values()), [(0, 0, 1), (0, 31, 1)], 1000)
    high = high.replace("$var wire 1 $", "$var wire 1 ~")
    simulate(task, high, "--for 3ms --trace t.csv")
    last = saved_rows()[-1]
    assert len(last) == 6 + 3 * 32
    assert {name: cell for name, cell in last.items() if cell != "0"} == {
        "time_ns": "2000000",
        "seq": "2",
        "last": "1",
        "result": str(2**31),
        "in.a": "1",
        "i29": "1",
        "out.result": "1",
        "value.a": "7",
        "value.lateness_ns": "-8",
        "v28": "9",
    }
    simulate(task, high, "--for 3ms --trace t.vcd")
    shown = pc("sigrok-cli -I vcd -i t.vcd --show").out
    for name in ("cycle", "in.cycle", "o30", "value.lateness_ns[63]", "v28[3]"):
        assert f"- {name}: logic" in shown


def test_a_sensors_readings_are_traced_with_their_status():
    task = "rate: 10Hz\nofflet: {type: ultrasonic, trigger: T, echo: E}"
    rows = simulate(task, capture(["E"], [(0, 0, 0)], 290_000), "--format csv --trace t.csv").rows
    assert [row["status"] for row in rows] == ["no_echo"] * 3
    for row, traced in zip(rows, saved_rows(), strict=True):
        assert all(traced[name] == row[name] for name in row if name != "time_ns")
        assert "call_ns" not in traced


def circuit(top, own=""):
    build(COUNTER)
    return f"""{top}
tasks:
  tick: {{rate: 2kHz, offlet: timer}}
  count: {{rate: 1kHz, hyplet: {{file: ./own.so, params: {{after: 5}}}}, {own}}}
"""


@pytest.mark.parametrize(
    ("top", "own", "recorded", "member"),
    [
        ("", "", [True, True], "count"),
        ("", "trace: false", [True, False], "tick"),
        ("trace: false", "trace: true", [False, True], "count"),
    ],
)
def test_a_circuits_key_is_its_members_default(top, own, recorded, member):
    result = simulate(circuit(top, own), options="--for 1s --json --trace t.csv", status=1)
    assert [task["trace"] for task in result.json["tasks"]] == recorded
    assert f"cycles of task:{member}, up to its failure" in result.err


def test_only_turning_the_recorder_off_changes_the_fingerprint():
    plain, on, off = (
        simulate(f"{key}\nrate: 1kHz\nofflet: timer", options="--for 1ms --json").json[
            "fingerprint"
        ]
        for key in ("", "trace: true", "trace: false")
    )
    assert plain == on != off


@pytest.mark.parametrize(
    ("key", "options", "message"),
    [
        ("trace: false", "--trace t.csv", "take 'trace: false' out"),
        ("trace: 256", "", "task.yaml:1:8"),
        ("", "--trace -", "give it a file"),
        ("", "--trace task.yaml", "write to another file"),
        ("", "--trace t.vcd --pins t.vcd", "write to another file"),
        ("", "--trace t.csv --output t.csv", "write to another file"),
    ],
)
def test_a_refused_trace_leaves_no_file(key, options, message):
    task = f"{key}\nrate: 1kHz\nofflet: timer"
    assert message in simulate(task, options=f"--for 1ms {options}", status=1).err
    assert [path.name for path in Path().iterdir()] == ["task.yaml"]
