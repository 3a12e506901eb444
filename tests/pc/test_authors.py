# SPDX-License-Identifier: MIT
"""A hyplet under its author's tools: assert(), gdb, sanitizers, coverage and unit tests."""

import re
from pathlib import Path

import pytest
from harness import pc, source

FLAGS = "$(pkg-config --cflags --libs offlet-hyplet)"
SIMULATE = "offletctl simulate task.yaml --for 5ms"
HEAD = (
    "#include <assert.h>\n#include <string.h>\n#include <offlet/hyplet.h>\nHYP_PARAM(long, n, 0);\n"
)
FIRST_LINE = HEAD.count("\n") + 1


def build(code, flags="", compiler="cc", name="own"):
    Path(f"{name}.c").write_text(HEAD + code)
    Path("task.yaml").write_text("rate: 1kHz\nhyplet: ./own.so\n")
    pc(f"CC={compiler} hyplet-cc {flags} -o {name}.so {name}.c")


def simulate(n, status):
    return pc(f"{SIMULATE} --set 2ms:n={n} --json", status)


def place(fault):
    return Path(fault["file"]).name, fault["line"]


def test_an_assertion_ends_the_call_and_stays_text():
    build('long step(void) { assert(n % 2 == 0 && "%s\x1b[2J é\\""); hyp_print("on"); return 0; }')
    result = simulate(1, 1)
    report, fault = result.json, result.json["fault"]
    assert (fault["reason"], fault["symbol"], place(fault)) == (
        "assert",
        "step",
        ("own.c", FIRST_LINE),
    )
    assert fault["assertion"] == 'n % 2 == 0 && "%s\x1b[2J é\\""'
    assert (report["cycles"], report["faults"], result.err.count("on\n")) == (2, 1, 2)

    Path("saved.json").write_text(result.out)
    shown = pc(f"{SIMULATE} --set 2ms:n=1; offletctl stats saved.json", None)
    assert shown.out.count('assert(n % 2 == 0 && "%s\\x1b[2J é') == 2
    assert "\x1b" not in shown.out + shown.err


def test_a_long_assertion_is_cut_between_characters_and_ndebug_removes_it():
    code = f'long step(void) {{ assert(!n && "{"é" * 400}"); return 0; }}'
    build(code)
    assert simulate(1, 1).json["fault"]["assertion"] == '!n && "' + "é" * 124
    build(code, "-DNDEBUG")
    assert simulate(1, 0).json["fault"] is None


def test_an_assertion_with_wild_strings_still_fails_cleanly():
    build("long step(void) { __assert_fail((char *)8, (char *)-1, 7, 0); }")
    fault = simulate(0, 1).json["fault"]
    assert (fault["reason"], fault["assertion"], fault["file"]) == ("assert", None, None)


def test_a_members_assertion_fails_its_circuit():
    build("long step(void) { assert(n < 3); return 0; }")
    Path("task.yaml").write_text(
        "tasks:\n  one: {rate: 1kHz, hyplet: ./own.so}\n  two: {rate: 1kHz, hyplet: ./own.so}\n"
    )
    fault = pc(f"{SIMULATE} --set 1ms:two.n=3 --json", 1).json["fault"]
    assert (fault["task"], fault["detail"]) == ("task:two", "assert(n < 3) failed")


def test_a_program_that_links_the_library_keeps_libcs_assert():
    Path("main.c").write_text(
        "#include <assert.h>\n#include <offlet/offlet.h>\nint main(void) { assert(hyp_gettime() < 0); }"
    )
    err = pc("cc main.c $(pkg-config --cflags --libs offlet) && ./a.out; exit", 134).err
    assert "a.out: main.c:3: main: Assertion `hyp_gettime() < 0' failed" in err


def gdb(*commands, options=""):
    words = " ".join(f"-ex '{command}'" for command in ["set breakpoint pending on", *commands])
    return pc(f"gdb -batch {words} --args {SIMULATE} {options} 2>&1").out


