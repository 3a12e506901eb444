# SPDX-License-Identifier: MIT
"""The static analyser on riscv64's hyplets. A build takes time, so each holds many cases."""

import json
from pathlib import Path

import pytest
from harness import pc
from labkit.targets import RISCV64

GCC = "riscv64-linux-gnu-gcc"
CLANG = "clang --target=riscv64-linux-gnu"
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"]
HARDENING = "-fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=2 -Wl,-z,relro"
TIMER = "rate: 1kHz\nofflet: timer"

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
    switch (a) {
    case 0: b += 3; break; case 1: b *= 7; break; case 2: b /= c; break; case 3: b <<= c; break;
    case 4: b = __builtin_clzl(c) + __builtin_popcountl(b); break; case 5: b--; break;
    case 6: b = __builtin_bswap64(b); break; case 7: __builtin_trap();
    }
    level = sqrt(gain) * sin(now) + (long double)b / 3 + (__int128)now / b + floor(gain);
    hyp_print("%f %s", level, text);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    __atomic_add_fetch((char *)&two, 1, __ATOMIC_SEQ_CST);
    return __atomic_add_fetch(&one.words[0], 1, __ATOMIC_SEQ_CST);
}
"""

# Each function's body, the cause that its refusal gives, and the remedy
CULPRITS = {
    "masks": ('asm("csrci sstatus, 2")', "system register", "offlet"),
    "sleeps": ('asm("wfi")', "privileged instruction", "offlet"),
    "returns": ('asm("sret")', "privileged instruction", "offlet"),
    "flushes": ('asm("sfence.vma")', "privileged instruction", "offlet"),
    "counts": ('asm volatile("rdcycle %0" : "=r"(a))', "system register", "hyp_gettime()"),
    "calls_linux": ('asm("ecall")', "system call", "its process"),
    "finds_thread": ("kept = __builtin_thread_pointer() + a", "thread-local", "static variable"),
    "prints": ('printf("%ld", a)', "uses printf", "hyp_print()"),
    "allocates": ("kept = malloc(a)", "uses malloc", "static array"),
}


def build(code, flags="", compiler=GCC, name="own.c"):
    Path(name).write_text("#include <offlet/hyplet.h>\n" + code)
    pc(f"GUEST_CC='{compiler}' hyplet-cc --guest=riscv64 -w {flags} -o own.so {name}")


def complaints(head=TIMER):
    Path("task.yaml").write_text(f"{head}\nhyplet: ./own.so")
    (verdict,) = json.loads(pc("offletctl check task.yaml --json || true").out)["files"]
    return [error["message"] for error in verdict["errors"]]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("compiler", [GCC, CLANG], ids=["gcc", "clang"])
def test_only_what_cannot_run_is_refused_with_its_function_and_line(compiler, level):
    head = "int printf(const char *, ...); void *malloc(unsigned long); void *volatile kept;\n"
    functions = [f"void {name}(long a) {{ {body}; }}\n" for name, (body, *_) in CULPRITS.items()]
    build(head + "".join(functions) + ORDINARY, f"{level} {HARDENING}", compiler)
    found = complaints()
    assert len(found) == len(CULPRITS), found
    for line, (name, (_, cause, remedy)) in enumerate(CULPRITS.items(), 3):
        (message,) = (message for message in found if message.startswith(f"{name}() "))
        assert cause in message and remedy in message and f" in own.c:{line}" in message


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        (GCC, HARDENING),
        (GCC, "-march=rv64g -mno-relax -fno-plt"),
        (GCC, "-march=rv64gc_zba_zbb_zbs_zicond_zcb -Os -msave-restore -s"),
        (CLANG, f"-march=rv64gc_zba_zbb_zbs_zfa {HARDENING}"),
    ],
    ids=["hardened", "uncompressed", "extended and stripped", "clang"],
)
def test_ordinary_output_for_other_boards_is_accepted(compiler, flags):
    build(ORDINARY, flags, compiler)
    Path("task.yaml").write_text(f"{TIMER}\nhyplet: ./own.so")
    assert pc("offletctl check task.yaml").out == "task.yaml: ok\n"


@pytest.mark.parametrize("flags", ["-mno-relax", "-fno-plt"])
def test_an_import_is_traced_through_a_long_call_or_the_got(flags):
    build("long labs2(long);\nlong step(long a) { return labs2(a); }", flags)
    assert complaints()[0].startswith("step() uses labs2 in own.c:3,")


@pytest.mark.parametrize("model", ["global-dynamic", "initial-exec"])
def test_thread_local_storage_is_refused(model):
    build("static __thread long n; long step(void) { return n++; }", f"-ftls-model={model}")
    assert any("step()" in message and "thread-local" in message for message in complaints())


def test_vectors_that_the_compiler_chose_are_refused():
    code = "int all[999]; long step(long a) { for (long i = 0; i < a; i++) all[i] *= 3; return 0; }"
    build(code, "-O3 -march=rv64gcv")
    (message,) = complaints()
    assert "step() at" in message and "vector instructions" in message and "=rv64gc" in message


def test_the_clock_and_fp_control_are_allowed_but_not_an_interrupt():
    allowed = "rdtime a0; frcsr a0; fsrmi 1; fsflags a0; fence; fence.i; pause; ebreak; unimp"
    build(f'long step(void) {{ asm("{allowed}"); return 0; }}', "-march=rv64gc_zihintpause")
    assert complaints() == []
    (message,) = complaints("interrupt: {timer: 1ms}")
    assert "is for riscv64, where a hyplet can't run on an interrupt" in message


@pytest.mark.parametrize("compiler", [GCC, CLANG], ids=["gcc", "clang"])
def test_constants_among_the_code_are_skipped_and_hide_nothing(compiler):
    """The first reads as wfi, and the second as the start of an instruction that covers ecall's."""
    build('long step(void) { asm("j 1f; .word 0x10500073; .half 3; 1: ecall"); }', "", compiler)
    (message,) = complaints()
    assert "(00000073)" in message and "system call" in message


