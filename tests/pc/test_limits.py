# SPDX-License-Identifier: MIT
"""HYP_BUDGET and HYP_RANGE, from the compiler to `check` and `--set`."""

from pathlib import Path

import pytest
from harness import pc

HEADER = "#include <offlet/hyplet.h>\n#include <limits.h>\n#include <math.h>\n"
STEP = "long step(void) { return 0; }\n"
RANGES = """
HYP_RANGE(duty, -1, 0.5); HYP_PARAM(double, duty, 0);
HYP_PARAM(long, big, 0); HYP_RANGE(big, LONG_MIN, LONG_MAX - 1);
HYP_PARAM(long, count, 1); HYP_RANGE(count, 0.5, INFINITY);
"""


def build(first, second=""):
    Path("a.c").write_text(HEADER + first + STEP)
    Path("b.c").write_text(HEADER + second)
    pc("hyplet-cc -Wall -Werror -o own.so a.c b.c")


def write_task(params="", keys="rate: 1kHz"):
    Path("task.yaml").write_text(f"hyplet: {{file: ./own.so, params: {{{params}}}}}\n{keys}\n")


def test_a_range_has_both_its_ends_and_nothing_beyond():
    build(RANGES)
    for name, value in [("duty", -1), ("duty", 0.5), ("big", 2**63 - 2), ("count", 2**63 - 1)]:
        write_task(f"{name}: {value}")
        assert pc("offletctl simulate task.yaml --for 1ms --json").json["params"][name] == value
    for name, value, remedy in [
        ("duty", "0.5000000000000001", "give a number from -1 to 0.5"),
        ("duty", "-1.1", "give a number from -1 to 0.5"),
        ("big", 2**63 - 1, f"to {2**63 - 2}"),
        ("count", 0, "give 1 or more"),
    ]:
        write_task(f"{name}: {value}")
        error = pc("offletctl check task.yaml", 1).err
        assert error.startswith(f"task.yaml:1:{37 + len(name)}: error: {value} is out of range")
        assert remedy in error
        write_task()
        error = pc(f"offletctl simulate task.yaml --for 2ms --set 1ms:{name}={value}", 1).err
        assert "out of range" in error and remedy in error


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("HYP_RANGE(gain, 0, 1);", "", "'gain', which is not a parameter"),
        ("HYP_VALUE(long, n); HYP_RANGE(n, 0, 1);", "", "'n', which is not a parameter"),
        ("HYP_PARAM(double, x, 0); HYP_RANGE(x, 1, -1);", "", "an empty range for 'x'"),
        ("HYP_PARAM(double, x, 0); HYP_RANGE(x, NAN, 1);", "", "an empty range for 'x'"),
        ("HYP_PARAM(long, n, 0); HYP_RANGE(n, 0.2, 0.8);", "", "an empty range for 'n'"),
        ("HYP_PARAM(long, n, 0); HYP_RANGE(n, 1, 9);", "", "starts 'n' outside its own range"),
        ("HYP_PARAM(long, n, 0); HYP_RANGE(n, 0, 1);", "HYP_RANGE(n, 0, 2);", "two ranges"),
        ("HYP_BUDGET(1000);", "HYP_BUDGET(1000);", "two budgets"),
        ("HYP_BUDGET(0);", "", "a budget of 0 ns"),
        ("HYP_BUDGET(2e9);", "", "a budget of 2000000000 ns"),
    ],
)
def test_limits_that_make_no_sense_are_refused(first, second, cause):
    build(first, second)
    write_task()
    error = pc("offletctl check task.yaml", 1).err
    assert error.startswith("task.yaml:1:16: error: ") and cause in error and "hint: " in error


def test_a_declared_budget_is_only_the_default():
    build("HYP_BUDGET(30000);")
    for keys, budget_ns, grace_ns in [
        ("rate: 1kHz", 30_000, 30_000),
        ("rate: 1kHz\ngrace: 0us", 30_000, 0),
        ("rate: 1kHz\nbudget: 5us", 5_000, 20_000),
        ("period: 25us", 25_000, 25_000),
    ]:
        write_task(keys=keys)
        report = pc("offletctl simulate task.yaml --for 1ms --json").json
        assert (report["budget_ns"], report["grace_ns"]) == (budget_ns, grace_ns)


def stamps(path):
    """The ABI of each of a hyplet's declarations."""
    pc(f"objcopy -O binary --only-section hyp_declarations {path} records")
    return set(Path("records").read_bytes()[::64])


def test_only_a_hyplet_with_limits_needs_a_newer_offlet():
    build("HYP_PARAM(long, n, 0); void ask(void) { hyp_next(0); }")
    assert stamps("own.so") == {1}
    build("HYP_BUDGET(1000);")
    assert stamps("own.so") == {1, 2}


@pytest.mark.parametrize("compiler", ["clang", "g++ -x c++"])
def test_limits_outlast_other_compilers_and_the_linkers_garbage_collection(compiler):
    step = '#ifdef __cplusplus\nextern "C"\n#endif\n' + STEP
    Path("own.c").write_text(HEADER + RANGES + "HYP_BUDGET(7000);\n" + step)
    flags = "-Wall -Wextra -Werror -fdata-sections -Wl,--gc-sections -s"
    pc(f"CC='{compiler}' hyplet-cc {flags} -o own.so own.c")
    write_task()
    assert pc("offletctl simulate task.yaml --for 1ms --json").json["budget_ns"] == 7000
    write_task("count: 0")
    assert "give 1 or more" in pc("offletctl check task.yaml", 1).err
