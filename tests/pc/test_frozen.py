# SPDX-License-Identifier: MIT
"""What was built or saved with each release still works, on the PC. See tests/frozen."""

import json
import re
import shutil
from pathlib import Path

import pytest
from frozen_builds import PC, frozen, hyplet
from harness import pc, source
from labkit import build, releases
from labkit.steps import LabError

each_release = pytest.mark.parametrize("release", releases.RELEASES)


def changes(vcd, name):
    """(ns, level) for each change of a signal, after its starting level."""
    code = re.search(rf"\$var wire 1 (\S+) {name} ", vcd)[1]
    number, unit = re.search(r"\$timescale (\d+) (\w+)", vcd).groups()
    tick_ns = int(number) * {"ns": 1, "us": 1000}[unit]
    found, now, level = [], 0, "0"
    for word in vcd.partition("$enddefinitions")[2].split():
        if re.fullmatch(r"#\d+", word):
            now = int(word[1:]) * tick_ns
        elif word in ("0" + code, "1" + code) and word[0] != level:
            level = word[0]
            found.append((now, int(level)))
    return found


@each_release
def test_a_released_hyplet_reaches_every_service(release):
    hyplet(release, source("tests/hyplets/all_services.c"), PC)
    Path("task.yaml").write_text(
        "rate: 100Hz\nofflet: {type: poller, inputs: {in: IN}, outputs: {out: OUT}}\n"
        "hyplet: {file: ./all_services.so, params: {gain: 0.25}}\n"
    )
    Path("in.vcd").write_text(
        "$timescale 1 ms $end $var wire 1 ! IN $end $enddefinitions $end\n#0 0!\n#15 1!\n#25\n"
    )
    command = "offletctl simulate task.yaml --input in.vcd --for 25ms --set 15ms:width_ns=3000000"
    result = pc(f"{command} --format csv --pins pins.vcd")
    columns = ["pulses", "input", "clock_ns", "set_ns", "scaled"]
    assert [[float(row[name]) for name in columns] for row in result.rows] == [
        [1, 0, 0, 0, 0.25],
        [2, 0, 10e6, 0, 0.5],
        [3, 1, 20e6, 15e6, 0.75],
    ]
    assert re.findall(r"gain [\d.]+|width \d+", result.err) == [
        "gain 0.25",
        "width 1000000",
        "width 3000000",
    ]
    edges_ms = [(0, 1), (1, 0), (10, 1), (11, 0), (20, 1), (23, 0)]
    assert changes(Path("pins.vcd").read_text(), "out") == [
        (ms * 10**6, level) for ms, level in edges_ms
    ]


@each_release
def test_a_released_stock_hyplet_runs_with_its_task_file(release):
    hyplet(release, frozen(release, "tasks/pwm.c"), PC)
    text = frozen(release, "tasks/pwm.yaml").read_text()
    Path("pwm.yaml").write_text(text.replace("file: pwm", "file: ./pwm.so"))
    pc("offletctl simulate pwm.yaml --for 30ms --pins pins.vcd")
    assert changes(Path("pins.vcd").read_text(), "out") == [
        (0, 1),
        (1_500_000, 0),
        (20_000_000, 1),
        (21_500_000, 0),
    ]


@each_release
def test_released_task_files_pass_with_todays_stock_hyplets(release):
    files = [shutil.copy(path, ".") for path in frozen(release, "tasks").glob("*.yaml")]
    assert files
    for file in files:
        pc(f"offletctl check {file}")


@each_release
def test_a_released_report_is_read_and_its_keys_are_still_written(release):
    path = frozen(release, "report.json")
    saved = json.loads(path.read_text())
    assert pc(f"offletctl stats {path} --json").json == saved
    assert str(saved["cycles"]) in pc(f"offletctl stats {path}").out
    thread = pc(f"offletctl stats {path} --format cyclictest").json["thread"]["0"]
    assert thread["cycles"] == saved["lateness_ns"]["samples"]
    assert "<svg" in pc(f"offletctl stats {path} --format svg").out
    pc(f"set -o pipefail; offletctl stats {path} --format prometheus | promtool check metrics")

    today = pc(f"offletctl simulate {frozen(release, 'tasks/pwm.yaml')} --for 30ms --json").json
    assert set(saved) <= set(today) and set(saved["lateness_ns"]) <= set(today["lateness_ns"])


@each_release
def test_the_library_keeps_its_soname_and_every_released_symbol(release):
    library = build.NATIVE / "libofflet/libofflet.so.1"
    assert "soname: [libofflet.so.1]" in pc(f"readelf -d {library}").out
    exported = pc(f"nm -D --defined-only {library}").out.replace("@@", "@").split()
    assert set(frozen(release, "symbols.txt").read_text().split()) <= set(exported)


def test_a_checkout_that_lacks_a_release_is_told_how_to_get_it(monkeypatch):
    monkeypatch.setitem(releases.RELEASES, "0.0.1", "1" * 40)
    with pytest.raises(LabError, match="can't find release 0.0.1.*git fetch --unshallow"):
        releases.export("0.0.1", Path("source"))
