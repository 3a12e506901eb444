# SPDX-License-Identifier: MIT
"""A circuit's saved report in each format, and the completion of its names."""

import json
import re
import xml.dom.minidom
from pathlib import Path

import pytest
from harness import pc, source

CIRCUIT = """
tasks:
  goal: {rate: 1kHz, hyplet: {file: mix, params: {a: 0.5}}}
  drive:
    rate: 10kHz
    offlet: {type: poller, outputs: {out: OUT, dir: DIR}}
    hyplet: {file: motor, params: {duty: goal.out}}
    safe_if: [goal.out > 0.25]
record: {rate: 100Hz, values: [goal.out]}
"""


def save(report, path="rig.json"):
    Path(path).write_text(json.dumps(report, indent=2))


def simulate(text):
    Path("rig.yaml").write_text(text)
    return pc("offletctl simulate rig.yaml --for 100ms --json").json


@pytest.fixture
def report():
    """It is also in rig.json. As on a board, goal is always 2 us late, and drive 7 us."""
    circuit = simulate(CIRCUIT)
    for member, ns in zip(circuit["tasks"], (2000, 7000), strict=True):
        count = member["cycles"]
        member["runtime"] = "offline"
        member["lateness_ns"] |= dict.fromkeys(("min", "mean", "p50", "p99", "max"), ns)
        member["lateness_ns"]["histogram"] = [{"from_ns": ns, "to_ns": ns, "count": count}]
    circuit["runtime"] = "offline"
    save(circuit)
    return circuit


def metrics(words):
    text = pc(f"offletctl stats {words} --format prometheus").out
    pc("promtool check metrics", input=text.encode())
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#"]
    assert len(samples) == len(dict(samples))
    return dict(samples)


def named(samples, metric):
    start = f"offlet_{metric}"
    return {key.removeprefix(start): n for key, n in samples.items() if key.startswith(start + "{")}


def test_a_saved_circuit_is_one_report_with_its_members_in_a_table(report):
    assert pc("offletctl stats rig.json --json").json == report
    text = pc("offletctl stats rig.json").out
    assert text.startswith("rig: stopped after 100ms, runtime offline, a circuit of 2\n")
    assert re.search(r"^  goal +stopped .* 1ms +100 +2us +2us$", text, re.MULTILINE)
    assert re.search(r"^  drive +stopped .* 100us +1000 +7us +7us$", text, re.MULTILINE)
    assert "duty=0.5 (goal.out)" in text


def test_a_saved_list_may_hold_circuits_and_lone_tasks(report):
    lone = report["tasks"][0] | {"name": "lone"}
    save({"tasks": [report, lone], "cores": []}, "status.json")
    assert pc("offletctl stats status.json --json").json == {"tasks": [report, lone]}
    assert named(metrics("status.json"), "cycles_total") == {
        '{task="rig:goal"}': "100",
        '{task="rig:drive"}': "1000",
        '{task="lone"}': "100",
    }


def test_prometheus_tells_of_the_circuit_and_of_who_is_held_safe(report):
    report["state"] = "running"
    report["tasks"][1]["held_safe"] = True
    report["record"] |= {"missed": 2, "lost": 3}
    save(report)
    samples = metrics("rig.json")
    assert named(samples, "circuit_running") == {'{task="rig"}': "1"}
    assert named(samples, "record_gaps_total") == {'{task="rig"}': "5"}
    assert named(samples, "task_held_safe") == {'{task="rig:goal"}': "0", '{task="rig:drive"}': "1"}

    save(report["tasks"][1], "drive.json")
    alone = metrics("drive.json")
    assert named(alone, "task_held_safe") == {'{task="rig:drive"}': "1"}
    assert not named(alone, "circuit_running")
    assert named(metrics("rig.json drive.json"), "task_held_safe") == {
        '{task="rig:goal"}': "0",
        '{task="rig:drive",report="1"}': "1",
        '{task="rig:drive",report="2"}': "1",
    }


def test_a_circuit_with_no_record_has_no_gaps_to_export():
    save(simulate(CIRCUIT.split("record:")[0]))
    samples = metrics("rig.json")
    assert named(samples, "circuit_running") and not named(samples, "record_gaps_total")


