# SPDX-License-Identifier: MIT
"""The names of a task's values, parameters and lines, from the linker to `check`."""

from pathlib import Path

import pytest
from harness import pc
from test_simulate import capture

HEADER = "#include <offlet/hyplet.h>\n"
STEP = "long step(void) { return 0; }\n"


def build(first, second, params=""):
    Path("a.c").write_text(HEADER + first + STEP)
    Path("b.c").write_text(HEADER + second)
    pc("hyplet-cc -o own.so a.c b.c")
    Path("task.yaml").write_text(
        "rate: 1kHz\nofflet: {type: poller, outputs: {out: A}}\n"
        f"hyplet: {{file: ./own.so, params: {{{params}}}}}\n"
    )


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("HYP_VALUE(long, n);", "HYP_VALUE(double, n);", "declares the value 'n' twice"),
        ("HYP_PARAM(long, n, 1);", "HYP_PARAM(long, n, 2);", "declares the parameter 'n' twice"),
        ("HYP_VALUE(long, seq);", "", "every row already has a 'seq'"),
    ],
)
def test_two_of_one_name_are_refused(first, second, message):
    build(first, second)
    assert message in pc("offletctl check task.yaml", 1).err
    assert message in pc("offletctl simulate task.yaml --for 1ms", 1).err


def test_a_name_that_is_not_ambiguous_may_come_twice():
    build("HYP_OUTPUT(out); HYP_PARAM(long, n, 1);", "HYP_OUTPUT(out); HYP_VALUE(long, n);", "n: 5")
    report = pc("offletctl simulate task.yaml --for 1ms --json").json
    assert (report["params"], report["values"]) == ({"n": 5}, {"n": 0})


def test_letter_case_is_ignored_only_where_it_tells_nothing_apart():
    build("HYP_PARAM(long, gain, 1);", "HYP_PARAM(long, Gain, 2);", "GAIN: 5")
    assert "could be more than one parameter" in pc("offletctl check task.yaml", 1).err
    pc("sed -i s/GAIN/Gain/ task.yaml")
    params = pc("offletctl simulate task.yaml --for 1ms --json").json["params"]
    assert params == {"gain": 1, "Gain": 5}


def check_poller(side, names, options="", status=0):
    lines = ", ".join(f"{name}: LINE_{name}" for name in names)
    Path("task.yaml").write_text(f"rate: 1kHz\nofflet: {{type: poller, {side}: {{{lines}}}}}\n")
    return pc(f"offletctl check task.yaml {options}", status)


@pytest.mark.parametrize("name", ["seq", "time_ns"])
def test_an_input_that_is_a_column_needs_a_name_of_its_own(name):
    assert f"every row already has a '{name}'" in check_poller("inputs", [name], status=1).err


@pytest.mark.parametrize("side", ["inputs", "outputs"])
def test_check_warns_when_bits_are_not_in_the_order_of_their_numbers(side):
    names = [f"d{n}" for n in range(12)]
    result = check_poller(side, names)
    assert result.out == "task.yaml: ok\n" and "task.yaml:2:" in result.err
    assert "warning: bits follow the names' alphabetical order, so 'd2' is bit 4" in result.err
    (checked,) = check_poller(side, names, "--json").json["files"]
    assert checked["ok"] and [warning["line"] for warning in checked["warnings"]] == [2]
    assert check_poller(side, [f"d{n:02}" for n in range(12)]).err == ""
    assert check_poller(side, ["a2", "b1", "x9_dir", "x9_en"]).err == ""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["", "-flto"])
def test_declarations_outlast_the_linkers_garbage_collection(compiler, flags):
    Path("own.c").write_text(
        HEADER + "HYP_PARAM(long, gain, 2); HYP_VALUE(long, level); HYP_VALUE(long, idle);\n"
        "long step(void) { level = gain; hyp_emit(); return 0; }\n"
    )
    flags += " -ffunction-sections -fdata-sections -Wl,--gc-sections -Wall -Werror"
    pc(f"CC={compiler} hyplet-cc {flags} -o own.so own.c")
    Path("task.yaml").write_text(
        "rate: 1kHz\nofflet: timer\nhyplet: {file: ./own.so, params: {gain: 7}}\n"
    )
    out = pc("offletctl simulate task.yaml --for 1ms --format csv").out
    assert out == "time_ns,seq,level,idle\n0,0,7,0\n"


PAIR = "HYP_OPTIONAL_OUTPUT(clock); HYP_OPTIONAL_INPUT(answer); HYP_GOES_WITH(answer, clock);"


def wire_pair(lines, status=0):
    Path("own.c").write_text(
        f"{HEADER}{PAIR} HYP_VALUE(long, masks);\n"
        "long step(void) { masks = 10 * clock + answer; return 0; }\n"
    )
    pc("hyplet-cc -o own.so own.c")
    Path("task.yaml").write_text(
        f"rate: 1kHz\nofflet: {{type: poller, {lines}}}\nhyplet: ./own.so\n"
    )
    Path("in.vcd").write_text(capture(["C"], [(0, 0, 0)], 1000))
    return pc("offletctl simulate task.yaml --input in.vcd --json", status)


@pytest.mark.parametrize(
    ("lines", "masks"),
    [
        ("outputs: {busy: A}", 0),
        ("outputs: {busy: A, clock: B}, inputs: {answer: C}", 21),
    ],
)
def test_optional_lines_have_masks_only_if_wired(lines, masks):
    assert wire_pair(lines).json["values"] == {"masks": masks}


@pytest.mark.parametrize(
    ("lines", "cause", "remedy"),
    [
        ("outputs: {clock: A}", "'clock' is wired without 'answer'", "to the poller's inputs"),
        ("inputs: {answer: A}", "'answer' is wired without 'clock'", "to the poller's outputs"),
        ("outputs: {clok: A}, inputs: {answer: B}", "no output 'clok'", "did you mean 'clock'?"),
    ],
)
def test_half_of_a_pair_is_refused(lines, cause, remedy):
    err = wire_pair(lines, status=1).err
    assert cause in err and remedy in err and err.count("task.yaml:") == 1


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (
            "HYP_OUTPUT(out); HYP_OPTIONAL_INPUT(a); HYP_GOES_WITH(a, out);",
            "",
            "'out' is not optional",
        ),
        ("HYP_OPTIONAL_OUTPUT(out); HYP_GOES_WITH(b, out);", "", "'b' is not optional"),
        (PAIR, "HYP_OPTIONAL_OUTPUT(out); HYP_GOES_WITH(answer, out);", "goes with two lines"),
    ],
)
def test_a_pair_that_makes_no_sense_is_refused(first, second, message):
    build(first, second)
    assert message in pc("offletctl check task.yaml", 1).err
