# SPDX-License-Identifier: MIT
"""--require, on saved reports and simulations. tests/guest/test_operators.py has it on a run."""

import re
from pathlib import Path

import pytest
from frozen_builds import frozen
from harness import pc, source
from test_circuit_exports import CIRCUIT, complete, simulate
from test_circuit_exports import save as save_circuit
from test_exports import save
from test_why_late import CALLS


def stats(*conditions, status, words="report.json"):
    options = " ".join(f"--require '{condition}'" for condition in conditions)
    return pc(f"offletctl stats {words} {options}", status)


@pytest.mark.parametrize(
    ("signs", "statuses"),
    [("<", "110"), ("<=", "100"), (">", "011"), (">=", "001"), ("==", "101"), ("!=", "010")],
)
def test_each_comparison_below_at_and_above_the_figure(signs, statuses):
    save()
    for limit, status in zip(("11999ns", "12us", "0.012001ms"), statuses, strict=True):
        stats(f"max{signs}{limit}", status=int(status))


def test_figures_go_by_their_names_in_the_text_and_in_the_json():
    save(call_ns=CALLS, missed=0)
    stats(
        "mean == 4.75us", "lateness_ns.p50==2us", "lateness.min==2us", "samples==4", "missed==0",
        "calls.p99==400ns", "call_ns.max==1.1us", "calls.samples==4", "t.cycles==4", "min>0",
        status=0,
    )  # fmt: skip


def test_each_miss_is_named_with_its_value_and_the_json_stays_clean():
    save(missed=3)
    save("good.json", missed=0)
    result = stats(
        "p99<12us", "cycles>1", "missed==0", status=1, words="report.json good.json --json"
    )
    assert result.err.splitlines() == [
        "offletctl: t in report.json fails 'p99<12us': lateness_ns.p99 is 12us (12000 ns)",
        "offletctl: t in good.json fails 'p99<12us': lateness_ns.p99 is 12us (12000 ns)",
        "offletctl: t in report.json fails 'missed==0': missed is 3",
        "offletctl: 2 of 3 requirements are not met",
    ]
    assert result.json == pc("offletctl stats report.json good.json --json").json


@pytest.mark.parametrize(
    ("changes", "condition", "message"),
    [
        ({"lateness_ns": {"samples": 0, "max": 0, "histogram": []}}, "max<1s", "has no samples"),
        ({"call_ns": None}, "calls.max<1s", "call_ns.max has no samples"),
        ({"max_extra_lateness_ns": 0}, "max_extra_lateness_ns<1s", "has no samples"),
        ({"max_gap_ns": 0}, "max_gap_ns<1s", "has no samples"),
        ({"runtime": "simulate"}, "max<1s", "is not measured in a simulation"),
        ({}, "underruns==0", "underruns is not in the report"),
    ],
)
def test_what_was_not_measured_does_not_pass(changes, condition, message):
    save(**changes)
    assert message in stats(condition, status=1).err


def test_a_released_report_is_judged_by_what_it_has():
    path = frozen("0.1.0", "report.json")
    stats("p99.9<1h", "cycles>0", status=0, words=path)
    assert "call_ns.max is not in the report" in stats("calls.max<1h", status=1, words=path).err


def test_an_empty_list_meets_nothing_and_a_failed_task_gets_a_warning():
    Path("none.json").write_text('{"tasks": []}')
    assert "there is no task" in stats("missed==0", status=1, words="none.json").err
    save(state="failed", fault={"reason": "runaway"})
    assert "t has failed" in stats("cycles==4", status=0).err


def test_a_closed_pipe_hides_no_miss():
    save()
    command = "offletctl stats report.json --format histogram --buckets 99999 --require cycles==0"
    assert "cycles is 4" in pc(f"set -o pipefail; {command} | true", 1).err


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("p999<10", "'10' has no unit"),
        ("p999<10uss", "unknown unit"),
        ("p999<-1us", "is negative"),
        ("p9999<10us", "did you mean 'p999'?"),
        ("wheel.mised==0", "did you mean 'wheel.missed'?"),
        ("wheel:max<1us", "did you mean 'wheel.max'?"),
        ("jitter<1us", "name one of lateness"),
        ("missed<1us", "'1us' is not a count"),
        ("missed<0.5", "'0.5' is not a count"),
        ("missed=0", "'=' is no comparison"),
        ("p999", "write it in quotes"),
        ("<10us", "needs a figure"),
        ("max<1us,missed==0", "give each its own --require"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_read(condition, message):
    result = pc(f"offletctl run missing.yaml --require '{condition}'", 2)
    assert message in result.err and not result.out


def test_a_circuit_is_judged_whole_or_by_a_member():
    save_circuit(simulate(CIRCUIT))
    counts = ("cycles==1100", "rig.cycles==1100", "goal.cycles==100", "rig:drive.cycles==1000")
    stats(*counts, status=0, words="rig.json")
    assert "rig:goal in rig.json fails" in stats("goal.cycles>100", status=1, words="rig.json").err
    assert "one of rig, rig:goal, rig:drive" in stats("gaol.lost<1", status=1, words="rig.json").err

    command = "offletctl simulate rig.yaml --for 100ms --json --require"
    assert pc(f"{command} drive.cycles==1000").err == ""
    result = pc(f"{command} 'drive.cycles<1000'", 1)
    assert "cycles is 1000" in result.err and result.json["state"] == "stopped"


@pytest.mark.parametrize(
    ("verb", "condition", "message"),
    [
        ("run", "gaol.missed==0", "'gaol' is no task or member"),
        ("run", "call.max<1us", "did you mean 'calls.max'"),
        ("run", "bare.calls.max<1us", "bare has no hyplet"),
        ("simulate", "gaol.missed==0", "'gaol' is no task or member"),
        ("simulate", "max<1us", "which a simulation doesn't measure"),
    ],
)
def test_what_a_task_cannot_measure_is_refused_before_it_runs(verb, condition, message):
    Path("rig.yaml").write_text(
        "tasks: {goal: {rate: 1kHz, hyplet: mix}, bare: {rate: 1kHz, offlet: timer}}"
    )
    result = pc(f"offletctl {verb} rig.yaml --for 1s --output rows.csv --require '{condition}'", 1)
    assert message in result.err and not result.out and not Path("rows.csv").exists()


def test_bash_completes_every_figure():
    figures = complete("stats --require ")
    counters = source("libofflet/common/report/counters.c").read_text()
    assert set(re.findall(r'\.name = "(\w+)"', counters)) < set(figures)
    save()
    assert "no task or member" not in stats(*(f"{name}>=0" for name in figures), status=1).err
    assert complete('run --require "calls.p') == ["calls.p99"]
