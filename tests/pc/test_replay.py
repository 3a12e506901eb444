# SPDX-License-Identifier: MIT
"""How a simulation begins and ends, and that all that it records comes out."""

import re
from pathlib import Path

import pytest
from harness import pc
from test_simulate import capture, nec, poller, pulses, ready, simulate

TIMER = "rate: 1kHz\nofflet: timer\nhyplet: ./own.so\n"


def build(code):
    pc("hyplet-cc -o own.so -x c - -x none", input=f"#include <offlet/hyplet.h>\n{code}".encode())


def levels(result):
    return [(int(row["time_ns"]) // 1000, int(row["a"])) for row in result.rows]


def changes_only(body, names=("A",)):
    head = "".join(f"$var wire 1 {name.lower()} {name} $end " for name in names)
    return f"$timescale 1 us $end {head}$enddefinitions $end\n{body}\n"


@pytest.mark.parametrize(
    ("end", "seen_us"), [("#1503 1a", 2000), ("#1503 1a #1504", 2000), ("#3000 1a", 3000)]
)
def test_a_cycle_sees_the_captures_last_edge(end, seen_us):
    result = simulate(poller("a: A", "1kHz"), changes_only(f"#0 0a {end}"))
    assert levels(result) == [(0, 0), (seen_us, 1)]


def test_a_capture_with_nothing_left_to_see_ends_at_its_last_time():
    report = simulate(poller("a: A", "1kHz"), changes_only("#0 0a #500 1a #2500"), "--json").json
    assert (report["cycles"], report["elapsed_ns"]) == (3, 2_500_000)


def test_a_sonar_sees_an_echo_end_with_the_file_and_invents_none_after_it():
    echo = "#0 0gpio24 #500 1gpio24 #10500"
    task = ready("ultrasonic")
    rows = simulate(task, changes_only(f"{echo} 0gpio24", ["GPIO24"])).rows
    assert [(row["status"], row["echo_ns"]) for row in rows] == [("ok", "10000000")]
    assert simulate(task, changes_only(echo, ["GPIO24"])).rows == []


def test_a_remotes_frame_is_decoded_if_the_file_ends_on_its_last_edge():
    *changes, _ = nec([[0x40, 0xBF, 0x10, 0xEF]]).splitlines()
    rows = simulate(ready("nec"), "\n".join(changes)).rows
    assert [(row["address"], row["command"]) for row in rows] == [("64", "16")]


def test_a_run_lasts_all_of_for_with_the_last_levels_held():
    report = simulate(
        poller("a: A", "1kHz"), changes_only("#0 0a #1500 1a"), "--for 1s --json"
    ).json
    assert (report["cycles"], report["elapsed_ns"], report["values"]) == (1000, 10**9, {"a": 1})


@pytest.mark.parametrize("end", ["--for 20.5ms", "--input end.vcd"])
def test_the_last_pulse_is_whole(end):
    Path("end.vcd").write_text(changes_only("#0 0a #20500"))
    simulate(ready("pwm"), options=f"{end} --pins pins.vcd")
    assert pulses("out") == [(0, 1500), (20000, 1500)]


@pytest.mark.parametrize(
    ("body", "expected", "warning"),
    [
        (
            "#5003 1a #6503 0a #9003 1a",
            [(0, 1), (7000, 0), (10000, 1)],
            "high at 5ms, holds from time 0",
        ),
        ("#0 0b #5003 1a", [(0, 0), (6000, 1)], "it is low until its first value"),
        ("#0 xa #5003 1a", [(0, 0), (6000, 1)], "it is low until its first value"),
        ("#0 0b #2000", [(0, 0)], "it is low until its first value"),
    ],
)
def test_a_starting_level_that_is_a_guess_gets_a_warning(body, expected, warning):
    result = simulate(poller("a: A", "1kHz"), changes_only(body, "AB"))
    assert levels(result) == expected
    assert "warning: in.vcd gives no starting level for 'A'" in result.err and warning in result.err


@pytest.mark.parametrize("body", ["#0 1a #9", "1a #9", "#5 $dumpvars 1a $end #9"])
def test_a_starting_level_that_is_given_gets_no_warning(body):
    result = simulate(poller("a: A"), changes_only(body))
    assert levels(result) == [(0, 1)] and "warning" not in result.err


def test_asking_for_a_call_at_once_for_ever_still_ends():
    build("long step(long now_ns) { hyp_next(now_ns); return 0; }")
    Path("task.yaml").write_text(TIMER)
    report = pc("timeout -s KILL 60 offletctl simulate task.yaml --for 5ms --json").json
    assert (report["cycles"], report["missed"]) == (5, 0) and report["extra_calls"] > 5


def test_no_row_or_print_is_lost_however_many_a_call_makes():
    build(
        "HYP_VALUE(long, n); long step(void) { for (int i = 0; i < 100000; i++) {"
        ' if (++n % 50 == 0) hyp_print("at %ld", n); hyp_emit(); } return 0; }'
    )
    result = simulate(TIMER, options="--for 2ms --format csv")
    assert [int(row["n"]) for row in result.rows] == list(range(1, 200001))
    assert re.findall(r"^at (\d+)", result.err, re.MULTILINE) == [
        str(n) for n in range(50, 200001, 50)
    ]
    assert "lost 0" in result.err


def test_a_call_that_emits_for_ever_is_a_runaway():
    build("HYP_VALUE(long, n); long step(void) { for (;;) hyp_emit(); }")
    report = simulate(TIMER, options="--for 1ms --json --output /dev/null", status=1).json
    assert report["fault"]["reason"] == "runaway"


def test_sigrok_shows_a_hyplets_integers_exactly():
    values = [2**53 + 1, -(2**63), 2**63 - 1, -1, 0]
    build(
        "HYP_VALUE(long, lost); static int n; static const unsigned long all[] = {"
        + ", ".join(hex(value % 2**64) for value in values)
        + "}; long step(void) { lost = all[n++]; hyp_emit(); return 0; }"
    )
    simulate(TIMER, options="--for 5ms --output rows.vcd")
    assert [int(text) for text in re.findall(r"r(\S+) A", Path("rows.vcd").read_text())] == values

    out = pc("sigrok-cli -I vcd -i rows.vcd -O csv:label=channel").out
    names, *samples = (
        line.split(",") for line in out.splitlines() if "," in line and line[0] != ";"
    )
    assert names == ["lost_", *(f"lost[{bit}]" for bit in reversed(range(64)))]
    assert [int("".join(sample[1:]), 2) for sample in samples[::1000]] == [
        v % 2**64 for v in values
    ]

    result = simulate(poller("a: 'lost[63]'", "1kHz"), Path("rows.vcd").read_text())
    assert levels(result) == [(0, 0), (1000, 1), (2000, 0), (3000, 1), (4000, 0)]


def test_pins_on_stdout_are_not_mixed_with_anything_else():
    vcd = capture(["A"], [(0, 0, 0)], 40000)
    assert simulate(ready("pwm"), vcd, "--pins -").out.splitlines()[-1].startswith("#")
    assert "can't share stdout" in simulate(ready("pwm"), vcd, "--pins - --json", 1).err


def test_the_last_edge_outlasts_a_debounce():
    task = poller("a: {line: A, debounce: 5ms}", "1kHz")
    assert levels(simulate(task, changes_only("#0 0a #1503 1a"))) == [(0, 0), (7000, 1)]
