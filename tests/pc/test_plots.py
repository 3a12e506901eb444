# SPDX-License-Identifier: MIT
"""The plot of rows against time, and the legend of the plot of jitter."""

import json
import re
import xml.dom.minidom
from pathlib import Path

import pytest
from harness import pc, source
from test_exports import HOSTILE, save
from test_why_late import CALLS, WORST

LEFT, RIGHT = 100, 870


class Plot:
    def __init__(self, text):
        svg = xml.dom.minidom.parseString(text)
        assert not svg.getElementsByTagName("script") and not re.search(r"nan|inf", text)
        self.texts = [n.firstChild.data for n in svg.getElementsByTagName("text")]
        paths = svg.getElementsByTagName("path")
        self.curves = [p.getAttribute("d") for p in paths if p.getAttribute("class") == "curve"]

    def points(self, curve):
        pairs = re.findall(r"[ML]([\d.]+) ([\d.]+)", self.curves[curve])
        return [(float(x), float(y)) for x, y in pairs]


def plot_of(words):
    return Plot(pc(f"offletctl stats {words} --format svg").out)


def plot_text(text, name="rows.csv"):
    Path(name).write_text(text)
    return plot_of(name)


def test_saved_runs_of_one_task_are_told_apart_by_their_files():
    save("idle.json")
    save("loaded.json", worst=WORST, call_ns=CALLS, budget_ns=5000)
    texts = plot_of("idle.json loaded.json").texts
    assert [text.partition(" (")[0] for text in texts if "p50" in text] == [
        "idle.json: t",
        "loaded.json: t",
    ]
    assert "worst 15us, behind hog's call; calls: p99 400ns, max 1.1us, of 5us" in texts


def test_a_run_and_its_saved_rows_give_the_same_curves():
    wheel, plant = source("examples/wheel.yaml"), source("examples/rover-plant.yaml")
    command = f"offletctl simulate {wheel} --plant {plant} --for 300ms --set 50ms:loop.command=500"
    for ending in ("svg", "csv", "jsonl"):
        pc(f"{command} --output rows.{ending}")
    pc("rsvg-convert rows.svg -o rows.png")
    direct, both = Plot(Path("rows.svg").read_text()), plot_of("rows.csv rows.jsonl")
    assert {"wheel: 30 rows", "encoder.speed", "loop.out", "Time from the start"} <= {*direct.texts}
    assert {"rows.csv: 30 rows", "rows.jsonl: 30 rows"} <= {*both.texts}
    assert both.curves[0] == both.curves[1] and both.curves[2] == both.curves[3]
    # A run knows when it ended, which stretches its axis, and its legend is as tall as this one.
    for column in (0, 1):
        heights = [[y for _, y in p] for p in (direct.points(column), both.points(2 * column))]
        assert heights[0] == heights[1] and len(set(heights[0])) > 10


def test_a_trace_can_be_plotted():
    pc(f"offletctl simulate {source('tasks/pwm.yaml')} --for 100ms --trace trace.svg")
    assert {"pwm: 5 rows", "lateness_ns", "out"} <= set(Plot(Path("trace.svg").read_text()).texts)


def test_thinning_keeps_a_spike_of_one_row_in_its_place():
    count, start_ns = 200_001, 1_700_000_000 * 10**9
    values = {50_000: 100, 150_000: -100}
    rows = "".join(f"{start_ns + n * 1000},{n},{values.get(n, n % 3)}\n" for n in range(count))
    points = plot_text(f"time_ns,seq,x\n{rows}").points(0)
    assert len(points) <= 4 * 2048
    assert [x for x, _ in points] == sorted(x for x, _ in points)
    top, bottom = min(points, key=lambda p: p[1]), max(points, key=lambda p: p[1])
    assert (top[0], bottom[0]) == (LEFT + (RIGHT - LEFT) / 4, RIGHT - (RIGHT - LEFT) / 4)
    assert bottom[1] - top[1] == 150


