# SPDX-License-Identifier: MIT
"""simulate --set: parameters that change at simulated times."""

from pathlib import Path

import pytest
from harness import pc

ECHO = """#include <offlet/hyplet.h>
HYP_PARAM(long, whole, 7);
HYP_PARAM(double, real, 0.5);
HYP_PARAM(long, again_ns, 0);
HYP_VALUE(long, seen);
HYP_VALUE(double, seen_real);
HYP_VALUE(long, set_ns);
long step(long now_ns, long a, long b, long extra)
{
    seen = whole, seen_real = real, set_ns = hyp_last_set_ns();
    hyp_emit();
    if (again_ns && !extra)
        hyp_next(now_ns + again_ns);
    return 0;
}
"""


@pytest.fixture(autouse=True)
def echo_task(own_directory):
    pc("hyplet-cc -o echo.so -x c - -x none", input=ECHO.encode())
    Path("task.yaml").write_text("rate: 1kHz\nofflet: timer\nhyplet: ./echo.so\n")


def calls(options):
    rows = pc(f"offletctl simulate task.yaml --format csv {options}").rows
    return [
        (int(r["time_ns"]), int(r["seen"]), float(r["seen_real"]), int(r["set_ns"])) for r in rows
    ]


def test_changes_come_at_their_times_whatever_their_order():
    sets = "--set 3000001ns:whole=-3 --set 1ms:real=2.5 --set 1.5ms:whole=2 --set 1000us:whole=1"
    assert calls(f"--for 5ms {sets}") == [
        (0, 7, 0.5, 0),
        (1_000_000, 1, 2.5, 1_000_000),
        (2_000_000, 2, 2.5, 1_500_000),
        (3_000_000, 2, 2.5, 1_500_000),
        (4_000_000, -3, 2.5, 3_000_001),
    ]


def test_a_change_at_time_0_counts_as_a_set_and_extra_calls_see_changes():
    assert calls("--for 1ms --set 0:again_ns=400000 --set 400us:whole=8") == [
        (0, 7, 0.5, 1),
        (400_000, 8, 0.5, 400_000),
    ]


@pytest.mark.parametrize(
    ("sets", "status", "message"),
    [
        ("whole=1", 2, "write it like 500ms:target=200"),
        ("1ms:whole", 2, "is not TIME:KEY=VALUE"),
        ("5:whole=1", 2, "has no unit"),
        ("-1ms:whole=1", 2, "is negative"),
        ("1ms:hole=1", 1, "unknown parameter 'hole'; the task has whole, real, again_ns"),
        ("1ms:whole=1.5", 1, "parameter 'whole' is a long"),
        ("1ms:real=nan", 1, "parameter 'real' is a double"),
        ("1ms:whole=1 --set 1000us:whole=2", 1, "given twice"),
        ("5ms:whole=1", 1, "--set 5ms:whole=1 is too late for a run that ends at 5ms"),
    ],
)
def test_a_bad_change_is_refused_before_the_run(sets, status, message):
    result = pc(f"offletctl simulate task.yaml --for 5ms --output rows.csv --set {sets}", status)
    assert message in result.err and not result.out and not Path("rows.csv").exists()


def test_a_change_after_the_captures_end_is_an_error():
    Path("in.vcd").write_text("$timescale 1ms $end $enddefinitions $end #0 #2\n")
    command = "offletctl simulate task.yaml --input in.vcd --json --set 2ms:whole=1"
    assert pc(command).json["values"]["seen"] == 1
    assert "--set 1s:whole=2 is too late" in pc(f"{command} --set 1s:whole=2", 1).err
