# SPDX-License-Identifier: MIT
"""Hyplets in C++: their names, their refusals, and that each cure is one."""

import re
from pathlib import Path

import pytest
from harness import pc, source

HEAD = "#include <offlet/hyplet.h>\nHYP_PARAM(long, n, 0);\n"
CURES = "-fno-exceptions -fno-rtti -fno-threadsafe-statics"
STEP = 'extern "C" long step()'
COMPILERS = ["g++", "clang++"]


def build(code, flags, compiler="g++"):
    Path("own.cpp").write_text(HEAD + code)
    Path("task.yaml").write_text("rate: 1kHz\nhyplet: ./own.so\n")
    pc(f"CC={compiler} GUEST_CC=aarch64-linux-gnu-g++ hyplet-cc {flags} -o own.so own.cpp")


def simulate(status, options=""):
    return pc(f"offletctl simulate task.yaml --for 2ms --json {options}", status)


TIDY = "struct Tidy { ~Tidy() { hyp_wake(); } };"
NEEDS = {
    "exceptions": f"{TIDY} {STEP} {{ Tidy tidy; hyp_emit(); return 0; }}",
    "rtti": "struct Base { virtual long get() = 0; }; struct One : Base { long get() { return n; } };"
    f"One one; Base *volatile any = &one; {STEP} {{ return any->get(); }}",
    "threadsafe-statics": f"{STEP} {{ static long first = hyp_gettime(); return first; }}",
}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("feature", NEEDS)
def test_the_flag_that_a_refusal_names_cures_it(compiler, feature):
    flag = f"-fno-{feature}"
    others = CURES.replace(flag, "")
    build(NEEDS[feature], f"-O0 {others}", compiler)
    assert re.findall(r"-fno-[\w-]+", simulate(1).err) == [flag]
    build(NEEDS[feature], f"-O0 {CURES}", compiler)
    simulate(0)


@pytest.mark.parametrize(
    ("compiler", "flag"),
    [("g++", "-fno-use-cxa-atexit"), ("clang++", "-fno-c++-static-destructors")],
)
def test_a_static_object_is_built_and_its_destructor_has_a_cure(compiler, flag):
    code = (
        "HYP_VALUE(long, out); struct Tidy { long v; Tidy() : v(n + 7) {} ~Tidy() { hyp_emit(); } } tidy;"
        f"{STEP} {{ out = tidy.v; return 0; }}"
    )
    build(code, CURES, compiler)
    assert flag in simulate(1).err
    build(code, f"{CURES} {flag}", compiler)
    assert simulate(0).json["values"] == {"out": 7}


@pytest.mark.parametrize(
    ("refused", "words", "cured"),
    [
        (
            f"{STEP} {{ return (long)new long; }}",
            "operator new(unsigned long), but a hyplet has no heap",
            f"#include <new>\nlong room; {STEP} {{ return (long)new (&room) long; }}",
        ),
        (
            f"struct B {{ virtual ~B() {{}} }}; {STEP} {{ B b; return (long)&b + n; }}",
            "protected and not virtual",
            "class B { virtual void f() {} protected: ~B() = default; }; struct D final : B {};"
            f"{STEP} {{ D d; return (long)&d + n; }}",
        ),
        (
            f"#include <array>\nstd::array<long, 2> two; {STEP} {{ return two.at(n); }}",
            "in place of at()",
            f"#include <array>\nstd::array<long, 2> two; {STEP} {{ return two[n]; }}",
        ),
        (
            "long step(long, int) { return 0; }",
            "only the C++ function step(long, int)",
            'extern "C" long step(long, int) { return 0; }',
        ),
        (f"#include <iostream>\n{STEP} {{ std::cout << n; return 0; }}", "use hyp_print()", None),
        (
            f"long timeout(int); {STEP} {{ return timeout(1); }}",
            "timeout(int), which no source",
            None,
        ),
    ],
    ids=["new", "delete", "at", "mangled", "iostream", "undefined"],
)
def test_a_refusal_says_what_to_write_instead(refused, words, cured):
    build(refused, f"-O0 {CURES}")
    err = simulate(1).err
    assert words in err and "_Z" not in err
    if cured:
        build(cured, f"-O0 {CURES}")
        simulate(0)


def test_an_arm64_refusal_names_the_method():
    build(
        "namespace motor { struct Pid { __attribute__((noipa)) long run(long a) {"
        f'asm("svc #0"); return (long)new long; }} }}; }} {STEP} {{ return motor::Pid().run(n); }}',
        f"--guest {CURES}",
    )
    err = pc("offletctl check task.yaml", 1).err
    assert "motor::Pid::run(long) uses operator new" in err and "motor::Pid::run(long) at 0x" in err


def test_faults_and_assertions_name_the_method():
    build(
        "#include <array>\n#include <cassert>\nstd::array<long, 2> two; struct Pid { long run(long a) {"
        "assert(a != 1); return a == 2 ? two[a] : *(volatile long *)a; } };"
        f"{STEP} {{ return Pid().run(n); }}",
        f"-O0 -D_GLIBCXX_ASSERTIONS {CURES}",
    )
    result = simulate(1)
    assert (
        result.json["fault"]["symbol"] == "Pid::run(long)" and "in Pid::run(long) at" in result.err
    )
    fault = simulate(1, "--set 0s:n=1").json["fault"]
    assert (fault["assertion"], fault["line"]) == ("a != 1", 5) and "Pid::run(" in fault["symbol"]
    assert "size()" in simulate(1, "--set 0s:n=2").json["fault"]["assertion"]


MACROS = """#include <climits>
#include <cmath>
#include <offlet/test.h>
namespace {
constexpr int most = 9;
HYP_INPUT(a); HYP_OPTIONAL_INPUT(z); HYP_OUTPUT(out); HYP_OPTIONAL_OUTPUT(dir);
HYP_PARAM(long, width_ns, 1e6); HYP_RANGE(width_ns, 1, LONG_MAX);
HYP_PARAM(double, gain, most); HYP_RANGE(gain, -0.5, INFINITY);
HYP_VALUE(double, level); HYP_FEED(long, x); HYP_GOES_WITH(x, dir); HYP_BUDGET(2e3);
}
extern "C" long step() { level = gain + width_ns + x; return a | z | out | dir; }
"""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_macro_works_in_cplusplus(compiler):
    strict = f"-std=c++11 -Wall -Wextra -Wpedantic -Werror -I{source('libofflet/include')}"
    build(MACROS, f"{strict} {CURES}", compiler)
    Path("task.yaml").write_text(
        "rate: 1kHz\nofflet: {type: poller, inputs: {a: A}, outputs: {out: B}}\nhyplet: ./own.so\n"
    )
    Path("a.vcd").write_text(
        "$timescale 1ms $end $var wire 1 a A $end $enddefinitions $end #0 0a #5"
    )
    report = simulate(0, "--input a.vcd").json
    assert (report["values"], report["budget_ns"]) == ({"level": 1000009}, 2000)
    assert report["param_ranges"]["gain"]["least"] == -0.5