def test_no_call_is_a_runaway_under_gdb():
    """The loop takes several times the CPU time at which the watchdog would cut it off."""
    build(
        "volatile long x; long step(long now) { for (long i = 0; !now && i < n; i++) x = (x + i) / n; return 0; }",
        "-O0",
    )
    options = "--set 0s:n=100000000"
    assert "runaway" in pc(f"{SIMULATE} {options}", 1).err
    out = gdb("break own.c:step", "run", "stepi", "delete", "continue", options=options)
    assert "exited normally" in out and "SIG" not in out


def test_gdb_stops_at_an_assertion_with_the_whole_backtrace():
    build("long step(void) { assert(n); return 0; }", "-O0")
    out = gdb("run", "backtrace", "continue")
    assert re.search(
        rf"SIGABRT.* step \(\) at own.c:{FIRST_LINE}.* simulate_main \(.*assert\(n\) failed",
        out,
        re.DOTALL,
    )


ERRORS = """static char table[8]; static volatile int top = 2147483647; static char *volatile at = table;
long step(long now) { char local[8] = {0}; char *volatile near = local;
    if (n == 1) at[8] = 1;
    if (n == 2) near[8] = 1;
    if (n == 3) top += (int)n;
    memcpy(local, table, now & 7); hyp_print("%ld", n); return strlen(local); }
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("sanitizer", "findings"),
    [
        ("address", {1: "global-buffer-overflow", 2: "stack-buffer-overflow"}),
        ("undefined", {3: "signed integer overflow"}),
        ("address,undefined", {1: "global-buffer-overflow", 3: "signed integer overflow"}),
    ],
)
def test_a_sanitizers_finding_fails_the_task(compiler, sanitizer, findings):
    build(ERRORS, f"-O1 -fsanitize={sanitizer}", compiler)
    assert simulate(0, 0).err == "0\n" * 5
    for n, finding in findings.items():
        result = simulate(n, 1)
        fault = result.json["fault"]
        assert (fault["reason"], place(fault)) == ("sanitizer", ("own.c", FIRST_LINE + 1 + n))
        assert finding in result.err and f"own.c:{fault['line']}" in result.err
        assert "WARNING" not in result.err


def test_a_sanitized_plant_runs_beside_plain_hyplets_and_a_piped_feed():
    build(ERRORS, "-fsanitize=address")
    command = (
        f"printf 'value\\n1\\n2\\n' | offletctl simulate {source('tasks/player.yaml')} --feed -"
    )
    rows = pc(f"{command} --plant task.yaml --format csv").rows
    assert [row["out"] for row in rows] == ["1", "2"]
    assert "sanitizer in step()" in pc(f"{command} --plant task.yaml --set 0s:plant:n=1", 1).err
    piped = 'echo "{rate: 1kHz, hyplet: $PWD/own.so}" | offletctl simulate /dev/stdin --for 1ms'
    assert "save it as a file" in pc(piped, 1).err


def test_other_faults_and_refusals_are_as_ever_under_a_sanitizer():
    build(
        "long step(void) { assert(n != 1); return n ? *(volatile long *)n : 0; }",
        "-fsanitize=address",
    )
    for n, reason in [(1, "assert"), (4096, "memory")]:
        result = simulate(n, 1)
        assert result.json["fault"]["reason"] == reason and "==" not in result.err
    build("#include <stdlib.h>\nlong step(void) { return (long)malloc(n); }", "-fsanitize=address")
    assert "uses malloc" in simulate(0, 1).err


@pytest.mark.parametrize(
    ("compiler", "flag", "counts"),
    [
        ("gcc", "--coverage", "*.gcda"),
        ("clang", "--coverage", "*.gcda"),
        ("clang", "-fprofile-instr-generate", "*.profraw"),
    ],
)
def test_coverage_is_written_even_after_a_fault(compiler, flag, counts):
    build("long step(void) { assert(!n); return 0; }", f"{flag} -s", compiler)
    assert f"build it without {flag}" in pc("offletctl check task.yaml", 1).err
    assert list(Path().glob(counts)) == []
    assert simulate(1, 1).json["fault"]["reason"] == "assert"
    assert [path.stat().st_size > 0 for path in Path().glob(counts)] == [True]


def test_only_simulate_takes_instruments():
    build(ERRORS, "-fsanitize=address,undefined --coverage")
    simulate(0, 0)
    for verb in ("check", "run"):
        err = pc(f"offletctl {verb} task.yaml", 1).err
        assert "without -fsanitize=address and -fsanitize=undefined and --coverage" in err
        assert "uses" not in err
    build(ERRORS, "--guest -fsanitize=undefined")
    assert "without -fsanitize=undefined" in pc("offletctl check task.yaml", 1).err
    build(ERRORS, "-fsanitize=thread")
    assert "without -fsanitize=thread" in simulate(0, 1).err


# n is in KiB. The rows fill the ring, so the simulator has to write them out from that depth.
GROWS = """HYP_VALUE(long, depth);
static __attribute__((noinline)) void fill(void) { for (int i = 0; i < 5000; i++) hyp_emit(); }
long step(void) { volatile char *room = __builtin_alloca(n * 1024 + 1); room[0] = 1;
    if (n) fill(); return room[0]; }