def test_each_member_is_one_of_cyclictests_threads(report):
    threads = pc("offletctl stats rig.json --format cyclictest").json["thread"]
    assert [thread["histogram"] for thread in threads.values()] == [{"2": 100}, {"7": 1000}]
    lines = pc("offletctl stats rig.json --format histogram").out.splitlines()
    assert [line.split(",")[0] for line in lines[:2]] == ["# rig:goal", "# rig:drive"]
    assert [lines[3 + 2], lines[3 + 7]] == ["000002 000100\t000000", "000007 000000\t001000"]


def test_the_plot_tells_32_members_apart():
    members = "".join(f"  m{n}: {{rate: 100Hz, hyplet: mix}}\n" for n in range(32))
    save(simulate(f"tasks:\n{members}"))
    pc("offletctl stats rig.json --output plot.svg && rsvg-convert plot.svg -o plot.png")
    plot = xml.dom.minidom.parse("plot.svg")
    texts = [node.firstChild.data for node in plot.getElementsByTagName("text")]
    assert [text.split()[1] for text in texts if "p50" in text] == [f"rig:m{n}" for n in range(32)]
    curves = [p for p in plot.getElementsByTagName("path") if p.hasAttribute("fill-opacity")]
    assert (
        len({(p.getAttribute("stroke"), p.getAttribute("stroke-dasharray")) for p in curves}) == 32
    )


def test_a_members_name_stays_text(report):
    report["tasks"][0]["name"] = 'rig:a"b\\c</text><script>\n\033[2J'
    save(report)
    assert len(named(metrics("rig.json"), "task_held_safe")) == 2
    pc("offletctl stats rig.json --output plot.svg")
    assert not xml.dom.minidom.parse("plot.svg").getElementsByTagName("script")
    for form in ("text", "histogram"):
        assert "\033" not in pc(f"offletctl stats rig.json --format {form}").out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(tasks=[]), "'tasks' is not a list of its members"),
        (lambda r: r.update(tasks={"goal": 1}), "'tasks' is not a list of its members"),
        (lambda r: r["tasks"].append(5), "member 3 of the circuit in rig.json is not one task"),
        (lambda r: r["tasks"][0].update(tasks=[]), "member 1 of the circuit in rig.json is not"),
        (
            lambda r: r["tasks"][1].update(cycles="9"),
            "member 2 of the circuit in rig.json, 'cycles'",
        ),
        (lambda r: r["record"].update(lost=1.5), "'record.lost' is not written as an integer"),
    ],
)
def test_a_damaged_circuit_is_refused(report, change, message):
    change(report)
    save(report)
    result = pc("offletctl stats rig.json --output out.prom", 1)
    assert message in result.err and not Path("out.prom").exists()


def complete(line, setup=""):
    """The words are split as bash splits them. In place of a daemon, `status` shows saved reports."""
    Path("fake").write_text('#!/bin/sh\nexec offletctl stats --json "./$4.json"\n')
    Path("fake").chmod(0o755)
    words = re.findall(r"[:=]|[^:= ]+", line) + ([""] if line.endswith(" ") else [])
    quoted = " ".join(f"'{word}'" for word in words)
    return pc(
        f". {source('tools/offletctl/offletctl.bash')}; {setup}\n"
        f"COMP_WORDS=(offletctl {quoted}); COMP_CWORD={len(words)}; _offletctl ./fake\n"
        'echo "${COMPREPLY[@]}"'
    ).out.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("status rig:", "goal drive"),
        ("watch rig:d", "drive"),
        ("stats rig:goal rig:g", "goal"),
        ("set rig:", "goal drive"),
        ("set rig goal.g", "goal.gain_a= goal.gain_b="),
        ("set rig goal.a=1 goal.o", "goal.offset="),
        ("set rig:goal o", "offset="),
        ("set rig dr", ""),  # its one parameter is wired
        ("set rig goal.a=", ""),
        ("feed rig:d", "drive"),
        ("feed rig rig:d", ""),  # a file comes next
        ("restart rig:", ""),
        ("status other:", ""),
    ],
)
def test_bash_completes_members_and_their_parameters(report, line, expected):
    save(report["tasks"][0], "rig:goal.json")
    assert complete(line) == expected.split()


def test_bash_completes_a_member_whole_if_a_colon_breaks_no_word(report):
    assert complete("logs rig:d", "COMP_WORDBREAKS=' '") == ["rig:drive"]


def test_bash_runs_nothing_that_is_in_a_name(report):
    report["tasks"][0]["name"] = "rig:$(touch ran)"
    report["params"]["`touch ran`"] = 0
    save(report)
    assert complete("status rig:") == ["drive"] and "goal.a=" in complete("set rig ")
    assert not Path("ran").exists()
