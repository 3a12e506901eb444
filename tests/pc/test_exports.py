# SPDX-License-Identifier: MIT
"""Reports in other tools' formats, and offletctl's manners."""

import json
import re
import xml.dom.minidom
from pathlib import Path

import pytest
from harness import pc, source

HOSTILE = 'a"b\\c</text><script>\n\033[2J'


def save(path="report.json", **changes):
    """Four latenesses: 2, 2, 3 and 12 us."""
    histogram = [
        {"from_ns": ns, "to_ns": ns, "count": count}
        for ns, count in [(2000, 2), (3000, 1), (12000, 1)]
    ]
    lateness = {
        "samples": 4,
        "min": 2000,
        "mean": 4750.0,
        "max": 12000,
        "sum": 19000,
        "p50": 2000,
        "p99": 12000,
        "histogram": histogram,
    }
    report = {
        "name": "t",
        "runtime": "offline",
        "cpu": 3,
        "cycles": 4,
        "started": "2026-01-02T03:04:05Z",
        "lateness_ns": lateness,
    }
    Path(path).write_text(json.dumps(report | changes))


def test_cyclictest_json():
    save()
    result = pc("offletctl stats report.json --format cyclictest --buckets 10").json
    assert result["thread"] == {
        "0": {
            "histogram": {"2": 2, "3": 1},
            "cycles": 4,
            "min": 2,
            "max": 12,
            "avg": 4.75,
            "cpu": 3,
            "node": -1,
        }
    }
    assert (result["num_threads"], result["resolution_in_ns"], result["start_time"]) == (
        1,
        0,
        "Fri, 02 Jan 2026 03:04:05 +0000",
    )
    assert list(result)[:3] == ["file_version", "cmdline:", "rt_test_version:"]


def test_cyclictest_histogram():
    save()
    lines = pc("offletctl stats report.json --format histogram --buckets 10").out.splitlines()
    assert lines[1:16] == [
        "# Histogram", "000000 000000", "000001 000000", "000002 000002", "000003 000001",
        *(f"00000{us} 000000" for us in range(4, 10)), "# Min Latencies: 00002",
        "# Avg Latencies: 00004", "# Max Latencies: 00012", "# Histogram Overflows: 00001",
    ]  # fmt: skip


def test_cyclictests_formats_in_nanoseconds():
    save()
    result = pc("offletctl stats report.json --format cyclictest -N").json
    thread = result["thread"]["0"]
    assert thread["histogram"] == {"2000": 2, "3000": 1, "12000": 1}
    assert (thread["min"], thread["avg"], thread["max"]) == (2000, 4750, 12000)
    assert result["resolution_in_ns"] == 1

    text = pc("offletctl stats report.json --format histogram --nsecs --buckets 3000").out
    counts = [int(count) for count in re.findall(r"(?m)^\d+ (\d+)$", text)]
    assert (len(counts), counts[2000], sum(counts)) == (3000, 2, 2)
    assert "# Max Latencies: 12000\n# Histogram Overflows: 00002\n" in text


@pytest.mark.parametrize("option", ["", "--nsecs"])
def test_gnuplots_steps_show_a_run_that_is_wholly_under_a_microsecond(option):
    """OSADL's script plots the lines that aren't comments in this way."""
    bucket = {"from_ns": 96, "to_ns": 96, "count": 5000}
    save(lateness_ns={"samples": 5000, "max": 96, "histogram": [bucket]})
    pc(f"offletctl stats report.json --format histogram {option} | grep '^[0-9]' >steps")
    script = (
        "set terminal svg; unset key; set logscale y; set xrange [0:400]; set yrange [0.8:*];"
        " plot 'steps' with histeps"
    )
    curve = (
        pc(f'gnuplot -e "{script}"')
        .out.partition('id="gnuplot_plot_1"')[2]
        .partition("</g>\n\t</g>")[0]
    )
    assert len(set(re.findall(r"L[\d.]+,([\d.]+)", curve))) == 2


def test_prometheus():
    save()
    save("other.json", name=HOSTILE, board=HOSTILE)
    pc(
        "offletctl stats report.json other.json --output out.prom && promtool check metrics <out.prom"
    )
    lines = Path("out.prom").read_text().splitlines()
    for sample in [
        'bucket{task="t",le="2e-06"} 2',
        'bucket{task="t",le="1e-05"} 3',
        'bucket{task="t",le="+Inf"} 4',
        'sum{task="t"} 1.9e-05',
    ]:
        assert f"offlet_lateness_seconds_{sample}" in lines


def test_two_reports_of_one_task_are_two_series():
    save()
    save("again.json", cycles=9)
    save("other.json", name="u")
    text = pc("offletctl stats report.json other.json again.json --format prometheus").out
    pc("promtool check metrics", input=text.encode())
    series = [line.rsplit(" ", 1)[0] for line in text.splitlines() if line[0] != "#"]
    assert len(series) == len(set(series))
    assert re.findall(r"^offlet_cycles_total(.*)", text, re.MULTILINE) == [
        '{task="t",report="1"} 4',
        '{task="u"} 4',
        '{task="t",report="2"} 9',
    ]


def test_calls_over_budget_and_extra_calls_are_shown_if_the_report_has_them():
    save(over_budget=3, extra_calls=5, max_extra_lateness_ns=2500)
    save("old.json", name="old")
    text = pc("offletctl stats report.json").out
    assert "over_budget 3" in text and "5 calls for hyp_next(), at worst 2.5us late" in text
    metrics = pc("offletctl stats report.json old.json --format prometheus").out
    assert re.findall(r"^offlet_(?:over_budget|extra).*", metrics, re.MULTILINE) == [
        'offlet_over_budget_total{task="t"} 3',
        'offlet_extra_calls_total{task="t"} 5',
        'offlet_extra_lateness_max_seconds{task="t"} 2.5e-06',
    ]


