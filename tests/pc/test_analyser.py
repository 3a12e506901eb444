# SPDX-License-Identifier: MIT
"""The static analyser, and hyplets' files that are not what they should be."""

from pathlib import Path

import pytest
from harness import pc, source

HARDENING = "-fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=2 -mbranch-protection=standard -Wl,-z,relro"
ORDINARY = """
#include <math.h>
#include <string.h>
HYP_PARAM(double, gain, 1.5);
HYP_VALUE(double, level);
static struct { long words[40]; } one, two;
long step(long now, long a, long b, long c) {
    char text[32];
    memcpy(text, &one, a & 31);
    two = one;
    switch (a) { case 0: b += 3; break; case 1: b *= 7; break; case 2: b /= c; break; case 5: b--; }
    level = sqrt(gain) * sin(now) + (long double)b / 3 + (__int128)now / b;
    hyp_print("%f %s", level, text);
    return __atomic_add_fetch(&one.words[0], 1, __ATOMIC_SEQ_CST);
}
"""


def build(code, flags="", compiler="aarch64-linux-gnu-gcc"):
    Path("own.c").write_text("#include <offlet/hyplet.h>\n" + code)
    pc(f"GUEST_CC='{compiler}' hyplet-cc --guest -w {flags} -o own.so own.c")


def check(status=1, head="rate: 1kHz\nofflet: timer", function="step"):
    Path("task.yaml").write_text(f"{head}\nhyplet: {{file: ./own.so, function: {function}}}")
    return pc("offletctl check task.yaml", status).err


@pytest.mark.parametrize("compiler", ["aarch64-linux-gnu-gcc", "clang --target=aarch64-linux-gnu"])
def test_ordinary_compiler_output_is_accepted(compiler):
    for level in "0123":
        build(ORDINARY, f"-O{level} {HARDENING}", compiler)
        assert check(0) == ""


@pytest.mark.parametrize(
    ("body", "cause", "remedy"),
    [
        ('asm("msr daifset, #2")', "privileged instruction", "offlet"),
        ('asm("wfi")', "privileged instruction", "offlet"),
        ('asm("hvc #0")', "privileged instruction", "offlet"),
        ('asm("tlbi vmalle1")', "privileged instruction", "offlet"),
        ('asm("mrs x0, midr_el1")', "system register", "hyp_gettime()"),
        ('asm("svc #0")', "system call", "its process"),
        ("static __thread volatile int n; n++", "thread-local storage", "static variable"),
        ('extern int printf(const char *, ...); printf("%ld", a)', "uses printf", "hyp_print()"),
        (
            "extern void *malloc(unsigned long); void *volatile p = malloc(a)",
            "uses malloc",
            "static array",
        ),
    ],
)
def test_what_cannot_run_is_refused_by_its_functions_name(body, cause, remedy):
    build(
        f"static __attribute__((noipa)) void culprit(long a) {{ {body}; }}\nlong step(long a) {{ culprit(a); return 0; }}"
    )
    err = check()
    assert any("culprit()" in line and cause in line for line in err.splitlines()), err
    assert remedy in err and "in own.c:2" in err


def test_the_clock_and_fp_control_are_allowed_but_not_floating_point_online():
    build(
        'long step(void) { asm("mrs x0, cntvct_el0; mrs x0, fpcr; msr fpsr, x0; wfe; dmb sy"); return 0; }'
    )
    assert check(0) == ""
    assert "-mgeneral-regs-only" in check(head="interrupt: {timer: 1ms}")


def test_the_entry_must_be_a_function_of_the_file():
    build("long table[4]; long step(void) { return 0; }")
    assert "outside the text" in check(function="table")
    assert "did you mean 'step'?" in check(function="stpe")


def test_an_unsuitable_file_is_named_for_what_it_is():
    build("long step(void) { return 0; }")
    good = Path("own.so").read_bytes()
    sections = pc("readelf --wide --sections own.so").out.split()
    stamp = int(sections[sections.index("hyp_declarations") + 3], 16)
    for content, cause in [
        (good[: len(good) // 2], "truncated"),
        (good[:30], "truncated"),
        (b"long step(void);", "not an ELF file"),
        (good[:18] + b"\x15\x00" + good[20:], "foreign architecture (an unknown processor)"),
        (good[:4] + b"\x01" + good[5:18] + b"\x28\x00" + good[20:], "(32-bit Arm)"),
        (good[:5] + b"\x02" + good[6:18] + b"\x00\xb7" + good[20:], "(arm64, big-endian)"),
        (good[:stamp] + b"\x09" + good[stamp + 1 :], "has ABI 9"),
        (good[:stamp] + b"\x00" + good[stamp + 1 :], "is damaged"),
    ]:
        Path("own.so").write_bytes(content)
        assert cause in check()

    Path("own.so").write_bytes(good)
    assert "foreign architecture (arm64)" in pc("offletctl simulate task.yaml --for 1ms", 1).err
    pc("echo 'long step(void) { return 0; }' | cc -shared -fPIC -x c -o own.so -")
    assert "no ABI stamp" in check()


def test_memory_has_a_limit_that_the_task_can_raise():
    build("char large[70 << 20]; long step(long a) { return large[a]; }")
    assert "limit of 64 MiB" in check()
    assert check(0, "rate: 1kHz\nofflet: timer\nmemory: 128MiB") == ""


def test_the_headers_work_from_cplusplus():
    Path("own.cpp").write_text(
        "#include <offlet/offlet.h>\nHYP_PARAM(double, gain, 2);\nint main() { return hyp_gettime() < gain; }"
    )
    pc("g++ -Wall -Wextra -Werror own.cpp $(pkg-config --cflags --libs offlet) && ./a.out")
    assert "libofflet.so.1" in pc("readelf -d a.out").out


def test_the_declarations_of_abi_1_never_change():
    """Stored hyplets have this layout built in."""
    Path("own.c").write_text(
        '#include <offlet/hyplet.h>\n#include <stddef.h>\n#include "hyplet/services.h"\n'
        "typedef struct hyp_declaration d;\n"
        "_Static_assert(HYP_ABI == 1 && sizeof(d) == 64 && offsetof(d, name) == 8 && offsetof(d, address) == 40\n"
        '  && HYP_KIND_SERVICES == 5 && offsetof(struct hyp_services, print) == 40, "");'
    )
    pc(f"cc -c -I{source('libofflet')} -I{source('kmod')} own.c")