@pytest.mark.parametrize(
    "compiler", ["riscv64-linux-gnu-g++", "clang++ --target=riscv64-linux-gnu"]
)
def test_a_cplusplus_refusal_names_the_method(compiler):
    code = (
        "#include <algorithm>\n#include <array>\n#include <bit>\nstd::array<unsigned long, 9> all;\n"
        "namespace motor { struct Pid { [[gnu::noinline]] virtual long run(long a) {"
        'asm("ecall"); return a; } }; }\n'
        'motor::Pid pid, *volatile any = &pid; extern "C" long step(long a) {'
        "std::sort(all.begin(), all.end()); return any->run(std::popcount(all[0])); }"
    )
    build(code, "-std=c++20 -fno-exceptions -fno-rtti", compiler, "own.cpp")
    (message,) = complaints()
    assert message.startswith("motor::Pid::run(long) at 0x") and " in own.cpp:6 " in message


def test_another_machines_hyplet_is_refused_by_name():
    build("long step(void) { return 0; }")
    assert complaints(f"{TIMER}\nruntime: thread") == []
    for verb in ("simulate", "run"):
        err = pc(f"offletctl {verb} task.yaml --for 1ms", 1).err
        assert "(riscv64), and this machine is x86-64" in err and "build it with cc here" in err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-march=rv32gc -mabi=ilp32d", "(riscv32), and this machine is x86-64; build it for arm64"),
        ("-march=rv64imac -mabi=lp64", "soft-float ABI, lp64, and Linux uses lp64d; build it with"),
        ("-mabi=lp64f", "single-float ABI, lp64f"),
    ],
)
def test_another_kind_of_riscv_is_refused_by_name(flags, words):
    RISCV64.need_tools()
    Path("bare.c").write_text("long step(void) { return 0; }")
    pc(f"{GCC} {flags} -c -fPIC bare.c")
    emulation = "-m elf32lriscv" if "rv32" in flags else ""
    pc(f"riscv64-linux-gnu-ld {emulation} -shared -o own.so bare.o")
    (message,) = complaints()
    assert words in message