def test_an_output_file_is_replaced_whole_and_keeps_its_link_and_mode():
    save()
    pc("mkdir real; echo old >real/out.prom; chmod 640 real/out.prom; ln -s real/out.prom out.prom")
    with open("out.prom") as reader:
        pc("offletctl stats report.json --output out.prom")
        assert reader.read() == "old\n"
    assert "offlet_cycles_total" in Path("real/out.prom").read_text()
    pc("ln -s new.svg real/plot.svg; umask 022; offletctl stats report.json --output real/plot.svg")
    assert pc("stat -c '%n %A' out.prom real/*").out.splitlines() == [
        "out.prom lrwxrwxrwx",
        "real/new.svg -rw-r--r--",
        "real/out.prom -rw-r-----",
        "real/plot.svg lrwxrwxrwx",
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    save()
    Path("out.prom").write_text("old")
    full = "trap '' XFSZ; ulimit -f 1; offletctl stats report.json --output out.prom"
    assert "can't write out.prom" in pc(full, 1).err
    assert Path("out.prom").read_text() == "old" and pc("ls -A").out == "out.prom\nreport.json\n"


def test_a_fifo_or_a_descriptor_is_written_as_a_stream():
    save()
    stats = "offletctl stats report.json --json --output"
    assert pc(f"mkfifo pipe; {stats} pipe & cat pipe; test -p pipe").json["cycles"] == 4
    assert pc(f"exec 3<>kept; {stats} /dev/fd/3; cat <&3").json["cycles"] == 4
    pc(f"echo first >log; {stats} /dev/stdout >>log")
    assert Path("log").read_text().startswith("first\n{")


def test_an_option_that_does_nothing_gets_a_warning():
    save()
    assert "--buckets is only for" in pc("offletctl stats report.json --buckets 5").err
    assert "--nsecs is only for" in pc("offletctl stats report.json -N").err
    assert "overrules --json" in pc("offletctl stats report.json --json --format svg").err


def test_the_plot_overlays_reports_and_keeps_names_as_text():
    save()
    save("other.json", name=HOSTILE, emulated=True)
    pc(
        "offletctl stats report.json other.json --output plot.svg && rsvg-convert plot.svg -o plot.png"
    )
    plot = xml.dom.minidom.parse("plot.svg")
    texts = [node.firstChild.data for node in plot.getElementsByTagName("text")]
    assert "emulated" in texts[0] and sum("max 12us" in text for text in texts) == 2
    assert not plot.getElementsByTagName("script")
    assert "\033" not in pc("offletctl stats other.json").out


def test_what_is_not_a_report_is_refused():
    Path("other.json").write_text("[1]")
    assert "not one of offletctl's reports" in pc("offletctl stats other.json", 1).err
    for cycles in (4.0, "4"):
        save(cycles=cycles)
        assert "'cycles' is not written as an integer" in pc("offletctl stats report.json", 1).err


@pytest.mark.parametrize(
    "bucket",
    [
        [2000, 2000, 2],
        {"from_ns": 2000, "to_ns": 2000, "count": "2"},
        {"from_ns": 2000, "to_ns": 2000, "count": 2.0},
        {"from_ns": 2000, "to_ns": "2000", "count": 2},
        {"from_ns": 2000, "count": 2},
    ],
)
def test_a_histogram_of_the_wrong_types_is_refused(bucket):
    sound = {"from_ns": 1000, "to_ns": 1000, "count": 1}
    save(lateness_ns={"samples": 3, "histogram": [sound, bucket]})
    result = pc("offletctl stats report.json --format prometheus", 1)
    assert "in report.json, bucket 2 of 'lateness_ns.histogram'" in result.err and not result.out


def test_every_verb_has_help_with_examples():
    verbs = re.findall(r"^  (\w+) ", pc("offletctl --help").out, re.MULTILINE)
    manual = source("docs/offletctl.1.scd").read_text()
    assert len(verbs) == 24
    for verb in verbs:
        text = pc(f"offletctl {verb} --help").out
        assert f"Examples:\n  offletctl {verb}" in text and f"*{verb}*" in manual
        assert [
            option
            for option in re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)
            if f"*{option}*" not in manual
        ] == []


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("stauts", 2, "did you mean 'status'?"),
        ("run x.yaml --for 5", 2, "--for: '5' has no unit"),
        ("run x.yaml --follow", 2, "not an option here"),
        ("run missing.yaml", 1, "can't open missing.yaml"),
        ("status", 1, "can't reach the daemon offletd"),
    ],
)
def test_a_mistake_on_the_command_line_says_what_to_do(words, status, message):
    assert message in pc(f"offletctl {words}", status).err


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sim", "simulate"),
        ("run --fa", "--fail-over"),
        ("stats --format s", "svg"),
        ("partition --b", "--board"),
    ],
)
def test_bash_completes(line, expected):
    script = f"COMP_WORDS=(offletctl {line}); COMP_CWORD={len(line.split())}; _offletctl offletctl; echo $COMPREPLY"
    assert pc(f". {source('tools/offletctl/offletctl.bash')}; {script}").out == expected + "\n"


def test_metrics_need_no_daemon_and_replace_their_file():
    Path("offlet.prom").write_text("old")
    pc(
        "ln offlet.prom old; DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/no-bus offletctl metrics --output offlet.prom"
    )
    assert "\nofflet_daemon_up 0\n" in Path("offlet.prom").read_text()
    assert Path("old").read_text() == "old"
    pc("promtool check metrics <offlet.prom")