def test_levels_and_statuses_are_steps_and_what_is_missing_is_a_gap():
    plot = plot_text(
        "time_ns,seq,in,status,mm\n0,0,0,ok,5\n10,1,1,no_echo,\n20,2,0,ok,7\n30,3,0,ok,8\n"
        "60,6,1,ok,9\n"
    )
    commands = [re.sub(r"[^MLV]", "", curve) for curve in plot.curves]
    assert commands == ["MVVVM", "MVVVM", "MMLM"]
    assert {"rows.csv: 5 rows, and 2 lost", "ok", "no_echo"} <= set(plot.texts)


def test_a_column_with_no_name_is_left_out():
    """pandas writes one for its index."""
    assert len(plot_text(",time_ns,x,\n0,0,5,\n1,10,6,\n").curves) == 1


def test_a_pollers_last_level_lasts_to_the_end_of_its_run():
    Path("task.yaml").write_text("rate: 1kHz\nofflet: {type: poller, inputs: {in: IN}}\n")
    Path("in.vcd").write_text(
        "$timescale 1 ms $end $var wire 1 ! IN $end $enddefinitions $end\n#0 0!\n#50 1!\n"
    )
    result = pc("offletctl simulate task.yaml --input in.vcd --for 100ms --format svg")
    assert re.findall(r"H([\d.]+)", Plot(result.out).curves[0]) == ["485.0", "870.0"]
    assert "stopped after 100ms" in result.err


@pytest.mark.parametrize(
    "values",
    [[5], [-3, -3], [1e308, -1e308], [5e-324, 0], [1.7e18, 1.7e18 + 4096], [None, None]],
)
def test_any_range_of_values_fits_its_panel(values):
    rows = [json.dumps({"time_ns": n, HOSTILE: value}) for n, value in enumerate(values)]
    plot = plot_text("\n".join(rows), "rows.jsonl")
    assert len(plot.curves) == (values[0] is not None)
    for curve in range(len(plot.curves)):
        assert [90 <= y <= 240 for _, y in plot.points(curve)] == [True] * len(values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "rows.csv has no rows"),
        ("time_ns,seq,x\n", "rows.csv has no rows"),
        ("t,x\n1,2\n", "rows.csv:1:1: the header has no column time_ns"),
        ("time_ns,x\n1,2\n3\n", "rows.csv:3:1: the row has 1 cell, but the header has 2"),
        ("x,time_ns\n1,soon\n", "rows.csv:2:2: the row has no number as time_ns"),
        ("time_ns,x\n5,1\n4,1\n", "rows.csv:3:1: time_ns goes backwards"),
        ("time_ns,x\n1,2\n2,2o\n", "rows.csv:3:2: the column 'x' has numbers, but '2o' is no"),
        ("time_ns,x\n1,NA\n2,2\n", "but 'NA' is no number"),
        ("time_ns,x,x\n1,2,3\n", "two columns are called 'x'"),
        ("time_ns,x\n" + "".join(f'{n},"{n},5"\n' for n in range(20)), "over 16 different words"),
        ("time_ns" + ",x" * 500, "too many columns"),
        ('{"time_ns": 1}\n{"time_ns": 2', "rows.csv:2:"),
        ('{"time_ns": 1, "x": [1]}', "'x' is neither a number nor a word"),
    ],
    ids=range(13),
)
def test_bad_rows_are_refused_at_their_place(text, message):
    Path("rows.csv").write_text(text)
    assert message in pc("offletctl stats rows.csv --output plot.svg", 1).err
    assert not Path("plot.svg").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rows.csv", "can only be plotted"),
        ("rows.csv report.json --format svg", "can't share a plot"),
        ("rows.csv --format svg --require missed==0", "are for reports"),
        ("missing.csv --format svg", "can't open missing.csv"),
    ],
)
def test_rows_are_only_for_plotting(words, message):
    Path("rows.csv").write_text("time_ns,x\n1,2\n")
    assert message in pc(f"offletctl stats {words}", 1).err
