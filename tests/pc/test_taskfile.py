# SPDX-License-Identifier: MIT
"""Task files as people write them."""

from pathlib import Path

import pytest
from harness import pc, source

PLAIN = """\
rate: 20kHz
offlet:
  type: poller
  inputs:
    a: {line: A, bias: pull-up}
    b: {line: B, bias: pull-up}
hyplet:
  file: quadrature
  params: {window_ns: 1000}
"""
CAPTURE = "$timescale 1us $end $var wire 1 a A $end $var wire 1 b B $end $enddefinitions $end #0 0a 0b #100 1a #200 1b #1000\n"
TIMER = "offlet: {type: timer}\n"
SONAR = "period: 60ms\nofflet:\n  type: ultrasonic\n  trigger: A\n"
GATE = "period: 10ms\nofflet:\n  type: infrared\n  emitter: A\n"
BOUNCY = "{line: B, debounce: 5ms}"


def replay(content, name="task.yaml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("in.vcd").write_text(CAPTURE)
    return pc(f"offletctl simulate {name} --input in.vcd --json").json


def errors(content):
    Path("task.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return pc("offletctl check task.yaml", 1).err


SPELLINGS = {
    "crlf": PLAIN.replace("\n", "\r\n"),
    "bom": "\ufeff" + PLAIN,
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16-be, no bom": PLAIN.encode("utf-16-be"),
    "utf-16-le, no bom": PLAIN.encode("utf-16-le"),
    "utf-16, tab before a comment": (PLAIN + "\t# note\n").encode("utf-16"),
    "utf-16, near the size limit": ("# " + "漢😀" * 10000 + "\n" + PLAIN).encode("utf-16"),
    "cr": PLAIN.replace("\n", "\r"),
    "no-break spaces": PLAIN.replace("  ", "\u00a0 ").replace("rate: ", "rate:\u00a0"),
    "markers": f"%YAML 1.1\n---\n{PLAIN}...\n",
    "no last newline": PLAIN.rstrip(),
    "tab before a comment": PLAIN + "\t# note\n",
    "anchors": PLAIN.replace("a: {", "a: &x {").replace(
        "b: {line: B, bias: pull-up}", "b: {<<: *x, line: B}"
    ),
    "order and flow": "{hyplet: {params: {window_ns: '1000'}, file: quadrature}, offlet: {inputs: "
    '{b: {bias: pull-up, line: B}, a: {line: "A", bias: pull-up}}, type: poller}, rate: "20000"}',
    "letter case": PLAIN.replace("rate", "RATE")
    .replace("poller", "Poller")
    .replace("pull-up", "PULL-UP")
    .replace("type", "Type"),
    **{
        rate: PLAIN.replace("20kHz", rate)
        for rate in ["20 kHz", "20khz", "20000", "0.02MHz", "2e4 Hz", "20_000"]
    },
    **{
        time: PLAIN.replace("rate: 20kHz", f"period: {time}")
        for time in ["50µs", "50μs", "0.05 ms", "50\u00a0us", "50000ns"]
    },
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_result(spelling):
    expected = replay(PLAIN)
    assert (expected["cycles"], expected["values"]["position"]) == (21, 2)
    assert replay(SPELLINGS[spelling], "task.yml") == expected


@pytest.mark.parametrize(
    ("text", "place", "cause", "remedy"),
    [
        ("rat: 1kHz\n" + TIMER, "1:1", "unknown key 'rat'", "did you mean 'rate'?"),
        ("rate: 1kHz\nRate: 2kHz\n" + TIMER, "2:1", "repeated", "line 1"),
        ("period: 50\n" + TIMER, "1:9", "no unit", "50us"),
        ("rate: 1mhz\n" + TIMER, "1:7", "millihertz or megahertz", "MHz"),
        ("period: 0,5ms\n" + TIMER, "1:9", "comma", "point"),
        ("{period: 1,5ms, offlet: timer}", "1:12", "comma", "point"),
        ("rate: 1kHz\nofflet:\n\ttype: timer\n", "3:1", "tab", "spaces"),
        ("rate: 1kHz\nperiod: 1ms\n" + TIMER, "2:9", "both 'rate' and 'period'", "keep one"),
        (
            "period: 50us\nbudget: 80us\n" + TIMER,
            "2:9",
            "budget 80us exceeds period 50us",
            "line 1",
        ),
        ("rate: 2MHz\n" + TIMER, "1:7", "faster than 1MHz", "rate: max"),
        ("rate: -5\n" + TIMER, "1:7", "negative", "20kHz"),
        (
            "rate: 1kHz\nphase: 1ms\n" + TIMER,
            "2:8",
            "not less than the period",
            "within one period",
        ),
        ("rate: 1kHz\ncpu: 010\n" + TIMER, "2:6", "octal", "leading zero"),
        ("rate: 1kHz\nofflet: {type: pollr}", "2:16", "unknown offlet type", "'poller'"),
        ("rate: 1kHz\nofflet: {type: timer, echo: X}", "2:23", "has no 'echo'", "change the type"),
        (
            "period: 50ms\nofflet: {type: ultrasonic, trigger: A, echo: B}",
            "1:9",
            "under 60ms",
            "allow_short_period",
        ),
        (
            "period: 1s\nofflet: {type: ultrasonic, trigger: A, echo: A}",
            "2:37",
            "also used for",
            "its own",
        ),
        (
            "period: 1s\nofflet: {type: ultrasonic, trigger: A, echo: B, temperature: 68F}",
            "2:62",
            "unknown unit",
            "20C",
        ),
        (SONAR + "  echo: B\n  range: 6", "6:10", "no unit", "4.5m"),
        (SONAR + "  echo: B\n  range: 1cm", "6:10", "can't be 1cm", "2cm to 20m"),
        (SONAR + "  echo: B\n  range: 15m", "1:9", "under 88ms", "raise the period"),
        (SONAR + "  echo: B\n  trigger_width: 0us", "6:18", "out of range", "1us to 10ms"),
        (SONAR + f"  echo: {BOUNCY}", "5:29", "hide near echoes", "remove 'debounce'"),
        (GATE + f"  receiver: {BOUNCY}", "5:33", "don't fit in 10ms", "lower one"),
        (f"rate: 1kHz\nofflet: {{type: timer, toggle: {BOUNCY}}}", "2:51", "an output", "remove"),
        (PLAIN.replace("bias: pull-up", "debounce: 2s", 1), "5:28", "out of range", "up to 1s"),
        (f"interrupt: {{line: {BOUNCY}}}\nhyplet: pwm", "1:39", "can't be debounced", "'limit'"),
        (
            f"interrupt: {{irq: 3}}\nofflet: {{type: poller, inputs: {{signal: {BOUNCY}}}}}\nhyplet: pulse",
            "2:61",
            "only at interrupts",
            "a rate or a timer",
        ),
        (PLAIN.replace("    b:", "    c:"), "8:9", "input 'b' is not wired", "b: GPIO5"),
        (PLAIN.replace("window_ns", "windw_ns"), "9:12", "unknown parameter", "'window_ns'"),
        (PLAIN.replace("1000", "1.5"), "9:23", "whole number", "long"),
        (PLAIN.replace("quadrature", "quad"), "8:9", "no stock hyplet", "quadrature"),
        ("interrupt: {line: A, irq: 3}\nhyplet: pwm", "1:27", "both 'line' and 'irq'", "keep one"),
        ("rate: 1kHz\n" + TIMER + "---\nrate: 2kHz\n", "4:1", "second document", "own file"),
        ("rate:1kHz\n", "1:1", "needs keys and values", "space after the colon"),
        ("", "1:1", "empty", "rate: 1kHz"),
        ("period: 50µs\n".encode("latin-1"), "1:11", "not UTF-8", "UTF-8"),
    ],
)
def test_an_error_has_a_place_a_caret_and_a_remedy(text, place, cause, remedy):
    lines = errors(text).splitlines()
    at = next(i for i, line in enumerate(lines) if cause in line)
    assert lines[at].startswith(f"task.yaml:{place}: error: ")
    assert lines[at + 2].index("^") == len("      | ") + int(place.split(":")[1]) - 1
    assert lines[at + 3].startswith("hint: ") and remedy in lines[at + 3]


def test_an_error_in_utf_16_shows_its_line_as_in_utf_8():
    text = "description: 漢😀\r\nperiod: 50 µ\r\n" + TIMER
    assert "    2 | period: 50 µ\n" in errors(text)
    assert errors(text.encode("utf-16")) == errors(text)


def test_half_a_utf_16_character_is_refused():
    assert "task.yaml:2:22: error: byte" in errors(("rate: 1kHz\n" + TIMER).encode("utf-16")[:-1])


def test_all_errors_come_in_one_pass_in_order():
    text = "budgt: 1us\nofflet:\n\ttype: poller\n\tinputs: {a: {line: A, bias: up}}\nperiod: 5\n"
    assert [line.split(":")[1] for line in errors(text).splitlines() if "error:" in line] == [
        "1",
        "3",
        "4",
        "4",
        "5",
    ]
    assert len(pc("offletctl check --json task.yaml", 1).json["files"][0]["errors"]) == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * 70000, "over 64 KiB"),
        ("a: " + "[" * 5000, "16 levels"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases expand",
        ),
        ("a: &a [*a]", "no finished anchor"),
    ],
    ids=["size", "depth", "explosion", "cycle"],
)
def test_a_monster_is_refused(text, cause):
    assert cause in errors(text)


def test_a_no_break_space_within_a_value_is_kept():
    report = replay("description:\u00a0Note:\u00a0slow\n" + PLAIN)
    assert report["description"] == "Note:\u00a0slow"


def test_control_characters_never_reach_the_terminal():
    assert "\033" not in errors('"\\e[2Jrate": 1kHz\n')


def test_the_ready_tasks_are_valid():
    result = pc(f"offletctl check {source('tasks')}/*.yaml")
    assert result.out.count(": ok") == len(list(source("tasks").glob("*.yaml"))) > 0
    assert result.err == ""