"""


def test_a_simulation_has_a_held_cores_stack():
    build(GROWS)
    assert simulate(180, 0).err == ""
    tight = pc(f"{SIMULATE} --set 4ms:n=254 --format csv")
    assert "end of its stack" in tight.err and len(tight.rows) == 5000
    for kibibytes in (257, 4096, 100000):
        fault = simulate(kibibytes, 1).json["fault"]
        assert (fault["reason"], fault["symbol"]) == ("memory", "step")
        assert "overflowed its stack" in fault["detail"]


def test_a_sanitizer_gets_more_stack_but_not_an_endless_one():
    build(GROWS, "-fsanitize=address")
    assert simulate(300, 0).err == ""
    assert "overflowed its stack" in simulate(1100, 1).json["fault"]["detail"]


@pytest.mark.parametrize(
    "compiler", ["gcc -O0", "gcc -O2", "gcc -fsanitize=address", "clang -O0", "clang -O2"]
)
def test_a_frame_that_is_too_large_is_refused_though_the_run_would_not_overflow(compiler):
    compiler, flags = compiler.split()
    code = """long step(long now) { static volatile char kept[1 << 20]; volatile char big[%d << 10];
        big[sizeof(big) - 1 - n] = kept[n]; return big[sizeof(big) - 1]; }"""
    build(code % 300, flags, compiler)
    assert "step() in ./own.so has 300KiB of local variables" in simulate(0, 1).err
    build(code % 200, flags, compiler)
    simulate(0, 0)


UNIT_TEST = source("tests/programs/hyplet_unit_test.c")
TESTED = source("tests/hyplets/unit_tested.c")


@pytest.mark.parametrize("linked", [TESTED, f"-fsanitize=address {TESTED}", "./own.so"])
def test_a_unit_test_sees_what_every_service_was_asked(linked):
    pc(f"hyplet-cc -o own.so {TESTED} && cc -o unit {UNIT_TEST} {linked} {FLAGS}")
    result = pc("./unit; exit", 134)
    assert result.out == "passed\n"
    assert re.match(
        r"gain 1.5\ncount 7\n.*unit_tested.c:\d+: step: assert\(a >= 0\) failed\n", result.err
    )


def test_the_unit_tested_hyplet_calls_every_service():
    header = source("libofflet/include/offlet/hyplet.h").read_text()
    services = re.findall(r"(?m)^HYP_API .*?(hyp_\w+)\(", header)
    assert len(services) > 15
    assert [name for name in services if f"{name}(" not in TESTED.read_text()] == []


def test_a_task_gives_lines_their_own_masks_and_not_a_unit_tests():
    build("HYP_OPTIONAL_INPUT(a); HYP_VALUE(long, mask); long step(void) { mask = a; return 0; }")
    assert simulate(0, 0).json["values"] == {"mask": 0}
